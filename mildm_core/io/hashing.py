"""The hashes by which a project notices that its data has changed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from mildm_core.io import limits
from mildm_core.progress import checkpoint


def sha256(path: Path) -> str:
    """Of a main file, which a report cites so that anyone can check it."""
    return _hashed(path, hashlib.sha256())


quick_hasher = xxh3_128


def quick_hash(path: Path) -> str:
    """Of the files read with it. For a folder, SHA-256 would take longer than the reading."""
    return _hashed(path, quick_hasher())


def quick_hash_of(content: bytes) -> str:
    return quick_hasher(content).hexdigest()


def combined(hashes: Iterable[str]) -> str:
    return hashlib.sha256("".join(hashes).encode()).hexdigest()


def _hashed(path: Path, digest: Any) -> str:
    with path.open("rb", buffering=0) as file:
        size, done = path.stat().st_size, 0
        while chunk := file.read(min(size + 1, limits.BLOCK)):
            digest.update(chunk)
            done += len(chunk)
            checkpoint(done / max(size, done))
    return str(digest.hexdigest())
