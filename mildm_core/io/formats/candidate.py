"""A file as the readers see it while they decide whether it is theirs."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain

from mildm_core.io.request import Request
from mildm_core.io.tables.table import Content
from mildm_core.io.tables.text import NOT_TEXT, Blocks, text_blocks
from mildm_core.support.errors import DataError

Parse = Callable[[], Content]
"""What a reader gives for a file that it claims: the call that reads it."""

SIGNATURE_BYTES = 4096


@contextmanager
def failing_as_damaged() -> Iterator[None]:
    """Libraries meet a damaged file with errors of every type, in words that help no user."""
    try:
        yield
    except DataError, MemoryError, ImportError:
        raise
    except Exception as error:
        raise EOFError from error


def row_number(unit: str) -> Callable[[int], str]:
    """The `where` of a table whose rows are numbered from 1."""
    return lambda row: f"{unit} {row + 1}"


class Candidate:
    """A file that is offered to each reader in turn. Nothing is read before one asks for it."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self._blocks = text_blocks(request)

    @cached_property
    def signature(self) -> bytes:
        """The first bytes, by which binary formats are known."""
        with self.request.path.open("rb") as file:
            return file.read(SIGNATURE_BYTES)

    @cached_property
    def zip_members(self) -> list[str] | None:
        """The names in a zip file, which many formats are: none if damaged, None if no zip."""
        if not self.signature.startswith(b"PK\x03\x04"):
            return None
        try:
            with failing_as_damaged(), zipfile.ZipFile(self.request.path) as archive:
                return archive.namelist()
        except EOFError:
            return []

    @cached_property
    def head(self) -> str:
        """The first block of text. Asking for it refuses a file that is empty or no text."""
        first = next(self._blocks, "")
        if first.count("\0") > len(first) / 100 + 8:
            raise DataError(NOT_TEXT)
        if not first.strip():
            raise DataError("It is empty. Export or save the data again.")
        return first

    def blocks(self) -> Blocks:
        """All the text. It can be gone through once, by the reader that claimed the file."""
        return chain([self.head], self._blocks)

    def close(self) -> None:
        self._blocks.close()
