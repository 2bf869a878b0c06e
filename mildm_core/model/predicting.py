"""The columns and metrics of a model's predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mildm_core.data.schema import positions_in
from mildm_core.estimator import Verdict
from mildm_core.evaluation.metrics import measure
from mildm_core.evaluation.results import shown_scores
from mildm_core.learners.calibration import Calibration
from mildm_core.numerics import Floats
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import name_some

Answers = tuple[dict[str, np.ndarray], dict[str, float]]
"""Columns by name, and each metric by its key if some bags have labels."""


def as_floats(labels: Any) -> Floats:
    try:
        return np.array([np.nan if label is None else float(label) for label in labels])
    except ValueError as error:
        raise DataError(f"The model predicts numbers, and these labels are not: {error}.") from None


def _metrics(
    actual: np.ndarray, verdict: Verdict, known: np.ndarray, found: Floats | None = None
) -> dict[str, float]:
    if not known.any():
        return {}
    one_unit = np.zeros(known.sum(), dtype=np.intp)
    measured = measure(
        actual[known],
        verdict.predicted[known],
        verdict.scores[known],
        one_unit,
        None if found is None else found[known],
    )
    return {key: float(values[0]) for key, values in measured.items()}


def of_classes(
    verdict: Verdict, labels: Any, classes: Sequence[str], calibration: Calibration | None
) -> Answers:
    predicted, scores = verdict
    columns = {"predicted": np.array(classes, dtype=object)[predicted]}
    columns["score"] = shown_scores(scores, predicted)
    if len(classes) > 2:
        columns |= {f"score_{name}": own for name, own in zip(classes, scores.T, strict=True)}
    found = calibration.probabilities(scores) if calibration else None
    if found is not None:
        columns["probability"] = shown_scores(found, predicted)
        if len(classes) > 2:
            pairs = zip(classes, found.T, strict=True)
            columns |= {f"probability_{name}": own for name, own in pairs}
    actual = positions_in(classes, labels)
    if foreign := sorted(set(labels[actual < 0]) - {None}):
        note(f"The metrics leave out classes that training did not have: {name_some(foreign)}.")
    return columns, _metrics(actual, verdict, actual >= 0, found)


def of_numbers(predicted: Any, labels: Any, half_width: float | None) -> Answers:
    reach, actual = np.nan if half_width is None else half_width, as_floats(labels)
    columns = {"predicted": predicted, "low": predicted - reach, "high": predicted + reach}
    verdict = Verdict(predicted, np.empty((len(predicted), 0)))
    return columns, _metrics(actual, verdict, ~np.isnan(actual))
