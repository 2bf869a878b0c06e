"""Metrics and questions in the words of a reader who is no specialist."""

from collections.abc import Sequence
from math import isfinite

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.verdicts import amount_text
from mildm_core.reporting.cells import is_in_label_units
from mildm_core.support.phrases import listed
from mildm_core.support.words import Words

_SHARES = "balanced_accuracy", "accuracy", "recall", "specificity", "precision"
_MEANINGS = {
    "balanced_accuracy": "the share of bags labelled correctly, counting each class equally",
    "accuracy": "the share of bags labelled correctly",
    "recall": "the share of positive bags that were found",
    "specificity": "the share of negative bags that were cleared",
    "precision": "the share of the bags called positive that really are",
    "f1": "a balance of finding positive bags and avoiding false alarms, where 1 is perfect",
    "auc": "how often a positive bag is scored above a negative one",
    "brier": "the error of the probabilities, where 0 is perfect",
    "rmse": "the typical size of an error, in the label's unit",
    "mae": "the mean size of an error, in the label's unit",
    "r2": "the share of the label's variation that is explained",
    "spearman": "how well the bags are put in order, where 1 is perfect",
}


def value_text(metric: str, value: float) -> str:
    if metric in _SHARES:
        return f"{value:.0%}"
    return amount_text(value) if is_in_label_units(metric) else f"{value:z.2f}"


def estimate_text(
    metric: str, mean: float, interval: Sequence[float] = (), lead: str = "95% interval "
) -> str:
    """Such as "90% (95% interval 82% to 95%)"."""
    if not (interval and all(map(isfinite, interval))):
        return value_text(metric, mean)
    low, high = (value_text(metric, end) for end in interval)
    return f"{value_text(metric, mean)} ({lead}{low} to {high})"


def meaning_of(metric: str, words: Words) -> str:
    """A sentence that says what a metric is, or "" for one that was added by a plug-in."""
    return (
        f"{METRICS[metric].name} is {words.say(_MEANINGS[metric])}." if metric in _MEANINGS else ""
    )


def target_of(classes: Sequence[str], label_column: str | None) -> str:
    """What is predicted, such as "class (healthy or ill)" or "potency"."""
    if not classes:
        return label_column or "numeric label"
    names = listed(classes, 5, "or") if len(classes) <= 5 else f"one of {len(classes):,}"
    return f"class ({names})"
