"""A report's plots of one data set, with their captions."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mildm_core import reporting
from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.evaluation.significance import Comparison
from mildm_core.reporting.document import Plot, plot_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_CURVES = 5
_CLASSES_IN_A_PLOT = 12
_MOST_CALIBRATED_CLASSES = 3


def leading(rows: Sequence[MethodResult], comparison: Comparison) -> tuple[list[MethodResult], str]:
    """As many rows as one plot shows clearly, and a sentence if that leaves some out."""
    best = [row for row in comparison.ranked if row in rows][:_MOST_CURVES]
    left_out = f" Only the best {len(best)} of {len(rows)} methods are drawn."
    return best, left_out if len(best) < len(rows) else ""


def has_curves(trial: DatasetTrial) -> bool:
    return bool(trial.classes) and len(set(trial.actual.tolist())) > 1


def comparison_plot(result: Result, comparison: Comparison) -> Plot:
    metric, trial = comparison.metric, comparison.trial

    def draw() -> Figure:
        figures, rows = reporting.figures, result.rows_of(trial)
        if figures.is_grid(rows):
            return figures.grid_figure(rows, metric=metric)
        return figures.comparison_figure(rows, result.baseline_of(trial), metric=metric)

    better = "Higher" if METRICS[metric].higher_is_better else "Lower"
    return Plot(f"Each method's {METRICS[metric].words}. {better} is better.", draw)


def roc_plots(comparison: Comparison) -> Iterator[Plot]:
    caption = "ROC curves{}. Nearer the top left corner is better."
    return _curves(comparison, "roc_figure", caption)


def precision_recall_plots(comparison: Comparison) -> Iterator[Plot]:
    caption = (
        "Precision-recall curves{}. Nearer the top right corner is better. The area under one is "
        "its average precision (AP)."
    )
    return _curves(comparison, "precision_recall_figure", caption)


def _curves(comparison: Comparison, function: str, caption: str) -> Iterator[Plot]:
    trial = comparison.trial
    if not has_curves(trial):
        return
    shown, left_out = leading(comparison.ranked, comparison)
    caption = caption.format(", averaged over the repetitions" if trial.repeat.any() else "")
    for start in range(0, len(trial.curve_classes), _CLASSES_IN_A_PLOT):
        classes = trial.curve_classes[start : start + _CLASSES_IN_A_PLOT]
        plot = plot_of(caption + left_out, function, shown, classes=classes)
        yield plot.low() if len(classes) == 1 else plot


def calibration_plots(comparison: Comparison) -> Iterator[Plot]:
    calibrated = [row for row in comparison.ranked if row.probabilities is not None]
    shown, left_out = leading(calibrated, comparison)
    caption = comparison.trial.words.say(
        "Bags with like probabilities are put together, and larger markers hold more of them. "
        "Near the diagonal, probabilities can be taken at their word. Few bags make this rough."
    )
    for name in comparison.trial.curve_classes[:_MOST_CALIBRATED_CLASSES] if shown else ():
        yield plot_of(caption + left_out, "calibration_figure", shown, class_name=name).low()


def confusion_plot(row: MethodResult) -> Plot:
    caption = row.trial.words.say(
        "Each row is a true class, and each column an answer. Bags on the diagonal were labelled "
        "correctly. A bag is counted each time that it was tested."
    )
    return plot_of(caption, "confusion_figure", row)


def predicted_plot(row: MethodResult) -> Plot:
    mean = ", at its mean prediction" if row.trial.repeat.any() else ""
    caption = f"Each dot is a test bag{mean}. Nearer the diagonal is better."
    return plot_of(row.trial.words.say(caption), "predicted_figure", row).low()


def residuals_plot(row: MethodResult) -> Plot:
    caption = "Errors should lie evenly around zero. A curve or a funnel shows where they do not."
    return plot_of(caption, "residuals_figure", row).low()
