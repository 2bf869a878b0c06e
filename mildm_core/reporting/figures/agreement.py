"""How predictions agree with what was so: probabilities with outcomes, numbers with numbers."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mildm_core.evaluation.results import MethodResult
from mildm_core.numerics import Floats
from mildm_core.reporting.cells import cell_text, estimate
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import plain
from mildm_core.reporting.figures.themes import LIGHT, Theme

_BAGS_IN_A_BIN, _FEWEST_BINS, _MOST_BINS = 15, 3, 10
_MOST_VECTOR_POINTS = 20_000


def calibration_figure(
    rows: Sequence[MethodResult], class_name: str | None = None, theme: Theme = LIGHT
) -> Figure:
    """How often bags were in a class, against the probability that they were given.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`. Those without probabilities are left out.
    class_name : str, optional
        By default the positive class or, with more than two, the last.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if not rows:
        return canvas.message(theme, canvas.NO_ROWS)
    trial = rows[0].trial
    if not trial.classes:
        return canvas.message(theme, canvas.NEEDS_CLASSES)
    # A bin with a bag or two shows only luck.
    bins = int(np.clip(len(np.unique(trial.bag)) // _BAGS_IN_A_BIN, _FEWEST_BINS, _MOST_BINS))
    figure, (axes,) = canvas.new_figure(theme)
    for position, row in enumerate(rows):
        curve = row.calibration(class_name, bins)
        if not len(curve.counts):
            continue
        place = canvas.place_of(row, position)
        (line,) = axes.plot(curve.predicted, curve.observed, label=row.name, **theme.line(place))
        areas = 240 * curve.counts / curve.counts.sum()
        axes.scatter(curve.predicted, curve.observed, areas, alpha=0.5, **theme.point(place))
        figure.keys.append((line, f"{plain(row.name)} (Brier {row.metric('brier').mean:.3f})"))
        shares = {"Probability given": curve.predicted, "Share in the class": curve.observed}
        figure.record({"Method": row.name, **shares, "Count": curve.counts})
    if not figure.keys:
        return canvas.message(theme, "This run measured no probabilities.")
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    title = canvas.on_data("Calibration", rows[0])
    y = f"Share of {plain(trial.words.bags)} in class {plain(class_name or trial.classes[-1])}"
    canvas.describe(axes, theme, title, x="Probability given", y=y)
    figure.keys.append((canvas.guide(axes, theme, (0, 0), (1, 1)), "Ideal"))
    return figure


def predicted_figure(row: MethodResult, theme: Theme = LIGHT) -> Figure:
    """Each test bag's predicted number, averaged over its tests, against its actual one.

    Parameters
    ----------
    row : MethodResult
        One of `result.rows`, for labels that are numbers.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if row.trial.classes:
        return canvas.message(theme, canvas.NEEDS_NUMBERS)
    names, actual, predicted = _by_bag(row)
    figure, (axes,) = canvas.new_figure(theme)
    _dots(axes, theme, row, actual, predicted)
    low, high = canvas.padded(np.append(actual, predicted))
    axes.set(xlim=(low, high), ylim=(low, high))
    title = canvas.on_data(f"Predictions of {plain(row.name)}", row)
    canvas.describe(axes, theme, title, x="Actual", y="Predicted")
    exact = canvas.guide(axes, theme, (low, low), (high, high))
    error = f"{plain(row.trial.words.say('A bag'))}; RMSE {cell_text(estimate(row, 'rmse'))}"
    figure.keys = [(axes.lines[0], error), (exact, "Exact")]
    figure.record({"Name": names, "Actual": actual, "Predicted": predicted})
    return figure


def residuals_figure(row: MethodResult, theme: Theme = LIGHT) -> Figure:
    """Each test bag's actual number less its mean prediction, against that prediction.

    Parameters
    ----------
    row : MethodResult
        One of `result.rows`, for labels that are numbers.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if row.trial.classes:
        return canvas.message(theme, canvas.NEEDS_NUMBERS)
    names, actual, predicted = _by_bag(row)
    residuals = actual - predicted
    figure, (axes,) = canvas.new_figure(theme)
    _dots(axes, theme, row, predicted, residuals)
    low, high = canvas.padded(predicted)
    axes.set(xlim=(low, high), ylim=canvas.padded(np.append(residuals, -residuals)))
    canvas.guide(axes, theme, (low, 0), (high, 0))
    title = canvas.on_data(f"Residuals of {plain(row.name)}", row)
    canvas.describe(axes, theme, title, x="Predicted", y="Actual minus predicted")
    figure.record({"Name": names, "Predicted": predicted, "Actual minus predicted": residuals})
    return figure


def _by_bag(row: MethodResult) -> tuple[list[str], Floats, Floats]:
    """Each tested bag's name, its actual number and its mean prediction."""
    tested, first, bags = np.unique(row.trial.bag, return_index=True, return_inverse=True)
    names = [row.trial.ids[bag] for bag in tested]
    return names, row.trial.actual[first], np.bincount(bags, row.predicted) / np.bincount(bags)


def _dots(axes: Axes, theme: Theme, row: MethodResult, x: Floats, y: Floats) -> None:
    axes.plot(
        x,
        y,
        linestyle="",
        markersize=float(np.clip(60 / sqrt(len(x)), 2, 5)),
        markeredgewidth=0,
        alpha=0.7,
        label=row.name,
        rasterized=len(x) > _MOST_VECTOR_POINTS,
        **theme.point(canvas.place_of(row)),
    )
    canvas.tick_in_full(axes.xaxis, axes.yaxis)
