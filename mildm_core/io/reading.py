"""Opening a file of any supported format."""

import hashlib
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from mildm_core.data.dataset import Dataset, Feature, ReadOptions, Source
from mildm_core.io import limits
from mildm_core.io.formats.arff.reader import read_arff
from mildm_core.io.formats.c45 import read_c45, read_names
from mildm_core.io.formats.delimited import read_delimited
from mildm_core.io.formats.indexed import is_indexed, read_indexed
from mildm_core.io.formats.matlab import read_matlab
from mildm_core.io.formats.workbook import read_workbook
from mildm_core.io.questions import ChoiceNeeded
from mildm_core.io.request import Request
from mildm_core.io.roles import Roles
from mildm_core.io.roles.assembly import assemble
from mildm_core.io.tables.table import Content
from mildm_core.io.tables.text import text_blocks
from mildm_core.io.tables.values import label_key
from mildm_core.progress import Progress, checkpoint, collecting_notes, reporting_to, step
from mildm_core.support.errors import DataError

READ_SUFFIXES = (".arff", ".arff.gz", ".csv", ".tsv", ".txt", ".xlsx", ".dat", ".data", ".mat")

_ARFF_KEYWORD = re.compile(r"^[ \t]*@(?:relation|attribute)[ \t]", re.I | re.M)


def read(
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    progress: Progress | None = None,
    features: Sequence[Feature] | None = None,
    like: ReadOptions | None = None,
    **choices: Any,
) -> Dataset:
    """Read a file of bags.

    Parameters
    ----------
    options, **choices : the user's choices, as `ReadOptions` or as its fields.
    features : the schema of the model that the file will be predicted with. Columns with these
        names are the features, labels are optional, and other columns are passed over.
    like : how the training file was read, from `Dataset.reading()`. Its columns, positive class
        and answers about values are used where they fit this file.

    Raises
    ------
    ChoiceNeeded
        If the file can be read in more than one way.
    DataError
        If it cannot be read. The message names the place and the cause.
    """
    options = replace(options or ReadOptions(), **choices)
    request = Request(Path(path), options, features, like or ReadOptions())
    message = f"Reading {request.path.name}"
    with reporting_to(progress), collecting_notes() as notes, explained(request, notes):
        with step(0, 20, message):
            digest = _sha256(request.path)
        with step(1, 20, message, length=17):
            roles = Roles(parse(request), request)
        with step(18, 20, message, length=2):
            roles.settle()
            checkpoint(0.5)
            dataset = assemble(roles)
            checkpoint(1)
    source = Source(str(request.path.resolve()), digest, options)
    dataset = replace(dataset, notes=tuple(notes), source=source)
    # A file to be predicted may well hold only one of the classes, or none.
    if options.positive in (None, dataset.positive) or (
        features is not None and len(dataset.classes) != 2
    ):
        return dataset
    if dataset.positive and label_key(dataset.positive) == label_key(str(options.positive)):
        return dataset.with_positive(dataset.positive)
    return dataset.with_positive(str(options.positive))


@contextmanager
def explained(request: Request, notes: list[str]) -> Iterator[None]:
    """Refuse what is too large, and word every failure of the block as a problem of this file."""
    path = request.path
    try:
        if not path.is_file():
            what = "It is a folder or a device" if path.exists() else "There is no such file"
            raise DataError(f"{what}. Check the path: {path}")
        if path.stat().st_size > limits.FILE_BYTES:
            raise DataError(f"It is larger than the limit of {limits.FILE_BYTES >> 30} GB.")
        yield
    except ChoiceNeeded as asked:
        # Later notes may rest on an answer that was only assumed.
        asked.file, asked.notes = path.name, tuple(text for text in notes if "encoding" in text)
        raise
    except DataError as error:
        raise DataError(f"Cannot read {path.name}. {error}") from None
    except (EOFError, zlib.error) as error:
        raise DataError(
            f"Cannot read {path.name}. It is damaged or cut short: fetch or save it again."
        ) from error
    except OSError as error:
        raise DataError(f"Cannot read {path.name}. {error.strerror or error}.") from error
    except MemoryError:
        raise DataError(
            f"Cannot read {path.name}. There is not enough memory: close other programs."
        ) from None


def _sha256(path: Path) -> str:
    digest, size = hashlib.sha256(), path.stat().st_size
    with path.open("rb") as file:
        while chunk := file.read(limits.BLOCK):
            digest.update(chunk)
            checkpoint(file.tell() / size)
    return digest.hexdigest()


def parse(request: Request) -> Content:
    """A file's columns. Its content tells its format, since suffixes are often wrong."""
    content = _parse(request)
    if not len(content.instances if content.bags is None else content.bags):
        raise DataError("It has a header but no rows of data.")
    return content


def _parse(request: Request) -> Content:
    with request.path.open("rb") as file:
        start = file.read(16)
    if start.startswith(b"PK\x03\x04"):
        return read_workbook(request)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError("It is an old or password-protected Office file. Save it as .xlsx or CSV.")
    if start.startswith(b"MATLAB ") or request.suffix == ".mat":
        return read_matlab(request)
    with closing(text_blocks(request)) as rest:
        first = next(rest, "")
        if first.count("\0") > len(first) / 100 + 8:
            raise DataError(
                "It is not a text file, a workbook or a MATLAB file. If it is UTF-16 text, give "
                "that encoding; otherwise export the data as CSV."
            )
        if not first.strip():
            raise DataError("It is empty. Export or save the data again.")
        blocks = chain([first], rest)
        if request.suffix == ".arff" or _ARFF_KEYWORD.search(first, 0, 1 << 16):
            return read_arff(blocks, request)
        if request.suffix == ".names":
            raise DataError("It only names the columns. Open the .data file beside it.")
        if request.suffix in (".data", ".test") and (columns := read_names(request)):
            return read_c45(blocks, columns)
        if is_indexed(first):
            return read_indexed(blocks, request)
        return read_delimited(blocks, request)
