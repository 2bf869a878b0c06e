"""A result in the shape that `--json` prints. Scripts depend on these keys."""

from dataclasses import asdict
from typing import Any

from mildm_core.evaluation import MethodResult, Result, compare, rank_methods, summary
from mildm_core.evaluation.results import Sweep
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
        **{
            key: {"mean": row.metric(key).mean, "std": row.metric(key).std} for key in trial.metrics
        },
        "scheme": trial.scheme,
        "folds": row.metric("accuracy").folds,
        "classes": trial.classes,
        "confusion": row.confusion().tolist(),
        "train_seconds": row.train_seconds,
        "test_seconds": row.test_seconds,
        "shared_seconds": row.shared_seconds,
        "notes": [*trial.notes, *row.notes],
        "choice": row.choice,
        "pool_sweep": row.pool_sweep and _sweep(row.pool_sweep),
        "sigma_sweep": row.sigma_sweep and _sweep(row.sigma_sweep),
    }


def _sweep(sweep: Sweep) -> dict[str, list[float]]:
    means = {metric: values.tolist() for metric, values in sweep.means.items()}
    return {"values": sweep.values.tolist(), **means}
