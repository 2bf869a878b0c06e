"""A result in the shape of `--json` and `--predictions`. Scripts depend on these names."""

from collections.abc import Iterator
from dataclasses import asdict
from math import isnan
from typing import Any

from mildm_core.evaluation import MethodResult, Result, compare, rank_methods, summary
from mildm_core.evaluation.results import Sweep, shown_scores
from mildm_core.evaluation.significance import Comparison


def as_plain(result: Result) -> dict[str, Any]:
    ranking = rank_methods(result)
    return {
        "results": list(map(_row, result.rows)),
        "baselines": list(map(_row, result.baselines)),
        "failures": list(map(asdict, result.failures)),
        "comparisons": [pair for trial in result.trials for pair in _pairs(compare(result, trial))],
        "ranking": ranking and ranking._asdict(),
        "summary": summary(result),
        "settings": asdict(result.settings),
        "finished": result.finished,
    }


def prediction_table(result: Result) -> tuple[tuple[str, ...], Iterator[tuple[Any, ...]]]:
    """The header and lines. For classes, the probability that goes with each score comes last."""
    if result.target_kind == "numbers":
        return result.prediction_columns, result.predictions()
    chances = (chance for row in result.rows for chance in _probabilities(row))
    lines = ((*line, chance) for line, chance in zip(result.predictions(), chances, strict=True))
    return (*result.prediction_columns, "probability"), lines


def _probabilities(row: MethodResult) -> list[float | None]:
    if row.probabilities is None:
        return [None] * len(row.predicted)
    shown = shown_scores(row.probabilities, row.predicted).tolist()
    return [None if isnan(chance) else chance for chance in shown]


def _pairs(comparison: Comparison) -> list[dict[str, Any]]:
    return [
        {
            "dataset": comparison.trial.name,
            "metric": comparison.metric,
            "test": comparison.test,
            **pair._asdict(),
            "better": pair.better.name,
            "worse": pair.worse.name,
        }
        for pair in comparison.pairs
    ]


def _row(row: MethodResult) -> dict[str, Any]:
    trial = row.trial
    return {
        "dataset": trial.name,
        "method": row.method,
        "classifier": row.classifier,
        **{key: _metric(row, key) for key in trial.metrics},
        "scheme": trial.scheme,
        "folds": int(trial.units.max()) + 1,
        "classes": trial.classes,
        "confusion": row.confusion().tolist() if trial.classes else None,
        "train_seconds": row.train_seconds,
        "test_seconds": row.test_seconds,
        "shared_seconds": row.shared_seconds,
        "notes": [*trial.notes, *row.notes],
        "choice": row.choice,
        "pool_sweep": row.pool_sweep and _sweep(row.pool_sweep),
        "sigma_sweep": row.sigma_sweep and _sweep(row.sigma_sweep),
    }


def _metric(row: MethodResult, key: str) -> dict[str, float]:
    mean, deviation, _ = row.metric(key)
    return {"mean": mean, "std": deviation, **row.interval(key)._asdict()}


def _sweep(sweep: Sweep) -> dict[str, list[float]]:
    means = {metric: values.tolist() for metric, values in sweep.means.items()}
    return {"values": sweep.values.tolist(), **means}
