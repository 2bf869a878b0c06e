"""Writing a report in the format that its name asks for."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.results import Result
from mildm_core.io.writing.result_tables import checked_suffix
from mildm_core.progress import Progress, reporting_to, step

if TYPE_CHECKING:
    from mildm_core.model.answers import Explanation, Predictions
    from mildm_core.model.trained import Model
    from mildm_core.reporting.document import Document

# Imported on use, so that a table does not wait for the plotting and PDF libraries.
_DOCUMENT_WRITERS = {".html": "html:write", ".pdf": "pdf:write", ".tex": "latex:write"}
_SHEET_WRITERS = {".xlsx": "sheets:write_workbook", ".csv": "sheets:write_csv"}

REPORT_SUFFIXES = (".html", ".pdf", ".xlsx", ".csv", ".tex")
MODEL_REPORT_SUFFIXES = tuple(_DOCUMENT_WRITERS)
"""The formats of a report on a model, or on its predictions."""


def _writer(name: str) -> Callable[..., None]:
    return resolve_name(f"mildm_core.reporting.formats.{name}")


def _write(path: Path, progress: Progress | None, contents: Callable[[], Document]) -> None:
    writer = _DOCUMENT_WRITERS[checked_suffix(path, MODEL_REPORT_SUFFIXES)]
    with reporting_to(progress), step(0, 1, "Writing the report"):
        _writer(writer)(contents(), path)


def write_report(
    result: Result,
    path: str | os.PathLike[str],
    progress: Progress | None = None,
    *,
    datasets: Dataset | Sequence[Dataset] = (),
) -> None:
    """Write a report as .html, .pdf, .xlsx, .csv or .tex.

    If writing fails, or `progress` raises `Cancelled`, any earlier file stays as it was. A .tex
    file gets its figures as PDF files beside it.

    Parameters
    ----------
    result : Result
        What `evaluate` returned.
    path : str or path
        The file to write. Its suffix chooses the format.
    progress : callable, optional
        Called with the share that is done, and a message.
    datasets : Dataset or sequence of Dataset, optional
        The data that was tested, on which the best method is trained to rank the features. Without
        it, the files are read again. If they have changed or gone, the report says so instead.

    Returns
    -------
    None
    """
    from mildm_core.reporting.contents import report_of

    suffix = checked_suffix(Path(path), REPORT_SUFFIXES)
    given = [datasets] if isinstance(datasets, Dataset) else datasets
    if suffix in _SHEET_WRITERS:
        with reporting_to(progress), step(0, 1, "Writing the report"):
            _writer(_SHEET_WRITERS[suffix])(result, Path(path), given)
    else:
        _write(Path(path), progress, lambda: report_of(result, given))


def write_model_report(
    model: Model,
    path: str | os.PathLike[str],
    progress: Progress | None = None,
    *,
    dataset: Dataset | None = None,
) -> None:
    """Write what a model does, how well and by what method, as .html, .pdf or .tex.

    Parameters
    ----------
    model : Model
        From `train`, `train_row` or `load_model`.
    path : str or path
        The file to write. Its suffix chooses the format.
    progress : callable, optional
        Called with the share that is done, and a message.
    dataset : Dataset, optional
        Bags on which to rank the features, usually the training bags.

    Returns
    -------
    None
    """
    from mildm_core.reporting.contents.model import model_report

    _write(Path(path), progress, lambda: model_report(model, dataset))


def write_predictions_report(
    model: Model,
    dataset: Dataset,
    predictions: Predictions,
    path: str | os.PathLike[str],
    progress: Progress | None = None,
    *,
    explanation: Explanation | None = None,
) -> None:
    """Write a model's answers for some bags, with a few of them explained, as .html, .pdf or .tex.

    Parameters
    ----------
    model : Model
        The model that gave the answers.
    dataset : Dataset
        The bags, from `model.read`.
    predictions : Predictions
        What `model.predict(dataset)` returned.
    path : str or path
        The file to write. Its suffix chooses the format.
    progress : callable, optional
        Called with the share that is done, and a message.
    explanation : Explanation, optional
        What `model.explain(dataset)` returned. Without it, the few bags are explained anew.

    Returns
    -------
    None
    """
    from mildm_core.reporting.contents.predictions import predictions_report

    _write(
        Path(path), progress, lambda: predictions_report(model, dataset, predictions, explanation)
    )
