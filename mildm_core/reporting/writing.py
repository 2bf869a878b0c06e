"""Writing a report in the format that its name asks for."""

import os
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.results import Result
from mildm_core.io.writing.result_tables import checked_suffix
from mildm_core.progress import Progress, reporting_to, step

# Imported on use, so that a table does not wait for the plotting and PDF libraries.
_WRITERS = {
    ".html": "html:write",
    ".pdf": "pdf:write",
    ".xlsx": "sheets:write_workbook",
    ".csv": "sheets:write_csv",
    ".tex": "latex:write",
}
REPORT_SUFFIXES = tuple(_WRITERS)


def write_report(
    result: Result,
    path: str | os.PathLike[str],
    progress: Progress | None = None,
    *,
    datasets: Dataset | Sequence[Dataset] = (),
) -> None:
    """Write a report as .html, .pdf, .xlsx, .csv or .tex.

    If writing fails, or `progress` raises `Cancelled`, any earlier file stays as it was.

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
    writer = _WRITERS[checked_suffix(Path(path), REPORT_SUFFIXES)]
    given = [datasets] if isinstance(datasets, Dataset) else datasets
    with reporting_to(progress), step(0, 1, "Writing the report"):
        resolve_name(f"mildm_core.reporting.formats.{writer}")(result, Path(path), given)
