"""Running a batch's folds on this machine."""

from mildm_core.evaluation.cost import Cost, workers_for
from mildm_core.evaluation.fold_work import Batch, Outcomes
from mildm_core.progress import step
from mildm_core.support.parallel import parallel_map, using_workers

_WORTH_SPLITTING = 0.03
"""Seconds. Starting threads for less work than this costs more than it saves."""

_SHORTEST_THREADED, _LONG_ENOUGH_FOR_PYTHON = 0.002, 0.25
"""The forecast seconds of a fold from which threads pay, as its arrays are then large enough."""


def folds_at_once(cost: Cost) -> int:
    """Threads help work in NumPy, and slow down work that is mostly Python."""
    if cost.has_many_tables and cost.once_seconds > _WORTH_SPLITTING:
        return 1  # so that all cores help with each table
    shortest = _LONG_ENOUGH_FOR_PYTHON if cost.is_mostly_python else _SHORTEST_THREADED
    return workers_for(cost) if cost.fold_seconds > shortest else 1


def _run_alone(batch: Batch, fold: int, cost: Cost) -> Outcomes:
    seconds = cost.fold_seconds
    if fold == 0 or cost.has_many_tables:
        seconds += cost.once_seconds
    with using_workers(None if seconds > _WORTH_SPLITTING else 1):
        return [batch.run(fold)]


def run_here(batch: Batch, cost: Cost) -> Outcomes:
    """The first fold goes alone, so that all cores help with what the others will share."""
    later_folds = range(1, len(batch.plan.splits))
    # For the progress bar, in folds.
    first_length = 1 + cost.once_seconds / max(cost.fold_seconds * len(batch.jobs), 1e-6)
    total = first_length + len(later_folds)
    with step(0, total, length=first_length):
        outcomes = _run_alone(batch, 0, cost)
    if later_folds and (at_once := folds_at_once(cost)) > 1:
        with step(first_length, total, length=len(later_folds)), using_workers(at_once):
            return [*outcomes, *parallel_map(batch.run, later_folds)]
    for done, fold in enumerate(later_folds):
        with step(first_length + done, total):
            outcomes += _run_alone(batch, fold, cost)
    return outcomes
