"""Putting made bags in the place of raw items, once the items have their labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mildm_core.bags import Bags
from mildm_core.data.dataset import Dataset
from mildm_core.data.description import first_copies
from mildm_core.data.features import Feature
from mildm_core.data.items import Items
from mildm_core.data.source import ReadOptions
from mildm_core.io.hashing import quick_hash_of
from mildm_core.io.request import Request
from mildm_core.io.tables.table import Codes, Content
from mildm_core.makers import cache
from mildm_core.makers.base import BagMaker, Item, Made
from mildm_core.makers.registry import entry_for, maker_for
from mildm_core.progress import checkpoint, collecting_notes, note, step
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, name_some
from mildm_core.support.words import Words

_MOST_LISTED = 50


def with_made_bags(numbered: Dataset, content: Content, request: Request) -> Dataset:
    """In `numbered`, each bag's one instance is the number of its item."""
    assert content.items
    entry, rows = entry_for(content.items.instances), numbered.bags.instances[:, 0].astype(int)
    raw = [content.items.raw[row] for row in rows]
    options = _options(content.items.instances, request)
    if options.scaffolds and not entry.has_scaffolds:
        raise DataError(f"It holds {entry.name}, which have no scaffolds.")
    maker, hashes = maker_for(options), _hashes(raw, content, request)
    with step(0, 10, length=9):
        found = _made(maker, raw, hashes, f"Making bags of {options.instances}")
    good = [place for place, own in enumerate(found) if isinstance(own, bytes)]
    problems = [
        f"{content.instances.where(row)}: {str(own).rstrip('.')}"
        for row, own in zip(rows, found, strict=True)
        if isinstance(own, DataError)
    ]
    if not good:
        raise DataError(f"None of its {entry.name} can be read. {problems[0]}.")
    if problems:
        more = f"; and {len(problems) - _MOST_LISTED:,} more" if problems[_MOST_LISTED:] else ""
        listed = "; ".join(problems[:_MOST_LISTED]) + more
        note(f"Left out {counted(len(problems), entry.bag_word)} that cannot be read. {listed}.")
    with step(9, 10):
        readable = [own for own in found if isinstance(own, bytes)]
        made = maker.assemble(readable, [numbered.ids[place] for place in good], request.features)

    sizes, identities = np.zeros(len(raw), dtype=np.intp), list(hashes)
    sizes[good] = made.bags.sizes
    for place, identity in zip(good, made.identities or (), strict=False):
        identities[place] = identity
    dataset = replace(
        numbered,
        bags=Bags(made.bags.instances, np.concatenate([[0], np.cumsum(sizes)])),
        features=made.features,
        instance_columns=made.instance_columns,
        words=_words(
            numbered.words, request, entry.bag_word, entry.instances[str(options.instances)]
        ),
        items=Items(
            replace(options, group_column=numbered.group_column, **maker.settled()),
            tuple(raw),
            tuple(identities),
            tuple("" if isinstance(own, bytes) else str(own) for own in found),
        ),
    )
    if request.features is not None:
        return dataset  # in which an unreadable item keeps its row among the predictions
    return _grouped(dataset.subset(good) if problems else dataset, made)


def with_features(dataset: Dataset, features: Sequence[Feature]) -> Dataset:
    """Bags that were made by themselves, made again with the features that training had."""
    items = dataset.items
    if not items or dataset.features == tuple(features):
        return dataset
    raw = [item for item, size in zip(items.raw, dataset.bags.sizes, strict=True) if size]
    if not (raw and all(isinstance(item, str) for item in raw)):
        return dataset
    maker, hashes = maker_for(items.options), [quick_hash_of(str(item).encode()) for item in raw]
    with collecting_notes(), step(0, 1, length=0):  # the data set has these notes already
        found = _made(maker, raw, hashes, f"Making bags of {items.options.instances}")
        made = maker.assemble([own for own in found if isinstance(own, bytes)], hashes, features)
    bags = Bags(made.bags.instances, dataset.bags.offsets)
    return replace(dataset, bags=bags, features=made.features)


def _words(found: Words, request: Request, bag: str, instance: str) -> Words:
    """The maker knows what its instances are better than a guess from names does."""
    chosen = request.options.instance_word or request.like.instance_word
    return Words(bag if found.bag == Words.bag else found.bag, chosen or instance)


def _options(instances: str, request: Request) -> ReadOptions:
    """A model's encoder may have moved, but must have the weights that it had."""
    given, like = request.options, request.like
    return ReadOptions(
        instances=instances,
        scaffolds=given.scaffolds and request.features is None,
        encoder=given.encoder or like.encoder,
        encoder_hash=like.encoder_hash or given.encoder_hash,
    )


def _hashes(raw: Sequence[Item], content: Content, request: Request) -> list[str]:
    folder = (request.path if request.is_folder else request.path.parent).resolve()
    of_files = {folder / name: digest for name, digest in content.companions.items()}
    return [
        of_files[item] or str(item) if isinstance(item, Path) else quick_hash_of(item.encode())
        for item in raw
    ]


def _made(
    maker: BagMaker, raw: Sequence[Item], hashes: Sequence[str], message: str
) -> list[bytes | DataError]:
    recipe = quick_hash_of(maker.recipe().encode())
    keys = [recipe + digest for digest in hashes]
    with cache.opened() as kept, step(0, 1, message):
        found: dict[str, bytes | DataError] = dict(kept.get(keys))
        lacking = {key: item for key, item in zip(keys, raw, strict=True) if key not in found}
        answers = maker.make(list(lacking.values())) if lacking else ()
        for done, (key, bag) in enumerate(zip(lacking, answers, strict=True), 1):
            found[key] = bag
            if isinstance(bag, bytes):
                kept.put(key, bag)
            checkpoint(done / len(lacking))
    return [found[key] for key in keys]


def _grouped(dataset: Dataset, made: Made) -> Dataset:
    """With copies of an item, and any items of one scaffold, kept together in tests."""
    assert dataset.items
    identities, word = dataset.items.identities, dataset.words.bag
    pairs = enumerate(first_copies(identities).tolist())
    if copies := [(place, first) for place, first in pairs if place != first]:
        ids, labels = dataset.ids, dataset.labels
        named = [(ids[place], ids[first]) for place, first in copies]
        listed = name_some([own if own == twin else f"{own} (as {twin})" for own, twin in named])
        odd = sum(len({labels[place], labels[first]} - {None}) > 1 for place, first in copies)
        note(
            f"The same as an earlier {word}, and kept on its side of every test: {listed}."
            + (f" The label differs for {odd:,}." if odd else "")
        )
    scaffolds = made.scaffolds if dataset.items.options.scaffolds else None
    if not (scaffolds or copies):
        return dataset
    groups = _joined([way for way in (dataset.groups, scaffolds, identities) if way])
    if scaffolds:
        note(
            f"Tests keep each scaffold's {dataset.words.bags} together, in "
            f"{counted(len(set(groups)), 'group')}."
        )
    name = "scaffold" if scaffolds else dataset.group_column or word
    return replace(dataset, groups=groups, group_column=name)


def _joined(ways: list[Sequence[str]]) -> tuple[str, ...]:
    """Groups that split no group of any way. Each is named as its first bag is in the first way."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    count, nodes = len(ways[0]), Codes()
    links = [count + nodes[f"{number} {name}"] for number, way in enumerate(ways) for name in way]
    ends = np.tile(np.arange(count), len(ways)), links
    graph = sparse.coo_array((np.ones(len(links)), ends), shape=(count + len(nodes),) * 2)
    parts = connected_components(graph, directed=False)[1][:count].tolist()
    names: dict[int, str] = {}
    return tuple(names.setdefault(part, name) for part, name in zip(parts, ways[0], strict=True))
