"""Turning the outcomes of a method's folds into a row of the results."""

from statistics import median_low
from typing import Any

import numpy as np

from mildm_core.catalog.metrics import METRICS
from mildm_core.estimator import joined
from mildm_core.evaluation.fold_work import FoldOutcome
from mildm_core.evaluation.intervals import Sample, interval
from mildm_core.evaluation.metrics import SCORE_DECIMALS, Predicted, measure, measured
from mildm_core.evaluation.plan import Plan
from mildm_core.evaluation.results import BASELINE, MEAN_BASELINE, DatasetTrial, MethodResult, Sweep
from mildm_core.evaluation.settings import Job
from mildm_core.evaluation.sweep import Swept
from mildm_core.numerics import Floats

_BAND_POINTS = 12


def baseline_row(plan: Plan) -> MethodResult:
    """What is achieved without looking at the bags."""
    return _majority_row(plan) if plan.trial.classes else _mean_row(plan)


def _in_each_test(plan: Plan, by_split: list[Any]) -> np.ndarray:
    return np.repeat(by_split, [len(split.test) for split in plan.splits], axis=0)


def _mean_row(plan: Plan) -> MethodResult:
    trial = plan.trial
    predicted = _in_each_test(plan, [plan.y[split.train].mean() for split in plan.splits])
    scores = np.empty((len(predicted), 0))
    per_fold = measured(Predicted(trial.actual, predicted, scores, trial.units, is_guess=True))
    return MethodResult(trial, MEAN_BASELINE, None, predicted, scores, per_fold)


def _majority_row(plan: Plan) -> MethodResult:
    """Always answering the commonest class of all the bags that are ever trained on.

    Each fold's own commonest class would be the one that its test bags have least of, which makes
    the baseline too easy to beat. Its probabilities are the classes' shares of the training bags.
    """
    trial, count = plan.trial, len(plan.trial.classes)
    trained = plan.y if len(plan.splits) > 1 else plan.y[plan.splits[0].train]
    predicted = np.full(len(trial.actual), np.bincount(trained).argmax())
    scores = np.full((len(predicted), count), 1 / count)
    shares = _in_each_test(plan, [np.bincount(plan.y[s.train]) / len(s.train) for s in plan.splits])
    per_fold = measure(trial.actual, predicted, scores, trial.units, shares)
    return MethodResult(trial, BASELINE, None, predicted, scores, per_fold, probabilities=shares)


def _probabilities(outcomes: list[FoldOutcome]) -> Floats | None:
    if all(outcome.probabilities is None for outcome in outcomes):
        return None
    return np.concatenate(
        [
            np.full(each.verdict.scores.shape, np.nan)
            if each.probabilities is None
            else each.probabilities
            for each in outcomes
        ]
    )


def method_row(job: Job, outcomes: list[FoldOutcome], baseline: MethodResult) -> MethodResult:
    trial = baseline.trial
    predicted, scores = joined(outcome.verdict for outcome in outcomes)
    scores = scores.round(SCORE_DECIMALS)
    probabilities = _probabilities(outcomes)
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
        measure(trial.actual, predicted, scores, trial.units, probabilities),
        float(np.mean([outcome.train_seconds for outcome in outcomes])),
        float(np.mean([outcome.test_seconds for outcome in outcomes])),
        sum(shared.values()) / len(outcomes),
        (*_warnings(predicted, baseline, has_cut_off=outcomes[0].cut is not None), *notes),
        outcomes[0].choice,
        sweeps.get("pool"),
        sweeps.get("sigma"),
        probabilities,
        None if outcomes[0].cut is None else np.array([outcome.cut for outcome in outcomes]),
    )


def _warnings(predicted: np.ndarray, baseline: MethodResult, has_cut_off: bool) -> list[str]:
    trial = baseline.trial
    if not trial.classes:
        own, guessed = (
            np.square(each - trial.actual).sum() for each in (predicted, baseline.predicted)
        )
        return [] if own < guessed else ["It does not beat always answering the training mean."]
    if len(predicted) > 1 and (predicted == predicted[0]).all():
        return [f"It predicts only one class, {trial.classes[predicted[0]]}."]
    if has_cut_off:  # which gives up accuracy on purpose
        return []
    if np.sum(predicted == trial.actual) <= np.sum(baseline.predicted == trial.actual):
        return ["Its accuracy does not beat always answering the majority class."]
    return []


def _sweep(trial: DatasetTrial, folds: list[Swept]) -> Sweep:
    """As far as every fold reached."""
    count = min(len(fold.values) for fold in folds)
    predicted = np.concatenate([fold.verdict.predicted[:count] for fold in folds], axis=1)
    scores = np.concatenate([fold.verdict.scores[:count] for fold in folds], axis=1)
    found = measure(trial.actual, predicted, scores, trial.units)
    means = {key: values.mean(-1) for key, values in found.items()}
    sizes = [fold.as_run for fold in folds if fold.as_run is not None]
    bands = _bands(trial, predicted, scores, means)
    return Sweep(folds[0].values[:count], means, bands, median_low(sizes) if sizes else None)


def _bands(
    trial: DatasetTrial, predicted: np.ndarray, scores: Floats, means: dict[str, Floats]
) -> dict[str, Floats]:
    """Intervals at every one of 200 sizes would take longer than the sweep. So they are measured
    at a few, closer together at the small end, and their reach from the mean is interpolated."""
    points = np.arange(len(predicted))
    spaced = np.unique(np.geomspace(1, len(points), _BAND_POINTS).round().astype(int) - 1)
    chosen = points if len(points) <= _BAND_POINTS else spaced
    samples = [
        Sample(
            Predicted(trial.actual, predicted[at], scores[at], trial.units),
            trial.bag,
            trial.owners,
            is_resampled=not trial.has_test_file,
        )
        for at in chosen
    ]
    bands = {}
    for key, mean in means.items():
        metric = METRICS[key]
        ends = [interval(metric, *point) for point in zip(samples, mean[chosen], strict=True)]
        reaches = np.transpose(ends) - mean[chosen]
        band = mean + np.array([np.interp(points, chosen, reach) for reach in reaches])
        least, most = (
            (0, 1) if trial.classes else (-np.inf, 1) if metric.higher_is_better else (0, np.inf)
        )
        bands[key] = band.clip(least, most)
    return bands
