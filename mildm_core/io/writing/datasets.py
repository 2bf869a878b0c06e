"""Writing a data set, so that reading it again gives the same bags."""

import gzip
import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from math import isnan
from pathlib import Path
from typing import Any

from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature, date_of
from mildm_core.data.schema import class_order
from mildm_core.io.formats.arff.reader import ALL_FEATURES, GROUP_REMARK, POSITIVE_REMARK
from mildm_core.io.formats.arff.syntax import ESCAPES, ISO_DATE, quoted
from mildm_core.io.tables import cells
from mildm_core.io.tables.values import label_key, word_key
from mildm_core.io.writing.header import header_of
from mildm_core.io.writing.result_tables import Marked, checked_suffix, encoded, write_table
from mildm_core.numerics import Matrix, dense, is_sparse
from mildm_core.progress import Progress, checkpoint, note, reporting_to, step
from mildm_core.support.atomic import writing
from mildm_core.support.class_names import declared_positive
from mildm_core.support.wording import folded, name_some

WRITE_SUFFIXES = (".arff", ".arff.gz", ".csv", ".xlsx")


def write(
    dataset: Dataset, path: str | os.PathLike[str], *, progress: Progress | None = None
) -> None:
    """Write relational ARFF, or a table with a row for each instance, according to the suffix.

    Anything that the format cannot hold is reported through `mildm_core.progress.note`.

    Parameters
    ----------
    dataset : Dataset
        The bags to write. Its `instance_columns` are not written.
    path : str or path
        Ends in .arff, .arff.gz, .csv or .xlsx. A file that is there is replaced.
    progress : Progress, optional
        Is told how far writing has come, and can cancel it.

    Returns
    -------
    None
    """
    suffix = checked_suffix(Path(path), WRITE_SUFFIXES)
    with reporting_to(progress), step(0, 1, f"Writing {Path(path).name}"):
        if suffix in (".csv", ".xlsx"):
            write_table(path, *_as_table(dataset))
            return
        if dataset.groups:
            note("Weka's multi-instance learners refuse the attribute that holds the groups.")
        with writing(path) as file:
            if suffix == ".arff":
                file.writelines(encoded(_arff_lines(dataset)))
                return
            with gzip.GzipFile(
                filename="", mode="wb", compresslevel=6, fileobj=file, mtime=0
            ) as packed:
                packed.writelines(encoded(_arff_lines(dataset)))


def _date(milliseconds: float) -> str:
    return date_of(milliseconds).isoformat(timespec="milliseconds")[:-6]


def _bags(dataset: Dataset) -> Iterator[tuple[int, Matrix]]:
    for position, bag in enumerate(dataset.bags):
        checkpoint(position / len(dataset.bags))
        yield position, bag


def _listed(values: Sequence[str]) -> str:
    return "{" + ",".join(map(quoted, dict.fromkeys(values))) + "}"


def _arff_type(feature: Feature) -> str:
    if feature.kind == "date":
        return f'date "{ISO_DATE}.SSSZ"'
    return _listed(feature.values) if feature.kind == "nominal" else "numeric"


def _token_writer(feature: Feature) -> Callable[[float], str]:
    """How a value that is not missing is written inside a bag, escaped for the bag's quotes."""
    if feature.kind == "nominal":
        tokens = [quoted(value).translate(ESCAPES) for value in feature.values]
        return lambda code: tokens[int(code)]
    return (lambda time: f"{_date(time)}+0000") if feature.kind == "date" else cells.number_text


def _weight(weights: Any, position: int) -> str:
    is_usual = weights is None or weights[position] == 1
    return "" if is_usual else f",{{{cells.number_text(weights[position])}}}"


def _arff_lines(dataset: Dataset) -> Iterator[str]:
    classes, has_labels = dataset.classes, dataset.has_labels
    yield f"{ALL_FEATURES}\n"
    if dataset.groups and dataset.group_column:
        yield f"{GROUP_REMARK}{quoted(dataset.group_column)}\n"
    if dataset.positive is not None and classes[declared_positive(classes)] != dataset.positive:
        classes = class_order(dataset)  # for Weka
        yield f"{POSITIVE_REMARK}{quoted(dataset.positive)}\n"
    yield f"@relation {quoted(dataset.name)}\n\n"
    yield f"@attribute id {_listed(dataset.ids)}\n"
    if dataset.groups:
        yield f"@attribute group {_listed(dataset.groups)}\n"
    yield "@attribute bag relational\n"
    for feature in dataset.features:
        yield f"  @attribute {quoted(feature.name)} {_arff_type(feature)}\n"
    yield "@end bag\n"
    if classes:
        yield f"@attribute class {_listed(classes)}\n"
    elif has_labels:
        yield "@attribute class numeric\n"
    yield "\n@data\n"
    writers = list(map(_token_writer, dataset.features))
    is_plain = all(feature.kind == "numeric" for feature in dataset.features)
    for position, bag in _bags(dataset):
        names = [dataset.ids[position]]
        if dataset.groups:
            names.append(dataset.groups[position])
        yield ",".join(map(quoted, names)) + ",'"
        first = dataset.bags.offsets[position]
        for row, text in enumerate(_instances(bag, writers, is_plain)):
            if row % 128 == 127:
                checkpoint()
            separator = "\\n" if row else ""
            yield separator + text + _weight(dataset.instance_weights, first + row)
        label = dataset.labels[position]
        ending = ""
        if classes or has_labels:
            ending = ",?" if label is None else f",{quoted(label)}"
        yield f"'{ending}{_weight(dataset.bag_weights, position)}\n"


def _instances(bag: Matrix, writers: list[Callable[[float], str]], is_plain: bool) -> Iterator[str]:
    def token(column: int, value: float) -> str:
        return "?" if isnan(value) else writers[column](value)

    if is_sparse(bag):
        bag = bag.sorted_indices()
        pairs = list(zip(bag.indices.tolist(), bag.data.tolist(), strict=True))
        for start, end in zip(bag.indptr, bag.indptr[1:], strict=False):
            yield "{" + ",".join(f"{at} {token(at, value)}" for at, value in pairs[start:end]) + "}"
    elif is_plain:
        for row in bag:
            # Tidying the whole line is quicker than a call for each number.
            line = ",".join(map(repr, row.tolist())) + ","
            yield line.replace(".0,", ",").replace("nan", "?").removesuffix(",")
    else:
        for row in bag:
            yield ",".join(map(token, range(len(row)), row.tolist(), strict=False))


def _verbatim(
    texts: Sequence[str],
    key: Callable[[str], Hashable],
    also: Callable[[str], object] = cells.says_no_number,
) -> list[str]:
    """Mark each text that reading would otherwise trim, merge with another or misunderstand."""
    uses = Counter(map(key, set(texts)))

    def is_at_risk(text: str) -> object:
        is_remark = text.startswith(cells.REMARKS) or cells.TOTAL.fullmatch(text)
        is_changed = cells.as_text(text) != text or uses[key(text)] > 1
        return is_changed or is_remark or also(text)

    return [Marked(cells.marked(text)) if is_at_risk(text) else text for text in texts]


def _unique_ids(ids: Sequence[str]) -> list[str]:
    taken, copies, unique = set(ids), Counter[str](), []
    for name in ids:
        copies[name] += 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        unique.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
    if renamed := [name for name in unique if name not in taken]:
        note(f"In a table, each bag needs an id of its own. Repeats became {name_some(renamed)}.")
    return unique


def _as_table(dataset: Dataset) -> tuple[list[str], Iterator[list[Any]]]:
    if dataset.bag_weights is not None or dataset.instance_weights is not None:
        note("A table has no place for the weights. Save as ARFF to keep them.")

    def is_not_a_word(text: str) -> object:
        return (
            cells.says_no_number(text) or cells.resembles_number(text) or cells.DATE.fullmatch(text)
        )

    features = dataset.features
    spellings = {
        position: _verbatim(feature.values, word_key, is_not_a_word)
        for position, feature in enumerate(features)
        if feature.kind == "nominal"
    }
    dates = [position for position, feature in enumerate(features) if feature.kind == "date"]
    names = [_verbatim(_unique_ids(dataset.ids), folded)]
    names += [_verbatim(dataset.groups, folded)] if dataset.groups else []
    labels = dict[Any, Any](
        zip(dataset.classes, _verbatim(dataset.classes, label_key, str.isspace), strict=True)
    )
    if dataset.target_kind == "numbers":
        labels = {label: float(label) for label in dataset.labels if label is not None}

    def rows() -> Iterator[list[Any]]:
        for position, bag in _bags(dataset):
            before = [column[position] for column in names]
            after = [labels.get(dataset.labels[position])] if labels else []
            if not bag.shape[0]:
                yield before + ["?"] * len(features) + after
            for row in range(bag.shape[0]):
                values = dense(bag[row : row + 1])[0].tolist()
                for at, texts in spellings.items():
                    values[at] = None if isnan(values[at]) else texts[int(values[at])]
                for at in dates:
                    values[at] = None if isnan(values[at]) else _date(values[at])
                yield before + values + after

    return header_of(dataset, spellings), rows()
