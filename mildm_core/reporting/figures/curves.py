"""Overlaid curves. The rows of one plot come from one data set, and are styled by position."""

from collections.abc import Callable, Sequence
from math import ceil, sqrt

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mildm_core.catalog.metrics import METRICS, USUAL_METRIC
from mildm_core.evaluation.curves import Curve
from mildm_core.evaluation.results import DatasetTrial, MethodResult
from mildm_core.reporting.cells import is_in_label_units
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.canvas import plain
from mildm_core.reporting.figures.themes import LIGHT, Theme
from mildm_core.reporting.tables import SweepKind, best_point, sweep_of

_MOST_PANELS = 12

_LEAST_SPAN = 0.1


def roc_figure(
    rows: Sequence[MethodResult], theme: Theme = LIGHT, classes: Sequence[str] = ()
) -> Figure:
    """ROC curves of `classes`: by default the positive class or, with more than two, each class.

    One method's classes share a plot. Several methods get a panel for each class.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    classes : sequence of str, optional
        The names of classes, in the order to draw them.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    return _class_curves(rows, theme, classes, MethodResult.roc)


def precision_recall_figure(
    rows: Sequence[MethodResult], theme: Theme = LIGHT, classes: Sequence[str] = ()
) -> Figure:
    """Precision-recall curves, laid out like `roc_figure`.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    classes : sequence of str, optional
        The names of classes, in the order to draw them.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    return _class_curves(rows, theme, classes, MethodResult.precision_recall)


def _class_curves(
    rows: Sequence[MethodResult],
    theme: Theme,
    classes: Sequence[str],
    curve_of: Callable[[MethodResult, str], Curve],
) -> Figure:
    if not rows:
        return canvas.message(theme, canvas.NO_ROWS)
    trial = rows[0].trial
    if not trial.classes:
        return canvas.message(theme, canvas.NEEDS_CLASSES)
    is_roc = curve_of is MethodResult.roc
    if is_roc:
        title, area, x, y = "ROC", "AUC", "False positive rate", "True positive rate (sensitivity)"
    else:
        title, area, x, y = "Precision-recall", "AP", "Recall (sensitivity)", "Precision"
    classes = classes or trial.curve_classes
    by_class = len(rows) == 1 and len(classes) > 1
    panels = [classes] if by_class else [[name] for name in classes[:_MOST_PANELS]]
    columns = ceil(sqrt(len(panels)))
    figure, all_axes = canvas.new_figure(theme, panels=len(panels), columns=columns)
    entries: dict[int, tuple[Artist, str]] = {}
    chance = None
    for axes, names in zip(all_axes, panels, strict=True):
        series = [(row, name) for row in rows for name in names]
        for position, (row, name) in enumerate(series):
            curve = curve_of(row, name)
            if not len(curve.x):
                continue
            label = name if by_class else row.name
            # Markers are staggered, so that curves which coincide can still be told apart.
            style = theme.line(position, markevery=(position * 0.037 % 0.2, 0.2))
            style["markersize"] *= 1 / sqrt(columns) if len(series) > 1 else 0
            (line,) = axes.plot(curve.x, curve.y, label=label, **style)
            score = f" ({area} {curve.area:.3f})" if len(panels) == 1 else ""
            entries[position] = line, plain(label, 22) + score
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        if not axes.lines:
            canvas.say(axes, theme, canvas.NO_CLASS if len(panels) == 1 else "No curve")
        elif is_roc:
            chance = canvas.guide(axes, theme, (0, 0), (1, 1))
        elif not by_class:
            share = trial.share_of(names[0])
            chance = canvas.guide(axes, theme, (0, share), (1, share))
        if len(panels) > 1:
            axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            axes.set_title(plain(names[0], 44 // columns), y=1, **canvas.lettering(theme, 8.5))
    if len(panels) == 1:
        subject = plain(rows[0].name) if by_class else f"class {plain(classes[0], 16)}"
        canvas.describe(all_axes[0], theme, title=f"{title}: {subject}", x=x, y=y)
    else:
        which = "each class" if len(panels) == len(trial.classes) else f"{len(panels)} classes"
        title = f"{title}: {which} against the rest"
        figure.suptitle(title, x=0.01, ha="left", **canvas.lettering(theme, 10))
        figure.supxlabel(x, x=0.35, **canvas.lettering(theme))
        figure.supylabel(y, **canvas.lettering(theme))
    named = list(entries.values())
    if chance:
        named.append((chance, "Chance"))
    canvas.legend(figure, theme, named, beside=len(panels) > 1)
    return figure


def pool_size_figure(
    rows: Sequence[MethodResult], theme: Theme = LIGHT, metric: str | None = None
) -> Figure:
    """A metric at each pool size, for the rows that were swept.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    metric : str, optional
        The key of a metric, such as "auc". By default balanced accuracy, or RMSE for numbers.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    return _sweeps(rows, theme, metric, "pool")


def sigma_figure(
    rows: Sequence[MethodResult], theme: Theme = LIGHT, metric: str | None = None
) -> Figure:
    """A metric at each σ², for the rows that were swept.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    metric : str, optional
        The key of a metric, such as "auc". By default balanced accuracy, or RMSE for numbers.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    return _sweeps(rows, theme, metric, "sigma")


def _sweeps(
    rows: Sequence[MethodResult], theme: Theme, metric: str | None, kind: SweepKind
) -> Figure:
    metric = metric or USUAL_METRIC[rows[0].trial.target_kind if rows else "classes"]
    figure, (axes,) = canvas.new_figure(theme)
    entries: list[tuple[Artist, str]] = []
    best = []
    for position, row in enumerate(rows):
        if (sweep := sweep_of(row, kind)) and not np.isnan(sweep.mean(metric)).all():
            gap = ceil(len(sweep.values) / 10)
            style = theme.line(position, markevery=(position % gap, gap))
            (line,) = axes.plot(sweep.values, sweep.mean(metric), label=row.name, **style)
            entries.append((line, plain(row.name)))
            at = best_point(sweep, metric)
            best.append((sweep.values[at], sweep.mean(metric)[at], style["color"]))
    if not entries:
        return canvas.message(theme, why_no_sweep(rows, kind, metric))
    xs, ys, colours = zip(*best, strict=True)
    axes.scatter(xs, ys, s=110, facecolors="none", edgecolors=colours, linewidths=1.4, zorder=3)
    ring = Line2D([], [], ls="", marker="o", ms=9, mfc="none", color=theme.muted)
    canvas.legend(figure, theme, [*entries, (ring, "Best point (optimistic)")])
    _sweep_axis(axes, theme, metric, kind)
    return figure


def _sweep_axis(axes: Axes, theme: Theme, key: str, kind: SweepKind) -> None:
    metric = METRICS[key].name
    low, high = axes.dataLim.intervaly
    # A closer view would make noise look like a finding.
    if is_in_label_units(key):
        span = 1.12 * (max(high - low, 2 * _LEAST_SPAN * high) or 1)
        top = (low + high + span) / 2
        canvas.tick_in_full(axes.yaxis)
    else:
        span = 1.12 * max(high - low, _LEAST_SPAN)
        top = min((low + high + span) / 2, max(1, high) + 0.05 * span)
    axes.set_ylim(top - span, top)
    if kind == "pool":
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        canvas.describe(
            axes, theme, title=f"{metric} by pool size", x="Instances in the pool", y=metric
        )
        return
    axes.set_xscale("log")
    axes.minorticks_off()
    # The usual labels are formulas, whose parser is not safe to share between threads.
    axes.xaxis.set_major_formatter("{x:g}")
    canvas.describe(
        axes, theme, title=f"{metric} by σ²", x="σ² ÷ the instances' total variance", y=metric
    )


def why_unmeasured(trial: DatasetTrial, metric: str) -> str:
    if trial.classes and metric in trial.metrics and not METRICS[metric].needs_probabilities:
        return canvas.NO_CLASS
    return canvas.NO_METRIC


def why_no_sweep(rows: Sequence[MethodResult], kind: SweepKind, metric: str) -> str:
    if any(sweep_of(row, kind) for row in rows):
        return why_unmeasured(rows[0].trial, metric)
    return f"This run has no sweep of {'pool size' if kind == 'pool' else 'σ²'}."
