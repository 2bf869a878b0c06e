"""Every metric, once. Tables, plots, the window and the command line list them from here."""

from dataclasses import dataclass
from typing import Any

from mildm_core.support.errors import SettingsError
from mildm_core.target import TargetKind


@dataclass(frozen=True)
class Metric:
    """A figure that says how good predictions are.

    Attributes
    ----------
    name : as a heading.
    words : as it stands inside a sentence.
    function : "module:function". It takes an `evaluation.metrics.Predicted`, and gives a value
        for each fold.
    suits : the kinds of target that it can measure.
    higher_is_better : False for an error.
    counts_bags : it is a share of bags that are right, so methods can be compared bag by bag.
    interval : "module:function". It takes an `evaluation.intervals.Sample` and the metric's mean,
        and gives a 95% interval. Without one, the jackknife is used.
    losses : "module:function". It gives each prediction's loss, by which methods are compared bag
        by bag. A metric of numbers needs one.
    needs_probabilities : it is measured only in the folds that were calibrated.
    """

    name: str
    words: str
    function: str
    suits: tuple[TargetKind, ...] = ("classes",)
    higher_is_better: bool = True
    counts_bags: bool = False
    interval: str = ""
    losses: str = ""
    needs_probabilities: bool = False

    @property
    def direction(self) -> int:
        """Multiplying by this makes higher values the better ones."""
        return 1 if self.higher_is_better else -1


def _ours(name: str, words: str, function: str, losses: str = "", **traits: Any) -> Metric:
    """A metric whose function and interval go by one name."""
    return Metric(
        name,
        words,
        f"mildm_core.evaluation.metrics:{function}",
        interval=f"mildm_core.evaluation.intervals:{function}",
        losses=losses and f"mildm_core.evaluation.metrics:{losses}",
        **traits,
    )


_NUMBERS = ("numbers",)

METRICS = {
    "f1": _ours("F-measure", "F-measure", "f_measure"),
    "auc": _ours("AUC", "AUC", "mean_auc"),
    "balanced_accuracy": _ours(
        "Balanced accuracy", "balanced accuracy", "balanced_accuracy", counts_bags=True
    ),
    "accuracy": _ours("Accuracy", "accuracy", "accuracy", counts_bags=True),
    "precision": _ours("Precision", "precision", "precision"),
    "recall": _ours("Recall", "recall", "recall"),
    "specificity": _ours("Specificity", "specificity", "specificity"),
    "brier": _ours(
        "Brier score",
        "Brier score",
        "brier",
        "brier_losses",
        higher_is_better=False,
        needs_probabilities=True,
    ),
    "rmse": _ours("RMSE", "RMSE", "rmse", "squared_errors", suits=_NUMBERS, higher_is_better=False),
    "mae": _ours("MAE", "MAE", "mae", "absolute_errors", suits=_NUMBERS, higher_is_better=False),
    "r2": _ours("R²", "R²", "r_squared", "squared_errors", suits=_NUMBERS),
    "spearman": _ours("Spearman's ρ", "Spearman's ρ", "spearman", "rank_losses", suits=_NUMBERS),
}
"""By the key that scripts and stored files use."""

USUAL_METRIC: dict[TargetKind, str] = {"classes": "balanced_accuracy", "numbers": "rmse"}
"""What methods are compared by, unless the user says."""


def metrics_for(target: TargetKind = "classes") -> dict[str, Metric]:
    """The part of `METRICS` that can measure this kind of target."""
    return {key: metric for key, metric in METRICS.items() if target in metric.suits}


def metric_names(target: TargetKind = "classes") -> list[str]:
    return [metric.name for metric in metrics_for(target).values()]


def metric_key(name: str) -> str:
    """A key of `METRICS`, from that key in any letter case."""
    if name.lower() not in METRICS:
        raise SettingsError(f"There is no metric called {name}. Choose from {', '.join(METRICS)}.")
    return name.lower()
