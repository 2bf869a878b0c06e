"""Made bags, kept on disk by their items' content so that reopening is quick."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from mildm_core.progress import checkpoint

MOST_BYTES = 4 << 30
"""Beyond this, the bags that have gone unused for longest are dropped."""

_BYTES_A_COMMIT = 8 << 20


def cache_folder() -> Path:
    return Path(os.environ.get("MILDM_CACHE") or user_cache_path("mildm", appauthor=False))


class Cache:
    """A cache that is full, locked or damaged only costs time, so its errors are passed over."""

    def __init__(self, database: sqlite3.Connection | None) -> None:
        self._database = database
        self._waiting: list[tuple[str, bytes]] = []
        self._waiting_bytes = 0

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        if self._database:
            with suppress(sqlite3.Error), self._database as database:
                for key in keys:
                    checkpoint()
                    found.update(database.execute("SELECT key, bag FROM bags WHERE key = ?", [key]))
                now = time.time()
                database.executemany(
                    "UPDATE uses SET used = ? WHERE key = ?", ((now, key) for key in found)
                )
        return found

    def put(self, key: str, bag: bytes) -> None:
        self._waiting.append((key, bag))
        self._waiting_bytes += len(bag)
        if self._waiting_bytes > _BYTES_A_COMMIT:
            self.commit()

    def commit(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        if not (self._database and waiting):
            return
        with suppress(sqlite3.Error), self._database as database:
            uses = ((key, len(bag), time.time()) for key, bag in waiting)
            database.executemany("REPLACE INTO bags VALUES (?, ?)", waiting)
            database.executemany("REPLACE INTO uses VALUES (?, ?, ?)", uses)
            old = database.execute(
                "SELECT key FROM (SELECT key, SUM(size) OVER (ORDER BY used DESC, key) AS total "
                "FROM uses) WHERE total > ?",
                [MOST_BYTES],
            ).fetchall()
            database.executemany("DELETE FROM bags WHERE key = ?", old)
            database.executemany("DELETE FROM uses WHERE key = ?", old)


def _connected() -> sqlite3.Connection | None:
    with suppress(OSError, sqlite3.Error):
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(cache_folder() / "bags.sqlite", timeout=2)
        # Uses have a table of their own, since updating a row would rewrite its bag.
        database.executescript(
            "CREATE TABLE IF NOT EXISTS bags (key TEXT PRIMARY KEY, bag BLOB);"
            "CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, size INTEGER, used REAL);"
        )
        return database
    return None


@contextmanager
def opened() -> Iterator[Cache]:
    """What was made is kept even if the work is cancelled."""
    database = _connected()
    cache = Cache(database)
    try:
        yield cache
    finally:
        cache.commit()
        if database:
            database.close()
