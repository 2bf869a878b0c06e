"""Turning the outcomes of a method's folds into a row of the results."""

import numpy as np

from mildm_core.estimator import joined
from mildm_core.evaluation.fold_work import FoldOutcome
from mildm_core.evaluation.metrics import SCORE_DECIMALS, measure
from mildm_core.evaluation.plan import Plan
from mildm_core.evaluation.results import BASELINE, DatasetTrial, MethodResult, Sweep
from mildm_core.evaluation.settings import Job
from mildm_core.evaluation.sweep import Swept


def baseline_row(plan: Plan) -> MethodResult:
    """Always answering the commonest class of all the bags that are ever trained on.

    Each fold's own commonest class would be the one that its test bags have least of, which makes
    the baseline too easy to beat.
    """
    trial, count = plan.trial, len(plan.trial.classes)
    trained = plan.y if len(plan.splits) > 1 else plan.y[plan.splits[0].train]
    predicted = np.full(len(trial.actual), np.bincount(trained).argmax())
    scores = np.full((len(predicted), count), 1 / count)
    per_fold = measure(trial.actual, predicted, scores, trial.units)
    return MethodResult(trial, BASELINE, None, predicted, scores, per_fold)


def method_row(job: Job, outcomes: list[FoldOutcome], baseline: MethodResult) -> MethodResult:
    trial = baseline.trial
    predicted, scores = joined(outcome.verdict for outcome in outcomes)
    scores = scores.round(SCORE_DECIMALS)
    notes = dict.fromkeys(text for outcome in outcomes for text in outcome.notes)
    shared = {key: seconds for outcome in outcomes for key, seconds in outcome.shared.items()}
    sweeps = {
        kind: _sweep(trial, [outcome.sweeps[kind] for outcome in outcomes])
        for kind in outcomes[0].sweeps
    }
    return MethodResult(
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


def _warnings(predicted: np.ndarray, baseline: MethodResult) -> list[str]:
    trial = baseline.trial
    if len(predicted) > 1 and (predicted == predicted[0]).all():
        return [f"It predicts only one class, {trial.classes[predicted[0]]}."]
    if np.sum(predicted == trial.actual) <= np.sum(baseline.predicted == trial.actual):
        return ["Its accuracy does not beat always answering the majority class."]
    return []


def _sweep(trial: DatasetTrial, folds: list[Swept]) -> Sweep:
    """As far as every fold reached."""
    count = min(len(fold.values) for fold in folds)
    predicted = np.concatenate([fold.verdict.predicted[:count] for fold in folds], axis=1)
    scores = np.concatenate([fold.verdict.scores[:count] for fold in folds], axis=1)
    measured = measure(trial.actual, predicted, scores, trial.units)
    return Sweep(folds[0].values[:count], {k: values.mean(-1) for k, values in measured.items()})
