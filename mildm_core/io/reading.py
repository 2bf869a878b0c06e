"""Reading bags from a file of any supported format, or from a DataFrame."""

import hashlib
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature
from mildm_core.data.source import ReadOptions, Source
from mildm_core.io import limits
from mildm_core.io.formats.frame import read_frame
from mildm_core.io.formats.registry import read_file
from mildm_core.io.questions import ChoiceNeeded
from mildm_core.io.request import Request
from mildm_core.io.roles import Roles
from mildm_core.io.roles.assembly import assemble
from mildm_core.io.tables.table import Content
from mildm_core.io.tables.values import label_key
from mildm_core.progress import Progress, checkpoint, collecting_notes, reporting_to, step
from mildm_core.support.errors import DataError

if TYPE_CHECKING:
    from pandas import DataFrame


def read(
    path: "str | os.PathLike[str] | DataFrame",
    options: ReadOptions | None = None,
    *,
    progress: Progress | None = None,
    features: Sequence[Feature] | None = None,
    like: ReadOptions | None = None,
    **choices: Any,
) -> Dataset:
    """Read bags from a file, or from a DataFrame with a row for each instance.

    Parameters
    ----------
    path : str, path or pandas.DataFrame
        A file of any supported format. A DataFrame is read like the same table in a CSV file; its
        index counts as a column if it has a name.
    options : ReadOptions, optional
        The user's choices, such as which column holds the label.
    progress : Progress, optional
        Is told how far reading has come, and can cancel it.
    features : sequence of Feature, optional
        The schema of the model that the file will be predicted with. Columns with these names are
        the features, labels are optional, and other columns are passed over.
    like : ReadOptions, optional
        How the training file was read, from `Dataset.reading()`. Its columns, positive class and
        answers about values are used where they fit this file.
    **choices
        Fields of `ReadOptions`, which take the place of those in `options`.

    Returns
    -------
    Dataset
        Its `notes` say what was guessed or left out. For a DataFrame, its `source` is None.

    Raises
    ------
    ChoiceNeeded
        If the file can be read in more than one way.
    DataError
        If it cannot be read. The message names the place and the cause.

    Examples
    --------
    >>> import mildm_core as mildm
    >>> data = mildm.read("molecules.csv", ignore=["cavity"])
    >>> data.bag_column, data.classes, len(data.features)
    ('molecule', ('inactive', 'active'), 7)
    """
    options = replace(options or ReadOptions(), **choices)
    request = Request.of(path, options, features=features, like=like)
    message = f"Reading {request.name}"
    with reporting_to(progress), collecting_notes() as notes, explained(request, notes):
        with step(0, 20, message):
            digest = _sha256(request.path) if request.frame is None else None
        with step(1, 20, message, length=17):
            roles = Roles(parse(request), request)
        with step(18, 20, message, length=2):
            roles.settle()
            checkpoint(0.5)
            dataset = assemble(roles)
            with step(1, 2):
                source = _source(request, digest, roles.content) if digest else None
            checkpoint(1)
    frame_options = None if source else options
    dataset = replace(dataset, notes=tuple(notes), source=source, frame_options=frame_options)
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
    name = request.name
    try:
        if request.frame is None:
            _check_file(request.path)
        yield
    except ChoiceNeeded as asked:
        # Later notes may rest on an answer that was only assumed.
        asked.file = name
        asked.notes = tuple(text for text in notes if "encoding" in text)
        raise
    except DataError as error:
        raise DataError(f"Cannot read {name}. {error}") from None
    except (EOFError, zlib.error) as error:
        raise DataError(
            f"Cannot read {name}. It is damaged or cut short: fetch or save it again."
        ) from error
    except OSError as error:
        raise DataError(f"Cannot read {name}. {error.strerror or error}.") from error
    except MemoryError:
        raise DataError(
            f"Cannot read {name}. There is not enough memory: close other programs."
        ) from None


def _check_file(path: Path) -> None:
    if not path.is_file():
        what = "It is a folder or a device" if path.exists() else "There is no such file"
        raise DataError(f"{what}. Check the path: {path}")
    if path.stat().st_size > limits.FILE_BYTES:
        raise DataError(f"It is larger than the limit of {limits.FILE_BYTES >> 30} GB.")


def _source(request: Request, digest: str, content: Content) -> Source:
    path = request.path.resolve()
    companions = tuple(
        (other.relative_to(request.path.parent).as_posix(), _sha256(other))
        for other in content.companions
    )
    return Source(str(path), sha256=digest, options=request.options, companions=companions)


def _sha256(path: Path) -> str:
    digest, size = hashlib.sha256(), path.stat().st_size
    with path.open("rb") as file:
        while chunk := file.read(limits.PIECE):
            digest.update(chunk)
            checkpoint(file.tell() / size)
    return digest.hexdigest()


def parse(request: Request) -> Content:
    """The columns of a file or a DataFrame, before they have roles."""
    content = read_file(request) if request.frame is None else read_frame(request)
    if content.which_sheet:
        raise ChoiceNeeded(content.which_sheet)
    if not len(content.instances if content.bags is None else content.bags):
        raise DataError("It has a header but no rows of data.")
    return content
