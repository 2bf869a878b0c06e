"""Running a batch's folds on this machine, on threads if that proves quicker."""

from time import perf_counter

from mildm_core.evaluation.cost import Cost, workers_for
from mildm_core.evaluation.fold_work import Batch, Outcomes
from mildm_core.progress import step
from mildm_core.support.parallel import parallel_map, using_workers

_WORTH_SPLITTING = 0.03
"""Seconds. Starting threads for less work than this costs more than it saves."""


def run_here(batch: Batch, cost: Cost) -> Outcomes:
    """Work in NumPy gains from threads and work in Python loses, so a few folds try each way.

    The first fold goes alone, so that all cores help with what the others will share.
    """
    count, workers = len(batch.plan.splits), workers_for(cost)
    if cost.has_many_tables and cost.once_seconds > _WORTH_SPLITTING:
        workers = 1  # folds go one at a time, so that all cores help with each table
    head_start = cost.once_seconds / max(cost.fold_seconds * len(batch.jobs), 1e-6)
    outcomes: Outcomes = []

    def pace(most: int, at_once: int) -> float:
        """Run the next folds, and give the seconds that each took."""
        folds, start = range(count)[len(outcomes) :][:most], perf_counter()
        is_first = not outcomes
        place = 0 if is_first else head_start + len(outcomes)
        with step(place, head_start + count, length=len(folds) + is_first * head_start):
            if at_once > 1:
                with using_workers(at_once):
                    outcomes.extend(parallel_map(batch.run, folds))
            else:
                makes_table = is_first or cost.has_many_tables
                long = cost.fold_seconds + makes_table * cost.once_seconds > _WORTH_SPLITTING
                for place, fold in enumerate(folds):
                    with step(place, len(folds)), using_workers(None if long else 1):
                        outcomes.append(batch.run(fold))
        return (perf_counter() - start) / max(1, len(folds))

    pace(1, 1)
    if 1 < workers < count / 4:
        alone, together = pace(2, 1), pace(max(2 * workers, count // 10), workers)
        # So short a trial counts the threads' start and their last, lone fold against them.
        workers = workers if together < 1.1 * alone else 1
    if len(outcomes) < count:
        pace(count, workers)
    return outcomes
