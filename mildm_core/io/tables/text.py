"""A text file, packed with gzip or not, as blocks of whole lines."""

import codecs
import gzip
import io
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any

from mildm_core.io import limits
from mildm_core.io.request import Request, shown
from mildm_core.numerics import blocks
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import DataError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
Blocks = Iterator[str]
"""Whole lines, about a megabyte at a time, with their line ends as in the file."""

NOT_TEXT = (
    "It is not a text file, nor in another format that MILDM reads, or it is damaged. If it is "
    "UTF-16 text, give that encoding; otherwise export the data as CSV."
)
_CONTROL_BYTE = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f]")
"""Not white space, nor the end of a DOS file, nor the escape that some Japanese text uses."""

_TELLING_BYTES = 4096
_WIDE = re.compile(r"u(tf)?[-_ ]?(16|32)", re.I)


def has_control_bytes(sample: bytes) -> bool:
    return bool(_CONTROL_BYTE.search(sample))


def _is_marked_utf16(start: bytes) -> bool:
    return start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def is_binary(sample: bytes) -> bool:
    """A tenth of random bytes are control bytes. Text may have a stray one, or one as a mark."""
    found = _CONTROL_BYTE.findall(sample)
    return len(set(found)) > 2 and len(found) > len(sample) / 50 and not _is_marked_utf16(sample)


def check_unpacked(size: int, packed: int) -> None:
    if size > (limit := limits.unpacked_bytes(packed)):
        raise DataError(
            f"It unpacks to more than {limit >> 20:,} MB, the limit for a packed file of its "
            "size. If it is real data, unpack it or save it as CSV."
        )


@contextmanager
def _unpacked(path: Path) -> Iterator[tuple[Any, Any]]:
    """The file's content, and the file itself, whose position tells the progress."""
    with path.open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file, file
        except gzip.BadGzipFile as error:
            raise EOFError from error


def _telling_sample(request: Request) -> bytes:
    """The first block that is not ASCII. The same pass refuses a file that unpacks too far."""
    sample, size = b"", request.path.stat().st_size
    with _unpacked(request.path) as (content, _):
        chunks = iter(lambda: content.read(limits.BLOCK), b"")
        for chunk in islice(chunks, limits.PREVIEW_BLOCKS + 1 if request.head_only else None):
            checkpoint()
            check_unpacked(content.tell(), size)
            if not sample and not chunk.isascii():
                sample = chunk + content.read(limits.BLOCK)
    if len(sample) < 2 * limits.BLOCK:
        return sample
    sample = sample.rstrip(bytes(range(128, 256)))  # end on a whole character
    return sample[: len(sample) & ~1]


def _encoding(sample: bytes) -> str:
    if not sample:
        return "utf_8"
    from charset_normalizer import from_bytes

    # Tables of numbers are no prose, so the order of ENCODINGS decides among those that fit.
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    fitting = {name for match in matches for name in match.could_be_from_charset}
    return min(fitting, key=ENCODINGS.index, default="utf_8")


def _note_assumed(sample: bytes) -> None:
    """Nearly any bytes are text in Windows-1252, so only the user can tell if it is right."""
    word = re.search(rb"[^\0-\x20,;|\"']{0,12}[\x80-\xff][^\0-\x20,;|\"']{0,12}", sample)
    name = shown(word[0].decode("cp1252", "replace")) if word else ""
    note(
        f"The file is not in UTF-8, so the encoding Windows-1252 was assumed. One name then reads "
        f"{name}. If that is garbled, choose another encoding, such as GBK or Shift JIS."
    )


def _with_line_feeds(block: str) -> str:
    return block.replace("\r\n", "\n").replace("\r", "\n") if "\r" in block else block


def split_lines(block: str) -> list[str]:
    lines = _with_line_feeds(block).split("\n")
    return lines if lines[-1] else lines[:-1]


def split_long_lines(block: str) -> Iterator[str]:
    """As `split_lines`. On lines as long as a bag, `find` is ten times as quick as `split`."""
    block, start = _with_line_feeds(block), 0
    while (end := block.find("\n", start)) >= 0:
        yield block[start:end]
        start = end + 1
    if start < len(block):
        yield block[start:]


def text_blocks(request: Request) -> Generator[str]:
    sample, size = _telling_sample(request), request.path.stat().st_size
    encoding = request.options.encoding or _encoding(sample)
    with _unpacked(request.path) as (content, file):
        start = content.read(_TELLING_BYTES)
        content.seek(0)
        # In UTF-16 and UTF-32, control bytes are parts of ordinary letters.
        is_wide = _is_marked_utf16(start) or _WIDE.search(request.options.encoding or "")
        ends = [] if is_wide else [start, sample[-_TELLING_BYTES:]]
        if any(map(is_binary, ends)):
            raise DataError(NOT_TEXT)
        if encoding == "cp1252" and not request.options.encoding:
            _note_assumed(sample)
        try:
            stream = io.TextIOWrapper(content, encoding, newline="")
        except LookupError:
            raise DataError(
                f"There is no encoding called {encoding}. Try utf-8, utf-16 or cp1252."
            ) from None
        wanted = limits.PIECE if request.is_glance else limits.BLOCK
        most = 1 if request.is_glance else limits.PREVIEW_BLOCKS
        for _ in range(most) if request.head_only else count():
            checkpoint(file.tell() / max(size, 1))
            try:
                text = _whole_lines(stream, wanted)
            except UnicodeError:
                if any(map(has_control_bytes, ends)):
                    raise DataError(NOT_TEXT) from None
                raise DataError(
                    f"It is not text in the {encoding.replace('_', '-')} encoding. "
                    "Save it as UTF-8, or give its encoding."
                ) from None
            if not text:
                return
            yield text.removeprefix("\ufeff")


def _whole_lines(stream: io.TextIOWrapper, wanted: int) -> str:
    pieces = [stream.read(part.stop - part.start) for part in blocks(wanted, limits.PIECE)]
    pieces.append(stream.readline(limits.BLOCK))
    size = 2 * limits.BLOCK
    while pieces[-1] and pieces[-1][-1] not in "\r\n":
        if size > limits.LINE_CHARACTERS:
            raise DataError(
                f"A line is longer than the limit of {limits.LINE_CHARACTERS >> 20} MB. "
                "Save the data as CSV, with a line for each instance."
            )
        checkpoint()
        pieces.append(stream.readline(limits.BLOCK))
        size += limits.BLOCK
    return "".join(pieces)
