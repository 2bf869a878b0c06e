"""Reading bags from a file of any supported format, from a folder, or from a DataFrame."""

from __future__ import annotations  # so that the signature shows without pandas

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature
from mildm_core.data.source import ReadOptions, Source
from mildm_core.io import hashing
from mildm_core.io.making import with_made_bags
from mildm_core.io.questions import ChoiceNeeded
from mildm_core.io.request import Request, check_file, worded
from mildm_core.io.roles import Roles
from mildm_core.io.roles.assembly import assemble
from mildm_core.io.study.opening import parse
from mildm_core.io.tables.table import Content
from mildm_core.io.tables.values import label_key
from mildm_core.makers.registry import check_installed
from mildm_core.progress import (
    Progress,
    checkpoint,
    collecting_notes,
    reporting_to,
    start_again,
    step,
)
from mildm_core.support.errors import DataError, EncoderError, NotInstalled

if TYPE_CHECKING:
    from pandas import DataFrame


def read(
    path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | DataFrame,
    options: ReadOptions | None = None,
    *,
    progress: Progress | None = None,
    features: Sequence[Feature] | None = None,
    like: ReadOptions | None = None,
    **choices: Any,
) -> Dataset:
    """Read bags from a file, a folder, or a DataFrame with a row for each instance.

    Parameters
    ----------
    path : str, path, list of paths or pandas.DataFrame
        A file of any supported format. In a folder or a list, each file is a bag. A DataFrame is
        read like the same table in a CSV file; its index counts as a column if it has a name.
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
            is_file = request.frame is None and not request.is_folder
            digest = hashing.sha256(request.path) if is_file else ""
        with step(1, 20, message, length=17):
            roles = Roles(parse(request), request)
        if roles.content.items:  # before any question is answered in vain
            check_installed(roles.content.items.instances)
        with step(18, 20, message, length=2):
            roles.settle()
            checkpoint(0.5)
            dataset = assemble(roles)
            source = _source(request, digest, roles.content) if request.frame is None else None
            checkpoint(1)
        if roles.content.items:
            start_again()
            dataset = with_made_bags(dataset, roles.content, request)
    frame_options = None if source else options
    dataset = replace(dataset, notes=tuple(notes), source=source, frame_options=frame_options)
    # A file to be predicted may well hold only one of the classes, or none.
    positive = roles.options.positive
    if positive in (None, dataset.positive) or (features is not None and len(dataset.classes) != 2):
        return dataset
    if dataset.positive and label_key(dataset.positive) == label_key(str(positive)):
        return dataset.with_positive(dataset.positive)
    return dataset.with_positive(str(positive))


@contextmanager
def explained(request: Request, notes: list[str]) -> Iterator[None]:
    """Refuse what is too large, and word every failure of the block as a problem of this file."""
    name = request.name
    try:
        with worded():
            if request.frame is None and not request.is_folder:
                check_file(request.path)
            yield
    except ChoiceNeeded as asked:
        # Later notes may rest on an answer that was only assumed.
        asked.file = name
        asked.notes = tuple(text for text in notes if "encoding" in text)
        raise
    except DataError as error:
        kind = type(error) if isinstance(error, EncoderError | NotInstalled) else DataError
        raise kind(f"Cannot read {name}. {error}") from None
    except MemoryError:
        raise DataError(
            f"Cannot read {name}. There is not enough memory: close other programs."
        ) from None


def _source(request: Request, digest: str, content: Content) -> Source:
    options, path = request.options, request.path.resolve()
    if options.labels and Path(options.labels).is_file():
        options = replace(options, labels=str(Path(options.labels).resolve()))
    companions = tuple(
        pair for pair in content.companions.items() if pair[0] != path.name or not digest
    )
    return Source(
        str(path),
        sha256=digest or hashing.combined(content.companions.values()),
        options=options,
        companions=companions,
        is_folder=request.is_folder,
        unread=content.unread,
    )
