"""Reading a folder in which each file is a raw item, such as a picture."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mildm_core.io.formats.registry import READ_SUFFIXES, read_file
from mildm_core.io.hashing import quick_hash
from mildm_core.io.questions import Answer, ChoiceNeeded, Question
from mildm_core.io.request import Request, suffix_of, worded
from mildm_core.io.roles.ids import note_left_out
from mildm_core.io.study import listing, sheets
from mildm_core.io.study.folder import path_from
from mildm_core.io.study.item_columns import with_item_column
from mildm_core.io.study.joining import Side, add_sheet
from mildm_core.io.study.spellings import Names
from mildm_core.io.study.subfolders import add_subfolders
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Content, RawItems, table_of_texts
from mildm_core.makers.base import MakerEntry
from mildm_core.makers.registry import ROWS, makers
from mildm_core.progress import checkpoint, collecting_notes, note
from mildm_core.support.errors import DataError
from mildm_core.support.parallel import parallel_map
from mildm_core.support.wording import counted, name_some

_MOST_SHEETS = 3
"""More data files than this may be the study, with the pictures as its illustrations."""


def read_item_files(request: Request, names: list[str], chosen: list[str]) -> Content | None:
    """The content of a folder with a file for each item, or of one picture. Otherwise None.

    `names` are all the files, and `chosen` those that may be bags.
    """
    folder = request.path if request.is_folder else request.path.parent
    counts = Counter(map(suffix_of, chosen))
    data_files = sum(counts[suffix] for suffix in READ_SUFFIXES)
    for entry in makers():
        if count := sum(counts[suffix] for suffix in entry.suffixes):
            is_meant, suffixes = _are_meant(entry, count, data_files, request), entry.suffixes
        else:  # such as .mol files, which are data files too
            suffixes = entry.text_suffixes
            is_meant = 2 * sum(counts[suffix] for suffix in suffixes) > data_files
        if is_meant:
            own = [name for name in chosen if suffix_of(name) in suffixes]
            return _content(entry, folder, own, names, request)
    return None


def _texts(paths: list[Path], request: Request) -> list[str]:
    """A file that cannot be read gives "", which its maker will name."""
    texts = []
    for path in paths:
        checkpoint()
        items = None
        with suppress(DataError), worded(), collecting_notes():
            own = replace(request, path=path)
            items = with_item_column(read_file(own), own).items
        if items and len(items.raw) > 1:
            raise DataError(
                f"{path.name} holds {len(items.raw):,} of the bags, but in a folder each file must "
                "be one. Open it by itself, or join the files into one."
            )
        texts.append(str(items.raw[0]) if items else "")
    return texts


def _are_meant(entry: MakerEntry, items: int, data_files: int, request: Request) -> bool:
    if not data_files or request.instances not in (None, ROWS):
        return True
    if request.instances == ROWS or 2 * items <= data_files or items == 1:
        return False
    if data_files <= _MOST_SHEETS and items > 2 * data_files:
        return True
    text = f"The folder holds both {entry.name} and data files. Which are the bags?"
    answers = (
        Answer(f"The {counted(items, entry.bag_word)}", {"instances": next(iter(entry.instances))}),
        Answer(f"The {counted(data_files, 'data file')}", {"instances": ROWS}),
    )
    raise ChoiceNeeded(Question(text, answers))


def _content(
    entry: MakerEntry, folder: Path, chosen: list[str], names: list[str], request: Request
) -> Content:
    options, instances = request.options, request.instances_of(entry)
    items, skipped = listing.wanted_and_skipped(chosen, options.leave_out)
    ids = listing.ids_of(items)
    table = table_of_texts({"file": ids}, lambda row: items[row])
    file = table.columns[0]
    file.kind, file.doubt = "string", naming.FILING

    side = Side(Names(items + skipped), ids + skipped)
    candidates = [name for name in names if suffix_of(name) in sheets.SHEET_SUFFIXES]
    join, tables = sheets.among_files(folder, candidates, lambda _: [side], request)
    owners = np.arange(len(items))
    if join:
        add_sheet(table, join, owners)
    add_subfolders(table, items, owners, join, request)

    companions = dict(zip(items, parallel_map(lambda n: _hash(folder / n), items), strict=True))
    if join and join.sheet.path:
        companions[path_from(folder, join.sheet.path)] = quick_hash(join.sheet.path)
    note_left_out(skipped)
    others = listing.without(names, [*chosen, *companions, *tables])
    if others and not options.files:
        note(f"Passed over, as no {entry.name}: {name_some(others, 3)}.")
    content = Content(
        table,
        companions=companions,
        labels_from=join.sheet.name if join else None,
        left_out=listing.naming_any(skipped, options.leave_out),
        unread=tuple(filter(listing.may_be_bag, listing.without(names, companions))),
    )
    root = folder.resolve()
    paths = [root / name for name in items]
    raw = _texts(paths, request) if suffix_of(items[0]) in entry.text_suffixes else paths
    return content.with_items(RawItems(instances, file, raw))


def _hash(path: Path) -> str:
    """Empty for a file that cannot be opened, which its maker will name."""
    with suppress(OSError):
        return quick_hash(path)
    return ""
