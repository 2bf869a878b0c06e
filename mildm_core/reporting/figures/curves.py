"""Overlaid curves. The rows of one plot come from one data set."""

from collections.abc import Callable, Sequence
from math import ceil, sqrt
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from mildm_core.catalog.metrics import METRICS, USUAL_METRIC
from mildm_core.evaluation.curves import Curve
from mildm_core.evaluation.results import DatasetTrial, MethodResult
from mildm_core.reporting.cells import is_in_label_units
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import lettering, plain
from mildm_core.reporting.figures.themes import LIGHT, Theme
from mildm_core.reporting.tables import SweepKind, best_point, sweep_of

_MOST_PANELS = 12

_LEAST_SPAN = 0.1
_MOST_BANDS, _BAND_ALPHA = 3, 0.14
"""More bands would hide one another, so of more curves only the best has one."""


def roc_figure(
    rows: Sequence[MethodResult], theme: Theme = LIGHT, classes: Sequence[str] = ()
) -> Figure:
    """ROC curves of `classes`: by default the positive class or, with more than two, each class.

    Each has a 95% band or, of more than three, the one with the largest AUC has.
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
        title, area, x, y = (
            "ROC curves",
            "AUC",
            "False positive rate",
            "True positive rate (sensitivity)",
        )
    else:
        title, area, x, y = "Precision-recall curves", "AP", "Recall (sensitivity)", "Precision"
    classes = classes or trial.curve_classes
    by_class = len(rows) == 1 and len(classes) > 1
    panels = [classes] if by_class else [[name] for name in classes[:_MOST_PANELS]]
    columns = ceil(sqrt(len(panels)))
    figure, all_axes = canvas.new_figure(theme, panels=len(panels), columns=columns)
    entries: dict[int, tuple[Artist, str]] = {}
    chance = band = None
    for axes, names in zip(all_axes, panels, strict=True):
        series = [(row, name, curve_of(row, name)) for row in rows for name in names]
        banded = _banded([curve.area for *_, curve in series]) if is_roc else []
        for position, (row, name, curve) in enumerate(series):
            if not len(curve.x):
                continue
            label = name if by_class else row.name
            place = position if by_class else canvas.place_of(row, position)
            # Markers are staggered, so that curves which coincide can still be told apart.
            style = theme.line(place, markevery=(place * 0.037 % 0.2, 0.2))
            style["markersize"] /= sqrt(columns)
            if by_class:  # without markers, so that a class is not taken for a method
                style |= {"marker": "", "linestyle": theme.dashes(position)}
            (line,) = axes.plot(curve.x, curve.y, label=label, **style)
            score = f" ({area} {curve.area:.3f})" if len(panels) == 1 else ""
            entries[position] = line, plain(label) + score
            numbers = {"Method": row.name, "Class": name, x: curve.x.round(8), y: curve.y.round(8)}
            if is_roc:
                low, high = row.roc_band(name)
                numbers |= {"95% low": low, "95% high": high}
                if position in banded:
                    _band(axes, curve.x, low, high, style["color"])
                    band = _band_key(theme, len(series), style["color"])
            figure.record(numbers)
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
            canvas.name_panel(axes, theme, plain(names[0]))
    title = canvas.on_data(f"{title} of {plain(rows[0].name)}" if by_class else title, rows[0])
    if len(panels) == 1:
        of_class = "" if by_class else f", for class {plain(classes[0])}"
        canvas.describe(all_axes[0], theme, title + of_class, x=x, y=y)
    else:
        which = "each class" if len(panels) == len(trial.classes) else f"{len(panels)} classes"
        figure.title = f"{title}: {which} against the rest"
        # A label for the whole figure would lie where a legend below it does.
        middle = all_axes[
            min((len(panels) - 1) // columns * columns + (columns - 1) // 2, len(panels) - 1)
        ]
        middle.set_xlabel(x, **lettering(theme, 8.5))
        figure.supylabel(y, **lettering(theme, 8.5))
    figure.keys = [*entries.values(), *([band] if band else [])]
    if chance:
        figure.keys.append((chance, "Chance"))
    return figure


def _banded(merits: Sequence[float]) -> Sequence[int]:
    """The positions of the curves that get a band."""
    if len(merits) <= _MOST_BANDS:
        return range(len(merits))
    return [int(np.nan_to_num(merits, nan=-np.inf).argmax())]


def _band(axes: Axes, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None:
    axes.fill_between(x, low, high, color=colour, alpha=_BAND_ALPHA, linewidth=0, zorder=1)


def _band_key(theme: Theme, curves: int, colour: str) -> tuple[Artist, str]:
    sample = Patch(color=theme.muted if 1 < curves <= _MOST_BANDS else colour, alpha=0.25, lw=0)
    return sample, "95% band" + (" of the best" if curves > _MOST_BANDS else "")


def pool_size_figure(
    rows: Sequence[MethodResult], theme: Theme = LIGHT, metric: str | None = None
) -> Figure:
    """A metric at each pool size, with its 95% band and the size that was run.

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
    swept = [
        (row, sweep, canvas.place_of(row, position))
        for position, row in enumerate(rows)
        if (sweep := sweep_of(row, kind)) and not np.isnan(sweep.mean(metric)).all()
    ]
    if not swept:
        return canvas.message(theme, why_no_sweep(rows, kind, metric))
    figure, (axes,) = canvas.new_figure(theme)
    direction = METRICS[metric].direction
    banded = _banded([direction * row.metric(metric).mean for row, *_ in swept])
    reach = 1.5 * max(sweep.values[-1] for _, sweep, _ in swept)
    guides: dict[str, tuple[Artist, str]] = {}
    for position, (row, sweep, place) in enumerate(swept):
        values, means, gap = sweep.values, sweep.mean(metric), ceil(len(sweep.values) / 10)
        style = theme.line(place, markevery=(place % gap, gap))
        colour = style["color"]
        (line,) = axes.plot(values, means, label=row.name, **style)
        ran = "" if sweep.as_run is None else f" (run at {sweep.as_run:,})"
        figure.keys.append((line, plain(row.name) + ran))
        at = best_point(sweep, metric)
        axes.scatter(values[at], means[at], 110, fc="none", ec=colour, linewidths=1.4, zorder=3)
        low, high = sweep.band(metric)
        if position in banded and np.isfinite(low).any():
            _band(axes, values, low, high, colour)
            guides["band"] = _band_key(theme, len(swept), colour)
        # A size far beyond the sweep would squeeze the curves, so only the legend gives it.
        if sweep.as_run is not None and sweep.as_run <= reach:
            dots: dict[str, Any] = {"linestyle": ":", "linewidth": 1.2}
            upright = LineCollection([[(sweep.as_run, 0), (sweep.as_run, 1)]], color=colour, **dots)
            upright.set_transform(axes.get_xaxis_transform())
            axes.add_collection(upright, autolim=False)
            axes.scatter(
                sweep.as_run,
                row.metric(metric).mean,
                60,
                ec=theme.text,
                zorder=4,
                **theme.point(place),
            )
            guides["run"] = (
                Line2D([], [], color=theme.muted, marker="o", mec=theme.text, **dots),
                "Size that was run",
            )
        numbers = {
            "Pool size" if kind == "pool" else "Relative σ²": values,
            METRICS[metric].name: means,
        }
        numbers |= {"95% low": low, "95% high": high}
        figure.record(
            {"Method": row.name, **numbers, **({"Size that was run": sweep.as_run} if ran else {})}
        )
    ring = Line2D([], [], ls="", marker="o", ms=8, mfc="none", color=theme.muted)
    figure.keys += [*guides.values(), (ring, "Best point (optimistic)")]
    _sweep_axis(axes, theme, swept[0][0], metric, kind)
    return figure


def _sweep_axis(axes: Axes, theme: Theme, row: MethodResult, key: str, kind: SweepKind) -> None:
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
        title = canvas.on_data(f"{metric} by pool size", row)
        canvas.describe(
            axes, theme, title, plain(row.trial.words.say("Instances in the pool")), metric
        )
        return
    axes.set_xscale("log")
    axes.minorticks_off()
    # The usual labels are formulas, whose parser is not safe to share between threads.
    axes.xaxis.set_major_formatter("{x:g}")
    x = f"σ² ÷ the total variance of the {plain(row.trial.words.instances)}"
    canvas.describe(axes, theme, canvas.on_data(f"{metric} by σ²", row), x, metric)


def why_unmeasured(trial: DatasetTrial, metric: str) -> str:
    if trial.classes and metric in trial.metrics and not METRICS[metric].needs_probabilities:
        return canvas.NO_CLASS
    return canvas.NO_METRIC


def why_no_sweep(rows: Sequence[MethodResult], kind: SweepKind, metric: str) -> str:
    if any(sweep_of(row, kind) for row in rows):
        return why_unmeasured(rows[0].trial, metric)
    return f"This run has no sweep of {'pool size' if kind == 'pool' else 'σ²'}."
