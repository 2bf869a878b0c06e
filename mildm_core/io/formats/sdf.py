"""Reading an SDF file's names and data fields. The structures are left to the bag maker."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.request import Request
from mildm_core.io.tables.table import Content, RawItems, check_width, table_of_texts
from mildm_core.io.tables.text import Blocks
from mildm_core.makers.registry import MOLECULES
from mildm_core.progress import checkpoint, note
from mildm_core.support.wording import counted, name_some

_COUNTS_LINE = re.compile(r"(?:[^\r\n]*(?:\r\n?|\n)){3}[ \d]{6,}[ \d]*[Vv][23]000")
_END_OF_RECORD = re.compile(r"^\$\$\$\$[^\n]*\n?", re.M)
_FIELD = re.compile(r"^>[^<\n]*<([^\n]*)>[^>\n]*\n((?:(?!>[^<\n]*<)[^\n]*\S[^\n]*\n?)*)", re.M)
_COORDINATE = re.compile(r"\s*-?\d+\.\d+")
_MOST_FIELDS = 10_000


class _Record(NamedTuple):
    line: int
    title: str
    structure: str
    fields: dict[str, str]

    @property
    def molecule(self) -> object:
        """Equal for records that may be the conformers of one molecule. A flat one is none."""
        table = self.structure.split("\n", 3)[-1]
        if not any(map(float, _COORDINATE.findall(table)[2::3])):
            return self.line
        return self.title or tuple(self.fields.items()), _COORDINATE.sub("", table)


def claim(file: Candidate) -> Parse | None:
    if file.request.suffix in (".sdf", ".sd", ".mol") or _COUNTS_LINE.match(file.head):
        return partial(read_sdf, file.blocks(), file.request)
    return None


def _records(blocks: Blocks) -> Iterator[_Record]:
    text, line = re.sub(r"\r\n?", "\n", "".join(blocks)), 1
    for record in _END_OF_RECORD.split(text):
        checkpoint()
        if record.strip():
            structure, end, rest = record.partition("M  END")
            fields = {name: " ".join(value.split()) for name, value in _FIELD.findall(rest)}
            yield _Record(line, record.partition("\n")[0].strip(), f"{structure}{end}\n", fields)
        line += record.count("\n") + 1


def _differing(records: list[_Record]) -> set[str]:
    given = {pair for record in records for pair in record.fields.items() if pair[1]}
    return {name for name, count in Counter(name for name, _ in given).items() if count > 1}


def _by_measurement(records: list[_Record], of_conformers: set[str]) -> list[list[_Record]]:
    """A molecule that was measured twice stays two, as in a table."""
    measured = sorted(_differing(records) - of_conformers)
    apart: dict[tuple[str, ...], list[_Record]] = {}
    key: tuple[str, ...] = ()
    for record in records:
        own = tuple(record.fields.get(name, "") for name in measured)
        key = own if any(own) else key  # later conformers may leave the fields out
        apart.setdefault(key, []).append(record)
    return list(apart.values())


def read_sdf(blocks: Blocks, request: Request) -> Content:
    alike: dict[object, list[_Record]] = {}
    for record in _records(blocks):
        alike.setdefault(record.molecule, []).append(record)
    # A field that differs within most molecules, such as an energy, is about the conformers.
    counts = Counter(name for records in alike.values() for name in _differing(records))
    varying = [name for name, count in counts.items() if 2 * count > len(alike)]
    molecules = [own for each in alike.values() for own in _by_measurement(each, set(varying))]
    molecules.sort(key=lambda own: own[0].line)
    names = list(dict.fromkeys(name for own in molecules for r in own for name in r.fields))
    check_width(len(names), _MOST_FIELDS, "data fields")
    values = {name: [{r.fields.get(name, "") for r in own} for own in molecules] for name in names}
    if (count := sum(map(len, molecules))) > len(molecules):
        note(f"The {count:,} records are conformers of {counted(len(molecules), 'molecule')}.")
    if varying:
        note(
            f"Not used, as they differ between a molecule's records: {name_some(sorted(varying))}."
        )
    titles = [own[0].title or f"molecule {place}" for place, own in enumerate(molecules, 1)]
    titles = [request.stem] if len(molecules) == 1 and not molecules[0][0].title else titles
    columns = {"title" if "title" not in names else "title of the record": titles}
    columns |= {n: ["".join(own) for own in values[n]] for n in names if n not in varying}
    table = table_of_texts(columns, lambda row: f"Line {molecules[row][0].line}")
    raw = ["$$$$\n".join(record.structure for record in own) for own in molecules]
    items = RawItems(request.instances_of(MOLECULES), table.columns[0], raw)
    return Content(table).with_items(items)
