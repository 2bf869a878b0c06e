"""Every metric, once. Tables, plots, the window and the command line list them from here."""

from dataclasses import dataclass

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
    """

    name: str
    words: str
    function: str
    suits: tuple[TargetKind, ...] = ("classes",)
    higher_is_better: bool = True
    counts_bags: bool = False

    @property
    def direction(self) -> int:
        """Multiplying by this makes higher values the better ones."""
        return 1 if self.higher_is_better else -1


METRICS = {
    "f1": Metric("F-measure", "F-measure", "mildm_core.evaluation.metrics:f_measure"),
    "auc": Metric("AUC", "AUC", "mildm_core.evaluation.metrics:mean_auc"),
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        "balanced accuracy",
        "mildm_core.evaluation.metrics:balanced_accuracy",
        counts_bags=True,
    ),
    "accuracy": Metric(
        "Accuracy", "accuracy", "mildm_core.evaluation.metrics:accuracy", counts_bags=True
    ),
    "precision": Metric("Precision", "precision", "mildm_core.evaluation.metrics:precision"),
    "recall": Metric("Recall", "recall", "mildm_core.evaluation.metrics:recall"),
}
"""By the key that scripts and stored files use."""


def metric_names() -> list[str]:
    return [metric.name for metric in METRICS.values()]


def metric_key(name: str) -> str:
    """A key of `METRICS`, from that key in any letter case."""
    if name.lower() not in METRICS:
        raise SettingsError(f"There is no metric called {name}. Choose from {', '.join(METRICS)}.")
    return name.lower()
