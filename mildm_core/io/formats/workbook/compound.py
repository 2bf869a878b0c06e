"""The streams of a compound file, the container of Office before 2007 ([MS-CFB])."""

import struct

from mildm_core.progress import checkpoint

_LAST_SECTOR = 0xFFFFFFFA  # higher numbers mark a chain's end or a free sector
_ENTRY, _MINI_SECTOR, _MINI_BELOW = 128, 64, 4096


def _numbers(data: bytes) -> list[int]:
    return list(struct.unpack_from(f"<{len(data) // 4}I", data))


def _chain(data: bytes, size: int, following: list[int], sector: int) -> bytes:
    pieces: list[bytes] = []
    while sector <= _LAST_SECTOR:
        if sector >= len(following) or len(pieces) * size > len(data):
            raise EOFError
        if len(pieces) % 4096 == 0:
            checkpoint()
        pieces.append(data[sector * size : (sector + 1) * size])
        sector = following[sector]
    return b"".join(pieces)


class CompoundFile:
    """Raises EOFError or struct.error if the file is damaged."""

    def __init__(self, data: bytes) -> None:
        (shift,) = struct.unpack_from("<H", data, 30)
        counts = struct.unpack_from("<9I", data, 40)
        directory, self._mini_table, more = counts[2], counts[5], counts[7]
        size = self._size = 1 << shift
        # The library trusts these counts of sectors.
        if shift not in (9, 12) or max(counts[i] for i in (0, 1, 6, 8)) * size > len(data):
            raise EOFError
        self._sectors = data[size:]
        table = _numbers(data[76:512])
        while more <= _LAST_SECTOR:
            if 4 * len(table) > len(data) or not (listed := _numbers(self._sector(more))):
                raise EOFError
            table, more = table + listed[:-1], listed[-1]
        table = [sector for sector in table if sector <= _LAST_SECTOR]
        if len(table) * size > len(data):
            raise EOFError
        self._following = _numbers(b"".join(map(self._sector, table)))
        entries = self._long(directory)
        (self._mini_start,) = struct.unpack_from("<I", entries, 116)
        self.places: dict[str, tuple[int, int]] = {}
        """The first sector and the length of each stream."""
        for start in range(0, len(entries), _ENTRY):
            name = entries[start : start + 64].decode("utf-16-le", "replace").partition("\0")[0]
            first, length = struct.unpack_from("<II", entries, start + 116)
            if name and length > len(data):
                raise EOFError
            self.places.setdefault(name, (first, length))

    def _sector(self, number: int) -> bytes:
        return self._sectors[number * self._size : (number + 1) * self._size]

    def _long(self, first: int) -> bytes:
        return _chain(self._sectors, self._size, self._following, first)

    def stream(self, name: str) -> bytes:
        first, length = self.places[name]
        if length >= _MINI_BELOW:
            return self._long(first)[:length]
        following = _numbers(self._long(self._mini_table))
        return _chain(self._long(self._mini_start), _MINI_SECTOR, following, first)[:length]
