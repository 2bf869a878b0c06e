"""Charts that set methods, or classes, side by side."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mildm_core.catalog.metrics import METRICS, USUAL_METRIC
from mildm_core.evaluation.results import MethodResult, Sweep
from mildm_core.evaluation.significance import Ranking
from mildm_core.evaluation.verdicts import p_text
from mildm_core.reporting.cells import cell_text, is_in_label_units, measured
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import lettering, plain
from mildm_core.reporting.figures.curves import why_no_sweep, why_unmeasured
from mildm_core.reporting.figures.grid import leading_rows
from mildm_core.reporting.figures.themes import LIGHT, Theme
from mildm_core.reporting.tables import spread_words

_MOST_COUNTED_CLASSES = 12
_MOST_NAMED_CLASSES = 15


def _height(lines: int) -> float:
    return float(np.clip(1.3 + 0.24 * lines, 2, 8.5))


def _dot(lines: int) -> float:
    return min(6, 170 / lines)


def _fit_metric(axes: Axes, metric: str, values: np.ndarray) -> None:
    """Leave enough room around the values that noise does not look like a finding."""
    low, high = canvas.padded(values)
    room = 0.08 * high if is_in_label_units(metric) else 0.03
    axes.set_xlim(low - room, high + room)
    canvas.tick_in_full(axes.xaxis)


def comparison_figure(
    rows: Sequence[MethodResult],
    baseline: MethodResult,
    theme: Theme = LIGHT,
    metric: str | None = None,
) -> Figure:
    """Each method's mean and 95% interval on one data set, best first, against the baseline.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    baseline : MethodResult
        The majority class or the training mean, from `result.baseline_of(trial)`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    metric : str, optional
        The key of a metric, such as "auc". By default balanced accuracy, or RMSE for numbers.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    trial = baseline.trial
    metric = metric or USUAL_METRIC[trial.target_kind]
    if not rows:
        return canvas.message(theme, canvas.NO_ROWS)
    rows = [row for row in rows if not np.isnan(row.metric(metric).mean)]
    if not rows:
        return canvas.message(theme, why_unmeasured(trial, metric))
    guess = baseline.metric(metric).mean
    figure, (axes,) = canvas.new_figure(theme, height=_height(len(rows) + 1))
    ranked = leading_rows(rows, len(rows), metric)
    means = np.array([row.metric(metric).mean for row in ranked])
    low, high = np.array([row.interval(metric) for row in ranked]).T
    styles = [theme.point(canvas.place_of(row, rows.index(row))) for row in ranked]
    axes.hlines(range(len(rows)), low, high, [style["color"] for style in styles], linewidth=1.5)
    for position, (row, mean) in enumerate(zip(ranked, means, strict=True)):
        axes.plot(mean, position, ls="", ms=_dot(len(rows)), label=row.name, **styles[position])
    for row in *ranked, baseline:
        ends = dict(zip(("95% low", "95% high"), row.interval(metric), strict=True))
        figure.record({"Method": row.name, METRICS[metric].name: row.metric(metric).mean, **ends})
    canvas.name_rows(figure, axes, [row.name for row in ranked])
    _fit_metric(axes, metric, np.concatenate([low, means, high, [guess]]))
    way = "higher" if METRICS[metric].higher_is_better else "lower"
    words = f"{plain(trial.words.say(spread_words(trial)))}, with its 95% interval; {way} is better"
    canvas.describe(axes, theme, canvas.on_data(METRICS[metric].name, baseline), x=words)
    if not np.isnan(guess):
        line = canvas.guide(axes, theme, (guess, -1), (guess, len(rows)))
        name = f"{baseline.name} ({cell_text(measured(metric, guess))})"
        figure.keys = [(line, name)]
    return figure


def _extreme_name(metrics: Sequence[str]) -> str:
    """What the best value of a sweep is called, in a plot of these metrics."""
    higher_is_better = [METRICS[metric].higher_is_better for metric in metrics]
    if all(higher_is_better):
        return "Maximum"
    return "Best" if any(higher_is_better) else "Minimum"


def _is_complete(sweep: Sweep, metric: str) -> bool:
    return bool(np.isfinite(sweep.mean(metric)).all())


def _average_and_best(sweep: Sweep, metric: str) -> tuple[float, float]:
    means = sweep.mean(metric)
    return means.mean(), means.max() if METRICS[metric].higher_is_better else means.min()


def max_average_figure(
    rows: Sequence[MethodResult], theme: Theme = LIGHT, metrics: Sequence[str] = ()
) -> Figure:
    """The best value and the average over pool sizes on one data set, as in the paper's Fig. 18.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    metrics : sequence of str
        The keys of the metrics, each of which gets a panel. By default F-measure and AUC, or for
        numbers RMSE and R².

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if not metrics:
        metrics = ("f1", "auc") if all(row.trial.classes for row in rows) else ("rmse", "r2")
    swept = {row.name: row.pool_sweep for row in rows if row.pool_sweep}
    known = [
        metric for metric in metrics if any(_is_complete(sweep, metric) for sweep in swept.values())
    ]
    if not known:
        return canvas.message(theme, why_no_sweep(rows, "pool", metrics[0]))
    figure, panels = canvas.new_figure(
        theme, panels=len(known), columns=len(known), height=_height(len(swept) + 1)
    )
    dot = {"linestyle": "", "marker": "o", "markersize": _dot(len(swept))}
    diamond = dot | {"color": theme.text, "marker": "D", "mfc": "none"}
    styles: dict[str, dict[str, Any]] = {
        "Average over pool sizes": dot | {"color": theme.muted},
        f"{_extreme_name(known)} (optimistic)": diamond,
    }
    for axes, metric in zip(panels, known, strict=True):
        ends = np.array([_average_and_best(sweep, metric) for sweep in swept.values()])
        axes.hlines(range(len(swept)), ends[:, 0], ends[:, 1], theme.muted, linewidth=1, zorder=1.5)
        for position, name in enumerate(swept):
            for value, (kind, style) in zip(ends[position], styles.items(), strict=True):
                axes.plot(value, position, label=f"{name}: {kind.lower()}", **style)
        named = {"Method": list(swept), "Metric": METRICS[metric].name}
        figure.record(named | dict(zip(styles, ends.T, strict=True)))
        canvas.name_rows(figure, axes, list(swept))
        axes.tick_params(labelleft=axes is panels[0])
        _fit_metric(axes, metric, ends)
        axes.locator_params(axis="x", nbins=2)
        canvas.name_panel(axes, theme, METRICS[metric].name)
    figure.title = canvas.on_data(f"{_extreme_name(known)} and average over pool sizes", rows[0])
    figure.keys = [(Line2D([], [], **style), kind) for kind, style in styles.items()]
    return figure


def ranks_figure(ranking: Ranking, theme: Theme = LIGHT) -> Figure:
    """Each method's mean rank over the data sets, best first.

    Parameters
    ----------
    ranking : Ranking
        What `rank_methods` returned.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    ranks = ranking.mean_ranks
    figure, (axes,) = canvas.new_figure(theme, height=_height(len(ranks)))
    figure.record({"Method": list(ranks), "Mean rank": list(ranks.values())})
    colour = theme.muted  # the other colours stand for methods
    axes.hlines(range(len(ranks)), 1, list(ranks.values()), colour, linewidth=1, alpha=0.5)
    for position, (name, rank) in enumerate(ranks.items()):
        axes.plot(rank, position, "o", color=colour, ms=_dot(len(ranks)), label=name)
    canvas.name_rows(figure, axes, list(ranks))
    axes.set_xticks(range(1, len(ranks) + 1, ceil(len(ranks) / 8)))
    axes.set_xlim(1 - 0.02 * len(ranks), 1.02 * len(ranks))
    title = f"Mean rank over {ranking.datasets} data sets ({p_text(ranking.p)})"
    canvas.describe(
        axes, theme, title=title, x=f"Rank by {METRICS[ranking.metric].words}; 1 is the best"
    )
    return figure


def confusion_figure(row: MethodResult, theme: Theme = LIGHT) -> Figure:
    """Counts over all repetitions, shaded by their share of the actual class.

    Parameters
    ----------
    row : MethodResult
        One of `result.rows`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if not row.trial.classes:
        return canvas.message(theme, canvas.NEEDS_CLASSES)
    counts, classes = row.confusion(), row.trial.classes
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    figure, (axes,) = canvas.new_figure(theme)
    shades = LinearSegmentedColormap.from_list("", [theme.background, theme.colours[0]])
    edges = np.arange(len(classes) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1)
    axes.invert_yaxis()
    axes.grid(False)
    named = range(0, len(classes), ceil(len(classes) / _MOST_NAMED_CLASSES))
    for axis in axes.xaxis, axes.yaxis:
        figure.name_ticks(axis, named, [classes[code] for code in named])
    for actual, line in zip(classes, counts, strict=True):
        figure.record({"Actual class": actual, "Predicted class": classes, "Count": line})
    if len(classes) <= _MOST_COUNTED_CLASSES:
        for (across, up), count in np.ndenumerate(counts.T):
            share, roomy = float(shares[up, across]), len(classes) < 5
            style = lettering(theme, 9 if roomy else 7)
            style["color"] = theme.shaded(share)[1]
            text = f"{count:,}\n{share:.0%}" if roomy else f"{count:,}"
            axes.text(across, up, text, ha="center", va="center", **style)
    title = canvas.on_data(f"Confusion matrix of {plain(row.name)}", row)
    canvas.describe(axes, theme, title=title, x="Predicted class", y="Actual class")
    return figure
