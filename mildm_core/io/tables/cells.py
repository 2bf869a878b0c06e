"""What the text of a spreadsheet cell means: a number, a word, or nothing."""

import re
import unicodedata
from collections.abc import Iterable
from math import isnan, nan

from mildm_core.io.questions import Answer, ChoiceNeeded, Question
from mildm_core.io.request import shown

VERBATIM = "'"
"""As in spreadsheets, a cell that starts with an apostrophe is text, to be taken as it stands."""

REMARKS = ("#", "%", "```")
"""What a line that is no data may start with."""

SWAPPED_MARKS = str.maketrans(",.", ".,")

_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}
# Letter case counts here, since Na is sodium.
_NO_TEXT = {"", "?", "NA", "na", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *_ERRORS}
_NO_NUMBER = {text.casefold() for text in _NO_TEXT} | {"-", "--", "–", "—", ".", "none", "n.a."}
_BLANK = re.compile(r"[\s\0\x1a\ufeff\u200b]*")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d+"
    return re.compile(
        rf"([-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?)( ?%)?", re.A
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN_NUMBER = re.compile(r"\s*[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?\s*", re.A)
_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_DECORATED = re.compile(
    r"[<>≤≥~(]? ?[$€£¥]? ?[-+]?(?:[\d.,]*\d(?:[-)]| ?[$€£¥°%].{0,3}| \S{1,8})?|\d+[.,]\d+\D{1,4})"
)
DATE = re.compile(r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?)(?:[ T].*)?")
TOTAL = re.compile(r"(?:.* )?(?:sub)?totals?:?|(?:sum|summe|gesamt|average|mean|median):?", re.I)
STATISTIC = re.compile(r"(?:sd|sem?|std|st(?:d[. ]*)?dev|cv|(?:min|max)(?:imum)?|count|n):?", re.I)


def trimmed(cell: str) -> str:
    return cell.strip().strip("\0\ufeff\u200b")


def is_blank(cell: str) -> bool:
    return _BLANK.fullmatch(cell) is not None


def is_verbatim(cell: str) -> bool:
    return cell.startswith(VERBATIM)


def marked(text: str) -> str:
    """The cell that holds this text verbatim. A closing apostrophe is dropped on reading."""
    closing = VERBATIM if text.endswith(VERBATIM) else ""
    return VERBATIM + text + closing


def as_text(cell: str) -> str | None:
    """A cell's text without stray spaces, or None if it says that there is no value."""
    if is_verbatim(cell):
        return cell[1:].removesuffix(VERBATIM)
    text = unicodedata.normalize("NFC", trimmed(cell))
    return None if text in _NO_TEXT else text


def as_number(cell: str, decimal: str = ".") -> float | None:
    """A cell's number, NaN if it says that there is none, or None if it holds something else."""
    text = trimmed(cell)
    # Wide digits are digits, but ², ½ and ① are other things that would turn into them.
    if not text.isascii() and not any(unicodedata.category(sign) == "No" for sign in text):
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if match := _NUMBER[decimal].fullmatch(text):
        return float(match[1].translate(_PLAIN[decimal])) / (100 if match[2] else 1)
    return nan if says_no_number(text) else None


def says_no_number(cell: str) -> bool:
    return trimmed(cell).casefold() in _NO_NUMBER


def is_number(cell: str) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    if _PLAIN_NUMBER.fullmatch(cell):
        return True
    number = as_number(cell, "," if cell.rfind(",") > cell.rfind(".") else ".")
    if number is None:
        number = as_number(cell, "." if "," in cell else ",")
    return number is not None and not isnan(number)


def resembles_number(cell: str) -> bool:
    """Whether a cell was meant as a number, as `<0.5`, `(3)` and `12 mg` were."""
    return is_number(cell) or _DECORATED.fullmatch(trimmed(cell)) is not None


def is_spelled_like_a_name(number: str) -> bool:
    """Such as 007, +44 or a very long number, whose spelling a float would lose."""
    digits = number.removeprefix("+")
    return digits.isdecimal() and (digits != str(int(digits[:15])) or digits != number)


def is_limit(cell: str) -> bool:
    """Such as <LOD."""
    return trimmed(cell).startswith(("<", "≤"))


def number_text(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number)).removesuffix(".0")


def with_mark(cell: str, written: str, wanted: str) -> str:
    """A cell that is to go to a table with another decimal mark."""
    if written != wanted and is_number(cell) and as_number(cell, written) is not None:
        return cell.translate(SWAPPED_MARKS)
    return cell


def decimal_mark(cells: Iterable[str], usual: str | None) -> str | None:
    """The decimal mark that these cells show, if any. 1,234 and 1.234 alone need a choice.

    `usual` is the mark to assume in 1.234 when nothing else tells.
    """
    votes, doubtful = {".": 0, ",": 0}, ""
    cells = list(cells)
    has_commas = "," in "".join(cells)
    for cell in cells:
        if votes["."] > 20 and not has_commas:
            break
        if "," in cell or "." in cell:
            fitting = [mark for mark in votes if as_number(cell, mark) is not None]
            if len(fitting) == 1:
                votes[fitting[0]] += 1
            elif fitting and is_number(cell) and ("," in cell or not usual):
                doubtful = doubtful or cell
    if doubtful and not any(votes.values()):
        text = f"Is the mark in {shown(doubtful)} a decimal mark, or does it separate thousands?"
        answers = (
            Answer(f"It means {as_number(doubtful, mark):,g}".replace(",", " "), {"decimal": mark})
            for mark in votes
        )
        raise ChoiceNeeded(Question(text, tuple(answers)))
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None
