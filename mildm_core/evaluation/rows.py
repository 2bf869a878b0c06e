"""Turning the outcomes of a method's folds into a row of the results."""

import numpy as np

from mildm_core.evaluation.fold_work import FoldOutcome
from mildm_core.evaluation.metrics import SCORE_DECIMALS, measure
from mildm_core.evaluation.plan import Plan
from mildm_core.evaluation.results import BASELINE, Row, Sweep, Trial
from mildm_core.evaluation.settings import Job
from mildm_core.evaluation.sweep import Swept


def baseline_row(plan: Plan) -> Row:
    """Always answering the commonest class of the training bags."""
    trial, count = plan.trial, len(plan.trial.classes)
    commonest = np.array([np.bincount(plan.y[split.train]).argmax() for split in plan.splits])
    if trial.pooled:
        # With a bag or two held out, the commonest class left is the one that they are not.
        commonest[:] = np.bincount(plan.y).argmax()
    predicted = commonest[trial.splits]
    scores = np.full((len(predicted), count), 1 / count)
    per_fold = measure(trial.actual, predicted, scores, trial.units)
    return Row(trial, BASELINE, None, predicted, scores, per_fold)


def method_row(job: Job, outcomes: list[FoldOutcome], baseline: Row) -> Row:
    trial = baseline.trial
    predicted = np.concatenate([outcome.verdict.predicted for outcome in outcomes])
    scores = np.concatenate([outcome.verdict.scores for outcome in outcomes]).round(SCORE_DECIMALS)
    notes = dict.fromkeys(text for outcome in outcomes for text in outcome.notes)
    shared = {key: seconds for outcome in outcomes for key, seconds in outcome.shared.items()}
    sweeps = {
        kind: _sweep(trial, [outcome.sweeps[kind] for outcome in outcomes])
        for kind in outcomes[0].sweeps
    }
    return Row(
        trial,
        job.method,
        job.classifier,
        predicted,
        scores,
        measure(trial.actual, predicted, scores, trial.units),
        float(np.mean([outcome.train_seconds for outcome in outcomes])),
        float(np.mean([outcome.test_seconds for outcome in outcomes])),
        sum(shared.values()) / len(outcomes),
        (*_warnings(predicted, baseline), *notes),
        outcomes[0].choice,
        sweeps.get("pool"),
        sweeps.get("sigma"),
    )


def _warnings(predicted: np.ndarray, baseline: Row) -> list[str]:
    trial = baseline.trial
    if len(predicted) > 1 and (predicted == predicted[0]).all():
        return [f"It predicts only one class, {trial.classes[predicted[0]]}."]
    if np.sum(predicted == trial.actual) <= np.sum(baseline.predicted == trial.actual):
        return ["Its accuracy does not beat always answering the majority class."]
    return []


def _sweep(trial: Trial, folds: list[Swept]) -> Sweep:
    """As far as every fold reached."""
    count = min(len(fold.values) for fold in folds)
    predicted = np.concatenate([fold.verdict.predicted[:count] for fold in folds], axis=1)
    scores = np.concatenate([fold.verdict.scores[:count] for fold in folds], axis=1)
    measured = measure(trial.actual, predicted, scores, trial.units)
    return Sweep(folds[0].values[:count], {k: values.mean(-1) for k, values in measured.items()})
