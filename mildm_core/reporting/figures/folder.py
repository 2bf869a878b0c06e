"""Every figure of a run, or every drawing of an explanation, as files in a folder."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib import style
from matplotlib.figure import Figure

from mildm_core.evaluation.results import DatasetTrial, Result
from mildm_core.evaluation.significance import rank_methods
from mildm_core.progress import checkpoint
from mildm_core.reporting.figures import agreement, comparisons, curves
from mildm_core.reporting.figures.grid import grid_figure, is_grid, leading_rows
from mildm_core.reporting.figures.heat_map import heat_map_figure
from mildm_core.reporting.figures.items import item_figure
from mildm_core.reporting.figures.saving import save_figure
from mildm_core.support.errors import DataError
from mildm_core.support.frames import is_missing

if TYPE_CHECKING:
    from mildm_core.model.answers import Explanation

_Named = Iterator[tuple[str, Callable[[], Figure]]]


def save_figures(
    result: Result, folder: str | os.PathLike[str], size: str = "one column"
) -> list[Path]:
    """Write each figure of a run as a PDF, with its numbers as CSV. Curves are the best five.

    Parameters
    ----------
    result : Result
        What `evaluate` returned.
    folder : str or path
        It is made if need be. Files are named like "musk1 roc.pdf", and replace older ones.
    size : {"one column", "two columns"}, default "one column"
        As for `save_figure`.

    Returns
    -------
    list of Path
        The files that were written.
    """
    _make(folder)
    written = []
    with style.context("default"):  # the user's own settings may ask for LaTeX, or other sizes
        for name, make in _figures(result):
            checkpoint()
            figure = make()
            if any(axes.axison for axes in figure.axes):  # else it only says why it is empty
                for suffix in ".pdf", ".csv":
                    written.append(Path(folder, name + suffix))
                    save_figure(figure, written[-1], size=size)
    return written


def save_drawings(explanation: Explanation, folder: str | os.PathLike[str]) -> list[Path]:
    """Write a PNG for each bag: its molecule or picture, or else the heat map of its instances.

    Parameters
    ----------
    explanation : Explanation
        From `Model.explain`. A bag that has no answer gets no drawing.
    folder : str or path
        It is made if need be. Files are named like "patient07 explained.png".

    Returns
    -------
    list of Path
        The files that were written.
    """
    if explanation.items is None and explanation.positions is None:
        raise DataError("There is nothing to draw: no molecules, pictures or positions.")
    _make(folder)
    draw, written = item_figure if explanation.items else heat_map_figure, []
    starts, answers = explanation.offsets, explanation["predicted"]
    with style.context("default"):
        for position, stem in enumerate(_stems(explanation.ids)):
            checkpoint(position / len(explanation.ids))
            if starts[position] < starts[position + 1] and not is_missing(
                answers[starts[position]]
            ):
                written.append(Path(folder, f"{stem} explained.png"))
                save_figure(draw(explanation, position), written[-1])
    return written


def _make(folder: str | os.PathLike[str]) -> None:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"The folder {folder} cannot be made: {error.strerror}.") from error


def _stems(names: Iterable[str]) -> list[str]:
    """Names that any file system takes, and tells apart."""
    stems = [re.sub(r"[^\w ()+-]", "_", name)[:60] for name in names]
    if len({stem.casefold() for stem in stems}) < len(stems):
        stems = [f"{stem} ({number})" for number, stem in enumerate(stems, 1)]
    return stems


def _figures(result: Result) -> _Named:
    stems = _stems(trial.name for trial in result.trials)
    for stem, trial in zip(stems, result.trials, strict=True):
        if result.rows_of(trial):
            yield from ((f"{stem} {name}", make) for name, make in _of_trial(result, trial))
    if len(result.trials) > 1 and (ranking := rank_methods(result, result.settings.compare_by)):
        yield "mean ranks", partial(comparisons.ranks_figure, ranking)


def _of_trial(result: Result, trial: DatasetTrial) -> _Named:
    rows, metric = result.rows_of(trial), result.settings.compare_by
    leading, baseline = leading_rows(rows, metric=metric), result.baseline_of(trial)
    yield "comparison", partial(comparisons.comparison_figure, rows, baseline, metric=metric)
    if is_grid(rows):
        yield "grid", partial(grid_figure, rows, metric=metric)
    if trial.classes:
        yield "roc", partial(curves.roc_figure, leading)
        yield "precision-recall", partial(curves.precision_recall_figure, leading)
        yield "calibration", partial(agreement.calibration_figure, leading)
        yield "confusion", partial(comparisons.confusion_figure, leading[0])
    else:
        yield "predicted", partial(agreement.predicted_figure, leading[0])
        yield "residuals", partial(agreement.residuals_figure, leading[0])
    by_size = leading_rows([row for row in rows if row.pool_sweep], metric=metric)
    by_width = leading_rows([row for row in rows if row.sigma_sweep], metric=metric)
    yield "pool size", partial(curves.pool_size_figure, by_size, metric=metric)
    yield "maximum and average", partial(comparisons.max_average_figure, rows)
    yield "sigma", partial(curves.sigma_figure, by_width, metric=metric)
