"""Many methods at a glance: the best few, and a heat map of methods × classifiers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox

from mildm_core.catalog.metrics import METRICS, USUAL_METRIC
from mildm_core.evaluation.results import MethodResult
from mildm_core.reporting.cells import cell_text, is_in_label_units, measured
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import Cell, lettering
from mildm_core.reporting.figures.curves import why_unmeasured
from mildm_core.reporting.figures.themes import LIGHT, Theme

MOST_CURVES = 5
_LEAST_SPAN = 0.1


def leading_rows(
    rows: Sequence[MethodResult], most: int = MOST_CURVES, metric: str | None = None
) -> list[MethodResult]:
    """The best rows, best first: as many as one plot can show clearly.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    most : int, default 5
        How many to keep.
    metric : str, optional
        The key of a metric, such as "auc". By default balanced accuracy, or RMSE for numbers.

    Returns
    -------
    list of MethodResult
        Equal rows keep their order, and those without the metric come last.
    """

    def shortfall(row: MethodResult) -> float:
        key = metric or USUAL_METRIC[row.trial.target_kind]
        # Rounded, so that means which differ only by rounding are tied.
        mean = float(f"{row.metric(key).mean:.12g}")
        return np.inf if np.isnan(mean) else -METRICS[key].direction * mean

    return sorted(rows, key=shortfall)[:most]


def is_grid(rows: Sequence[MethodResult]) -> bool:
    """Whether several methods were each tried with several classifiers.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.

    Returns
    -------
    bool
        True if `grid_figure` suits them.
    """
    paired = [row for row in rows if row.classifier]
    return len({row.method for row in paired}) > 1 and len({row.classifier for row in paired}) > 1


def grid_figure(
    rows: Sequence[MethodResult], theme: Theme = LIGHT, metric: str | None = None
) -> Figure:
    """A heat map of methods × classifiers on one data set, with the best cell outlined.

    A method that takes no classifier has one cell across its whole line.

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
    if not rows:
        return canvas.message(theme, canvas.NO_ROWS)
    trial = rows[0].trial
    metric = metric or USUAL_METRIC[trial.target_kind]
    means = np.array([row.metric(metric).mean for row in rows])
    if np.isnan(means).all():
        return canvas.message(theme, why_unmeasured(trial, metric))
    methods = list(dict.fromkeys(row.method for row in rows))
    classifiers = list(dict.fromkeys(row.classifier for row in rows if row.classifier))
    across = max(len(classifiers), 1)
    (best,) = leading_rows(rows, 1, metric)
    gaps = np.abs(means - best.metric(metric).mean)
    # A closer view would make noise look like a finding.
    least = _LEAST_SPAN * (np.nanmax(means) if is_in_label_units(metric) else 1)
    strengths = np.nan_to_num(1 - gaps / (max(np.nanmax(gaps), least) or 1))
    figure, (axes,) = canvas.new_figure(theme, height=min(1.3 + 0.36 * len(methods), 8.5))
    for row, mean, strength in zip(rows, means, strengths, strict=True):
        left, width = (classifiers.index(row.classifier), 1) if row.classifier else (0, across)
        corner = left - 0.5, methods.index(row.method) - 0.5
        shade, ink = theme.shaded(0.08 + 0.92 * strength)
        axes.fill_between(
            [corner[0], corner[0] + width],
            corner[1],
            corner[1] + 1,
            facecolor=shade,
            edgecolor=theme.background,
        )
        style: dict[str, Any] = lettering(theme, 8 if across < 6 else 7) | {
            "color": ink,
            "ha": "center",
            "va": "center_baseline",
        }
        if row is best:
            style["fontweight"] = "bold"
            axes.add_artist(
                Rectangle(
                    corner, width, 1, fill=False, ec=theme.text, lw=1.5, clip_on=False, zorder=2
                )
            )
        box = Bbox.from_bounds(*corner, width, 1)
        x, y = box.get_points().mean(axis=0)
        figure.cells[row.name] = Cell(
            axes.text(x, y, cell_text(measured(metric, mean)), **style), box
        )
        figure.record(
            {"Method": row.method, "Classifier": row.classifier, METRICS[metric].name: mean}
        )
    canvas.name_rows(figure, axes, methods)
    axes.set_xticks([])
    if classifiers:
        figure.name_ticks(axes.xaxis, range(across), classifiers)
    axes.set(xlim=(-0.5, across - 0.5), ylim=(len(methods) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    way = "Higher" if METRICS[metric].higher_is_better else "Lower"
    title = canvas.on_data(METRICS[metric].name, best)
    canvas.describe(axes, theme, title, x=f"{way} is better; the best is outlined")
    return figure
