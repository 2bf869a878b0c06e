"""The tokens and the header of ARFF."""

import re
from collections.abc import Iterator
from datetime import datetime

from mildm_core.data.features import stored_date
from mildm_core.io import limits
from mildm_core.io.request import shown
from mildm_core.io.tables.table import Codes, Column, check_width
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

QUOTED = "\0"
"""Starts a token that was in quotes, so that '?' and '{' differ from ? and {."""

_SEPARATORS = "".join(map(chr, range(33))) + ","
_WORD = re.compile(r"[{}]|[^\0- ,{}]+")
_QUOTE_OR_COMMENT = re.compile("['\"%]")
_UP_TO = {quote: re.compile(rf"(?:[^{quote}\\]++|\\.)*+(?={quote})") for quote in "'\""}
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)", re.S)
_ESCAPED = dict(zip("ntrabfv", "\n\t\r\a\b\f\v", strict=True))
ESCAPES = str.maketrans({c: f"\\{e}" for c, e in zip("\\'\"%\t\r\n", "\\'\"%trn", strict=True)})
_BARE = re.compile(r"[\w.+-]+", re.A)
_MOST_TOKENS = 10 * limits.COLUMNS
_SIMPLE_ATTRIBUTE = re.compile(r"\s*@attribute +([\w.-]+) +(?:numeric|real)\s*", re.I | re.A)
_KEEL_KEYWORDS = ("@input", "@inputs", "@output", "@outputs")

ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"
_DATE_PART = re.compile(r"'([^']*)'|([A-Za-z])\2*|.", re.S)
_DATE_FIELDS = {"yy": "%y", "M": "%m", "MM": "%m", "MMM": "%b", "EEE": "%a"} | {
    letter: f"%{field}" for letter, field in zip("ydHhmsSaZXzD", "YdHIMSfpzzZj", strict=True)
}


class Malformed(Exception):
    """A fault whose place in the file is added by whoever knows it."""


def tokens(line: str) -> list[str]:
    """A line's words, braces and quoted texts. The last are still escaped."""
    found: list[str] = []
    position = 0
    while True:
        mark = _QUOTE_OR_COMMENT.search(line, position)
        end = mark.start() if mark else len(line)
        if end - position < limits.BLOCK:
            found += _WORD.findall(line, position, end)
        else:
            for word in _WORD.finditer(line, position, end):
                found.append(word[0])
                _pace(found)
        if mark is None or mark[0] == "%":
            return found
        close = line.find(mark[0], end + 1)
        if close > 0 and line[close - 1] == "\\":
            text = _UP_TO[mark[0]].match(line, end + 1)
            close = text.end() if text else -1
        if close < 0:
            raise Malformed(
                "a quote is still open at the line break. Either the file is cut short, or a bag "
                r"runs over several lines: write \n between its instances instead."
            )
        found.append(QUOTED + line[end + 1 : close])
        _pace(found)
        position = close + 1


def _pace(found: list[str]) -> None:
    if len(found) % 1024 == 0:
        checkpoint()
    if len(found) > _MOST_TOKENS:
        raise Malformed(f"the line holds more values than the limit of {_MOST_TOKENS:,}.")


def text_of(token: str) -> str:
    if token[0] != QUOTED:
        return token
    return _ESCAPE.sub(_unescaped, token[1:]) if "\\" in token else token[1:]


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, code)


def quoted(text: str) -> str:
    """The token for a text."""
    return text if _BARE.fullmatch(text) else f"'{text.translate(ESCAPES)}'"


def bag_lines(token: str) -> list[str]:
    """The rows of a bag, without empty ones and comments."""
    lines = _split_at_escaped_line_ends(token)
    if lines is None:
        lines = text_of(token).replace("\r", "\n").split("\n")
    return [line for line in lines if line[:1] > "," or holds_row(line)]


def _split_at_escaped_line_ends(token: str) -> list[str] | None:
    """None if it holds any other escape. `find` is several times as quick as `split` here."""
    lines = []
    start = 1 if token.startswith(QUOTED) else 0
    while (end := token.find("\\", start)) >= 0:
        if token[end + 1 : end + 2] != "n":
            return None
        lines.append(token[start:end])
        start = end + 2
    lines.append(token[start:])
    return lines


def holds_row(line: str) -> bool:
    return line.lstrip(_SEPARATORS)[:1] not in ("", "%")


def date_value(text: str, java_pattern: str) -> float:
    try:
        moment = datetime.strptime(text, _DATE_PART.sub(_date_field, java_pattern))
        return float(stored_date(moment))
    except ValueError, re.error:
        raise Malformed(f"{shown(text)} is not a date of the form {shown(java_pattern)}.") from None


def _date_field(part: re.Match[str]) -> str:
    if letter := part[2]:
        long_name = {"M": "%B", "E": "%A"}.get(letter, "%!")  # strptime refuses the last
        return _DATE_FIELDS.get(part[0]) or _DATE_FIELDS.get(letter, long_name)
    return (part[0] if part[1] is None else part[1] or "'").replace("%", "%%")


def read_header(lines: Iterator[tuple[int, str]]) -> tuple[list[Column], list[str]]:
    """Read up to @data. Returns the attributes, and the outputs that a KEEL file names."""
    outer: dict[str, Column] = {}
    outputs: list[str] = []
    level, bag, number = outer, None, 0
    try:
        for number, line in lines:  # noqa: B007
            if simple := _SIMPLE_ATTRIBUTE.fullmatch(line):
                _declare(Column(simple[1]), level)
                continue
            keyword, *rest = tokens(line) or ["@relation"]
            keyword = keyword.lower()
            if keyword == "@attribute":
                column = _declare(_attribute(rest), level)
                if column.kind == "relational":
                    if bag:
                        raise Malformed(
                            f"the relational attribute {column.name} is nested in {bag.name}. "
                            f"Bags inside bags cannot be used: remove it, or add @end {bag.name}."
                        )
                    level, bag = {}, column
            elif bag and keyword == "@end":
                if rest and text_of(rest[0]).casefold() != bag.name.casefold():
                    raise Malformed(f"@end {bag.name} is expected here.")
                if not level:
                    raise Malformed(f"{bag.name} has no attributes. Declare its features.")
                bag.inner = list(level.values())
                level, bag = outer, None
            elif keyword == "@data":
                if bag:
                    raise Malformed(f"the attributes of {bag.name} lack their @end {bag.name}.")
                if rest or not outer:
                    raise Malformed("@data must follow the attributes, on a line of its own.")
                return list(outer.values()), outputs
            elif keyword in _KEEL_KEYWORDS:
                outputs += map(text_of, rest if keyword.startswith("@out") else [])
            elif keyword != "@relation":
                raise Malformed(f"{shown(line.strip())} stands where @attribute or @data should.")
        raise Malformed("the file ends before its @data line. It may have been cut short.")
    except Malformed as fault:
        raise DataError(f"Line {number}: {fault}") from None


def _declare(column: Column, level: dict[str, Column]) -> Column:
    if level.setdefault(column.name, column) is not column:
        raise Malformed(f"the attribute {shown(column.name)} is declared twice. Rename one.")
    check_width(len(level))
    return column


def _attribute(words: list[str]) -> Column:
    if len(words) < 2 or words[0] in "{}":
        raise Malformed("@attribute needs a name and a type, as in @attribute size numeric.")
    name, kind = text_of(words[0]), words[1].lower().partition("[")[0]  # KEEL adds a range
    if kind == "{":
        if "}" not in words:
            raise Malformed(f"the values of {shown(name)} lack their closing brace.")
        values = dict.fromkeys(map(text_of, words[2 : words.index("}")]))
        return nominal(name, list(values))
    if kind in ("numeric", "real", "integer"):
        return Column(name)
    if kind == "date":
        given = len(words) > 2 and words[2] != "{"
        return Column(name, "date", date_format=text_of(words[2]) if given else ISO_DATE)
    if kind in ("string", "relational"):
        return Column(name, "string" if kind == "string" else "relational")
    raise Malformed(
        f"{shown(name)} has the unknown type {shown(text_of(words[1]))}. Use numeric, string, "
        "date, relational or a list in braces, and put a name with spaces in quotes."
    )


def nominal(name: str, values: list[str]) -> Column:
    codes = Codes((value, code) for code, value in enumerate(values))
    return Column(name, "nominal", codes, declared=len(codes))
