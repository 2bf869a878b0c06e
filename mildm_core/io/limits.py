"""How large a file may be. docs/data-formats.md lists these for users."""

FILE_BYTES = 4 << 30
"""The size of a file, and of what it unpacks to."""

FILES = 100_000
FOLDER_BYTES = 64 << 30
FOLDER_DEPTH = 8
"""Of a folder: how many files, the size of those that are read, and the levels of subfolders."""

UNPACKING_RATIO = 250
FREELY_UNPACKED_BYTES = 64 << 20
"""A packed file may always grow to this size, and past it by at most `UNPACKING_RATIO` times."""

LINE_CHARACTERS = 256 << 20
COLUMNS = 1_000_000
TEXT_ATTRIBUTES = 1_000
"""Attributes outside the bag, and string attributes. A sparse row saves no memory on these."""

WORKBOOK_CELLS = 50_000_000

BLOCK = 1 << 20
"""Characters or cells handled in one call, so that Cancel and other threads get their turn."""

PIECE = 1 << 16
"""Bytes or characters taken from a file at once. Larger pieces each need fresh pages of memory."""

PREVIEW_BLOCKS = 4


def unpacked_bytes(packed: int) -> int:
    """The most that a file of this size may unpack to."""
    return min(FILE_BYTES, max(FREELY_UNPACKED_BYTES, UNPACKING_RATIO * packed))
