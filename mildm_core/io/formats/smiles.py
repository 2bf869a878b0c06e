"""Reading lines that start with a SMILES and are no regular table: alone, or before a name."""

import re
from functools import partial

from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.request import Request
from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Content, RawItems, table_of_texts
from mildm_core.io.tables.text import Blocks
from mildm_core.makers.registry import MOLECULES
from mildm_core.makers.smiles import looks_like_smiles

_LINE = re.compile(r'\s*"?([^\s"]+(?: \|[^|]*\|)?)"?\s*(.*?)\s*')
_LINES_LOOKED_AT = 30


def _parts(lines: list[str]) -> list[tuple[int, str, str]]:
    """Each line's number, its first word and the rest."""
    found = ((number, _LINE.fullmatch(line)) for number, line in enumerate(lines, 1))
    return [(number, own[1], own[2]) for number, own in found if own and own[1][0] != "#"]


def claim(file: Candidate) -> Parse | None:
    lines = file.head[:20_000].splitlines()[:_LINES_LOOKED_AT]
    parts = _parts(lines)
    if 2 * sum(looks_like_smiles(first) for _, first, _ in parts) < max(1, len(parts)):
        return None
    widths = {len(rest.split()) for _, _, rest in parts}
    is_table = all("\t" in line.strip() for line in lines if line.strip()) or (
        len(widths) == 1 and widths != {0} and len(parts) > 1
    )
    return None if is_table else partial(read_smiles, file.blocks(), file.request)


def read_smiles(blocks: Blocks, request: Request) -> Content:
    parts = _parts("".join(blocks).splitlines())
    if (
        len(parts) > 1
        and not looks_like_smiles(parts[0][1])
        and parts[0][1].replace("_", "").isalpha()
    ):
        parts = parts[1:]  # a header
    numbers, smiles, names = zip(*parts, strict=True)
    columns = {"column 1": smiles}
    # A name may have spaces, so only a number at the end of most lines is a column of its own.
    ends = [rest.replace("\t", " ").rpartition(" ") for rest in names]
    if 2 * sum(cells.is_number(end[2]) for end in ends) > len(ends):
        split = [(a, c) if cells.is_number(c) else (f"{a} {c}".strip(), "") for a, _, c in ends]
        columns["column 2"], columns["column 3"] = zip(*split, strict=True)
    else:
        columns["column 2"] = names
    columns = {name: texts for name, texts in columns.items() if any(texts)}
    table = table_of_texts(columns, lambda row: f"Line {numbers[row]}")
    table.has_header = False
    return Content(table).with_items(
        RawItems(request.instances_of(MOLECULES), table.columns[0], smiles)
    )
