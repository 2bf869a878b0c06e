"""Tables of the data, and of how its bags fared."""

from collections.abc import Sequence

import numpy as np

from mildm_core.evaluation.results import DatasetTrial, MethodResult
from mildm_core.reporting.cells import (
    Cell,
    rounded,
)
from mildm_core.reporting.report_table import ReportTable
from mildm_core.reporting.tables.common import (
    words_of,
)


def data_table(trials: Sequence[DatasetTrial]) -> ReportTable:
    """The size and the labels of each data set.

    Parameters
    ----------
    trials : sequence of DatasetTrial
        Such as `result.trials`.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    are_classes = all(trial.classes for trial in trials)
    labels = ("Bags by class", "Positive") if are_classes else ("Labels",)
    say = words_of(trials).say
    header = [*map(say, ("Data set", "Bags", "Instances", "Features", "Bag sizes", *labels))]
    lines = [_data_line(trial) for trial in trials]
    caption = say("Counts include any bags that are empty or have no label.")
    return ReportTable("Data", header, lines, caption)


def _data_line(trial: DatasetTrial) -> tuple[Cell, ...]:
    about = trial.description
    sizes = f"{about.smallest_bag:,} to {about.largest_bag:,}, median {about.median_bag:,g}"
    counts = trial.name, about.bags, about.instances, about.features, sizes
    if not trial.classes:
        return *counts, about.span
    classes = ", ".join(f"{name}: {count:,}" for name, count in about.classes.items())
    positive = about.positive or "each in turn"
    return *counts, classes, positive


def confusion_table(row: MethodResult) -> ReportTable:
    """The number of test bags of each actual and predicted class.

    Parameters
    ----------
    row : MethodResult
        One of `result.rows`.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    classes, repeats = row.trial.classes, int(row.trial.repeat.max()) + 1
    caption = f"Test {row.trial.words.bags} of {row.name}, by actual and predicted class"
    caption += f", added up over {repeats:,} repetitions." if repeats > 1 else "."
    lines = [
        (name, *counts) for name, counts in zip(classes, row.confusion().tolist(), strict=True)
    ]
    header = ("Actual", *(f"Predicted {name}" for name in classes))
    return ReportTable("Confusion matrix", header, lines, caption)


def outcomes_table(row: MethodResult) -> ReportTable:
    """A line for each of `row.outcomes()`, in that order.

    Parameters
    ----------
    row : MethodResult
        One of `result.rows`.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    classes = row.trial.classes
    if not classes:
        return _errors_table(row)
    scored = f"class {classes[1]}" if len(classes) == 2 else "that class"
    lines = [
        (bag.name, bag.actual, bag.predicted, bag.score, bag.wrong, bag.tests)
        for bag in row.outcomes()
    ]
    return ReportTable(
        f"Outcome of each {row.trial.words.bag}",
        (row.trial.words.say("Bag"), "Actual", "Predicted", "Score", "Times wrong", "Times tested"),
        lines,
        f"The class that {row.name} predicted most often, and its mean score for {scored}. "
        f"A score ranks {row.trial.words.bags}; it is not a probability.",
    )


def _errors_table(row: MethodResult) -> ReportTable:
    spread = float(np.ptp(row.trial.actual) or abs(row.trial.actual[0]))
    lines = [
        (
            bag.name,
            *(rounded(value, spread) for value in (bag.actual, bag.predicted, bag.error)),
            bag.tests,
        )
        for bag in row.outcomes()
    ]
    return ReportTable(
        f"Outcome of each {row.trial.words.bag}",
        (row.trial.words.say("Bag"), "Actual", "Predicted", "Error", "Times tested"),
        lines,
        f"The mean of what {row.name} predicted, and the mean size of its errors.",
    )
