"""The one figure of a report's first page, where no other plot gives the answer at a glance."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import MethodResult
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import plain
from mildm_core.reporting.figures.themes import LIGHT, Theme

if TYPE_CHECKING:
    from mildm_core.model.answers import Predictions
    from mildm_core.model.trained import Model


def best_figure(
    rows: Sequence[MethodResult],
    baselines: Sequence[MethodResult],
    theme: Theme = LIGHT,
    metric: str = "balanced_accuracy",
) -> Figure:
    """One method's mean and 95% interval on each data set, beside that set's baseline.

    Parameters
    ----------
    rows, baselines : sequence of MethodResult
        One of each for each data set, in the same order.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    metric : str, default "balanced_accuracy"
        The key of a metric.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    figure, (axes,) = canvas.new_figure(theme, height=1.2 + 0.25 * len(rows))
    places = np.arange(len(rows))
    means, guesses = ([row.metric(metric).mean for row in each] for each in (rows, baselines))
    low, high = np.array([row.interval(metric) for row in rows]).T
    axes.hlines(places, low, high, color=theme.text, linewidth=1.5)
    (best,) = axes.plot(means, places, "o", color=theme.text, label="Best method")
    (guess,) = axes.plot(guesses, places, "x", color=theme.muted, label="Guessing")
    canvas.name_rows(figure, axes, [row.trial.name for row in rows])
    canvas.describe(axes, theme, "The best method on each data set", METRICS[metric].name)
    figure.keys = [(best, "Best method"), (guess, "Guessing")]
    names = [row.trial.name for row in rows]
    figure.record({"Data set": names, "Best": means, "Low": low, "High": high, "Guessing": guesses})
    return figure


def predictions_figure(
    model: Model, predictions: Predictions, name: str, theme: Theme = LIGHT
) -> Figure:
    """How a model's probabilities, or else its scores or numbers, are spread over some bags.

    Parameters
    ----------
    model : Model
        The model that gave the answers.
    predictions : Predictions
        From `Model.predict`.
    name : str
        The data's name, for the title.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    column = next(c for c in ("probability", "score", "predicted") if c in predictions.header)
    values = np.asarray(predictions[column], dtype=float)
    figure, (axes,) = canvas.new_figure(theme, height=3)
    span = (0, 1) if column == "probability" else None
    counts, edges, _ = axes.hist(
        values[np.isfinite(values)], bins=20, range=span, color=theme.muted, rwidth=0.9
    )
    figure.record({"From": edges[:-1], "To": edges[1:], "Count": counts})
    axes.locator_params(axis="y", integer=True)
    if len(model.classes) == 2:
        x = f"{column.capitalize()} of class {model.classes[1]}"
    elif model.classes:
        x = f"{column.capitalize()} of the predicted class"
    else:
        x = f"Predicted {model.reading.label_column or 'label'}"
    y = plain(model.words.say("Bags"))
    canvas.describe(axes, theme, plain(f"Predictions for {name}", 60), plain(x, 60), y)
    return figure
