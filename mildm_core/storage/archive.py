"""The zip that holds a model or a project: `manifest.json`, `arrays/N.npy` and `sha256`."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from mildm_core import __version__
from mildm_core.progress import checkpoint
from mildm_core.storage.migrations import migrate
from mildm_core.storage.packing import Packer, Unpacker
from mildm_core.support.atomic import writing
from mildm_core.support.errors import DataError, MildmError

MODEL_SUFFIX = ".mildm"
PROJECT_SUFFIX = ".mildmproj"

VERSION = 2
LARGEST_FILE = 8 << 30
LARGEST_MANIFEST = 256 << 20
_MOST_MEMBERS = 1_000_000


def save(path: str | os.PathLike[str], kind: str, content: Any) -> None:
    packer = Packer()
    manifest = {
        "format": f"mildm-{kind}",
        "version": VERSION,
        "made_by": __version__,
        "content": packer.pack(content),
        "records": packer.records,
        "arrays": len(packer.arrays),
    }
    text = json.dumps(manifest, allow_nan=False).encode()
    if len(text) > LARGEST_MANIFEST or sum(a.nbytes for a in packer.arrays) > 0.99 * LARGEST_FILE:
        raise DataError(f"The {kind} is too large to save: the limit is {LARGEST_FILE >> 30} GB.")
    digest = sha256(text)
    with writing(path) as file, ZipFile(file, "w") as archive:
        archive.writestr("manifest.json", text)
        for index, array in enumerate(packer.arrays):
            checkpoint(index / len(packer.arrays))
            member = BytesIO()
            np.save(member, array, allow_pickle=False)
            digest.update(member.getbuffer())
            archive.writestr(f"arrays/{index}.npy", member.getbuffer())
        archive.writestr("sha256", digest.hexdigest())


@contextmanager
def opening(path: str | os.PathLike[str], kind: str) -> Iterator[None]:
    """Word every failure of the block as a fault of this file."""
    try:
        yield
    except Exception as error:
        if isinstance(error, MildmError):
            cause = str(error)
        elif isinstance(error, OSError) and not os.access(path, os.R_OK):
            cause = f"{error.strerror}."
        elif isinstance(error, MemoryError):
            cause = "There is not enough memory for it."
        else:
            cause = f"It is not a MILDM {kind} file, or it is damaged or cut short."
        raise DataError(f"Cannot open {Path(path).name}. {cause}") from error


def load(path: str | os.PathLike[str], kind: str) -> Any:
    """What `save` stored. Call it inside `opening`."""
    size = Path(path).stat().st_size
    if size > LARGEST_FILE:
        raise DataError(f"It is larger than the limit of {LARGEST_FILE >> 30} GB.")
    with ZipFile(path) as archive:
        members = archive.infolist()
        # Nothing is compressed when saving, so contents far larger than the file are not ours.
        swollen = sum(member.file_size for member in members) > 2 * size + (64 << 20)
        long = archive.getinfo("manifest.json").file_size > LARGEST_MANIFEST
        if swollen or long or len(members) > _MOST_MEMBERS:
            raise DataError(f"Its contents are far too large for a {kind} file of this size.")

        def member(name: str) -> bytes:
            with archive.open(name) as file:
                return file.read(archive.getinfo(name).file_size)

        text = member("manifest.json")
        manifest = json.loads(text)
        _check_format(manifest, kind)
        digest, stored = sha256(text), []
        for index in range(manifest["arrays"]):
            checkpoint(index / manifest["arrays"])
            stored.append(member(f"arrays/{index}.npy"))
            digest.update(stored[-1])
        if digest.hexdigest().encode() != member("sha256"):
            raise DataError("It has been altered since it was saved. Use the original file.")
    arrays = []
    while stored:  # frees each member's bytes as it goes
        arrays.append(np.lib.format.read_array(BytesIO(stored.pop()), allow_pickle=False))
    migrate(manifest)
    return Unpacker(manifest["records"], arrays[::-1]).unpack(manifest["content"])


def _check_format(manifest: dict[str, Any], kind: str) -> None:
    found = {"mildm-model": "model", "mildm-project": "project"}[manifest["format"]]
    if found != kind:
        raise DataError(f"It is a {found} file, not a {kind} file.")
    if manifest["version"] > VERSION:
        raise DataError(
            f"It was saved by a newer MILDM, in format {manifest['version']}, and this one reads "
            f"format {VERSION}. Upgrade MILDM to open it."
        )
