"""A file as the readers see it while they decide whether it is theirs."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain

from mildm_core.io.request import Request
from mildm_core.io.tables.table import Content
from mildm_core.io.tables.text import Blocks, text_blocks
from mildm_core.support.errors import DataError

Parse = Callable[[], Content]
"""What a reader gives for a file that it claims: the call that reads it."""


class Candidate:
    """A file that is offered to each reader in turn. Nothing is read before one asks for it."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self._blocks = text_blocks(request)

    @cached_property
    def signature(self) -> bytes:
        """The first bytes, by which binary formats are known."""
        with self.request.path.open("rb") as file:
            return file.read(16)

    @cached_property
    def head(self) -> str:
        """The first block of text. Asking for it refuses a file that is empty or no text."""
        first = next(self._blocks, "")
        if first.count("\0") > len(first) / 100 + 8:
            raise DataError(
                "It is not a text file, a workbook or a MATLAB file. If it is UTF-16 text, give "
                "that encoding; otherwise export the data as CSV."
            )
        if not first.strip():
            raise DataError("It is empty. Export or save the data again.")
        return first

    def blocks(self) -> Blocks:
        """All the text. It can be gone through once, by the reader that claimed the file."""
        return chain([self.head], self._blocks)

    def close(self) -> None:
        self._blocks.close()
