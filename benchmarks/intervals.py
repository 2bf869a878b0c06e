"""How often the metrics' 95% intervals hold the truth, and how wide they are.

Run `python -m benchmarks.intervals [studies]`. Each study draws a small data set and tests a simple
learner with MILDM's folds. The truth is how that learner, trained on a fresh data set of a fold's
size, does on many new bags, on average. Each cell is the share of studies whose interval held it,
then the interval's width over that of the middle 95% of the studies' figures.
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from mildm_core import Dataset, Settings
from mildm_core.evaluation.metrics import measure
from mildm_core.evaluation.plan import make_plan
from mildm_core.evaluation.results import MethodResult

WIDTH, FRESH_BAGS, FRESH_MODELS = 6, 3000, 100


class Case(NamedTuple):
    """`shares` are the classes', and empty for numbers. Of `neighbours`, 0 means a linear model."""

    bags: int
    signal: float
    shares: tuple[float, ...] = ()
    group_size: int = 1
    neighbours: int = 0
    holdout: float | None = None
    has_outliers: bool = False


EVEN = (0.5, 0.5)
CASES = {
    "60 bags": Case(60, 1.5, EVEN),
    "noise": Case(60, 0, EVEN),
    "nearly perfect": Case(60, 4, EVEN),
    "300 bags": Case(300, 1.5, EVEN),
    "neighbours": Case(80, 1.5, EVEN, neighbours=1),
    "rare class": Case(120, 2, (0.9, 0.1)),
    "groups": Case(120, 1.5, EVEN, group_size=5),
    "groups, rare class": Case(160, 2, (0.85, 0.15), group_size=4),
    "three classes": Case(90, 2, (0.5, 0.3, 0.2)),
    "splits": Case(100, 1.5, EVEN, holdout=0.3),
    "numbers": Case(60, 1.5),
    "numbers, noise": Case(60, 0),
    "numbers, nearly perfect": Case(60, 10),
    "numbers, 300 bags": Case(300, 1),
    "numbers, neighbours": Case(80, 1.5, neighbours=1),
    "numbers, groups": Case(120, 1.5, group_size=5),
    "numbers, outliers": Case(100, 2, has_outliers=True),
}


def draw(case: Case, count: int, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Rows, labels and groups. A group's bags share their class and most of their noise."""
    groups = np.arange(count) // case.group_size
    count_of_groups = groups[-1] + 1
    noise = 0.8 * random.normal(size=(count_of_groups, WIDTH + 1))[groups]
    noise += 0.6 * random.normal(size=noise.shape)
    rows, luck = noise[:, 1:], noise[:, 0]
    if not case.shares:
        luck = random.standard_t(4, count) if case.has_outliers else luck
        return rows, case.signal * rows[:, 0] + luck, groups
    places = (np.arange(count_of_groups) + 0.5) / count_of_groups
    y = np.searchsorted(np.cumsum(case.shares), places)[groups]
    return rows + case.signal / np.sqrt(2) * np.eye(WIDTH)[y], y, groups


def answer(case: Case, rows: np.ndarray, y: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, ...]:
    """Predictions and scores. The scores also stand in for probabilities."""
    wanted = np.eye(len(case.shares))[y] if case.shares else y
    if case.neighbours:
        found = wanted[cdist(new, rows).argsort(axis=1)[:, : case.neighbours]].mean(axis=1)
    else:
        centred = rows - rows.mean(axis=0)
        slopes = np.linalg.solve(centred.T @ centred + np.eye(WIDTH), centred.T @ wanted)
        found = (new - rows.mean(axis=0)) @ slopes + wanted.mean(axis=0)
    if not case.shares:
        return found, np.empty((len(new), 0))
    scores = expit(5 * (found - 0.5))
    return found.argmax(axis=1), scores / scores.sum(axis=1, keepdims=True)


def study(case: Case, random: np.random.Generator) -> MethodResult:
    rows, y, groups = draw(case, case.bags, random)
    data = Dataset.from_arrays(
        list(rows[:, None]), y, groups=groups if case.group_size > 1 else None
    )
    plan = make_plan(data, Settings("MILMR", "ib1", repeats=3, holdout=case.holdout))
    parts = [answer(case, rows[s.train], plan.y[s.train], rows[s.test]) for s in plan.splits]
    predicted, scores = map(np.concatenate, zip(*parts, strict=True))
    return MethodResult(plan.trial, "simulated", None, predicted, scores, {}, probabilities=scores)


def truth(case: Case, random: np.random.Generator) -> dict[str, float]:
    found = []
    for _ in range(FRESH_MODELS):
        rows, y, _ = draw(case, round(case.bags * (1 - (case.holdout or 0.1))), random)
        new, actual, _ = draw(case, FRESH_BAGS, random)
        predicted, scores = answer(case, rows, y, new)
        found.append(measure(actual, predicted, scores, np.zeros(len(new), np.intp), scores))
    return {key: float(np.mean([each[key] for each in found])) for key in found[0]}


def coverage(case: Case, studies: int) -> dict[str, tuple[float, float]]:
    """For each metric, the share of intervals that held the truth, and their relative width."""
    random = np.random.default_rng(0)
    rows, found = [study(case, random) for _ in range(studies)], {}
    for key, true in truth(case, random).items():
        low, high = np.transpose([row.interval(key) for row in rows])
        needed = np.ptp(np.quantile([row.metric(key).mean for row in rows], [0.025, 0.975]))
        found[key] = np.mean((low <= true) & (true <= high)), np.mean(high - low) / needed
    return found


if __name__ == "__main__":
    for name, case in CASES.items():
        found = coverage(case, int(sys.argv[1]) if sys.argv[1:] else 400)
        cells = (f"{key} {held:.0%} {width:.1f}x" for key, (held, width) in found.items())
        print(f"{name:24}", ", ".join(cells), flush=True)
