"""A rough forecast of an experiment's time and memory, and the refusal of what cannot fit."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import psutil

from mildm_core import catalog
from mildm_core.bags import stored_values
from mildm_core.catalog.workloads import Size
from mildm_core.data.dataset import Dataset
from mildm_core.data.schema import is_plain
from mildm_core.distances.cache import SHARED_TABLE_BYTES
from mildm_core.evaluation.defaults import settings_for
from mildm_core.evaluation.plan import check_testable
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.mappings.units import KEPT_BYTES, learn_factors
from mildm_core.numerics import is_sparse
from mildm_core.support.errors import DataError, SettingsError
from mildm_core.support.parallel import worker_count

_PROGRAM_BYTES = 2e8

_QUICK_FITS, _FULL_FITS = 1.5, 4.0
"""What calibrating a fold adds, in fits of the whole fold: two on 75% of it, or five on 80%."""

_REPEATS_THAT_HIDE_IT, _UNNOTICED_SECONDS = 10, 1.0


class Cost(NamedTuple):
    """One method on one data set, in seconds of one core and in bytes.

    `has_many_tables` says that folds scale the features in different ways, so that a table of
    distances falls due now and then throughout the run.
    """

    once_seconds: float
    fold_seconds: float
    once_bytes: float
    fold_bytes: float
    has_many_tables: bool = False
    is_mostly_python: bool = False

    @property
    def least_bytes(self) -> float:
        return self.once_bytes + self.fold_bytes


def available_memory() -> float:
    return float(psutil.virtual_memory().available)


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def shortage(cost: Cost, entry: catalog.Entry) -> str:
    """Why the method cannot run here, or "" if it can."""
    if cost.least_bytes <= (free := available_memory()):
        return ""
    remedy = "Close other programs, or use fewer bags or features."
    if entry.has_pool:
        remedy = "Set a smaller pool size, such as 100."
    return (
        f"It would need about {_amount(cost.least_bytes)} of memory, and {_amount(free)} is free. "
        + remedy
    )


def _splits(dataset: Dataset, settings: Settings, test: Dataset | None) -> tuple[int, float, float]:
    """How many there are, and the shares of the data that each trains and tests on."""
    count = max(2, len(dataset.ids))
    if test is not None:
        return 1, 1, len(test.ids) / count
    if settings.holdout is not None:
        return settings.repeats, 1 - settings.holdout, settings.holdout
    parts = max(2, len(set(dataset.groups))) if dataset.groups else count
    folds = parts if settings.leave_one_out else min(settings.folds, parts)
    return folds * (1 if settings.leave_one_out else settings.repeats), 1 - 1 / folds, 1 / folds


def job_cost(dataset: Dataset, job: Job, settings: Settings, test: Dataset | None = None) -> Cost:
    bags, entry = dataset.bags, settings.method(job.method)
    splits, trained, tested = _splits(dataset, settings, test)
    stored = stored_values(bags.instances).size
    values = stored / max(1, bags.n_instances) * (10 if is_sparse(bags.instances) else 1)
    positive = np.array([label == dataset.positive for label in dataset.labels], dtype=bool)
    positive_share = bags.sizes[positive].sum() / max(1, bags.n_instances) or 0.5
    arguments = settings.arguments(entry)
    size = Size(
        bags=len(bags) * trained,
        instances=bags.n_instances * trained,
        values=values,
        positive_share=positive_share,
        tested_share=tested / trained,
        is_exact=bool(arguments.get("sigma2") or arguments.get("pool_size")),
        pool_size=arguments.get("pool_size"),
        typical_bag=float(np.median(bags.sizes)) if len(bags) else 1,
    )
    work = entry.workload(size)
    if size.pool_size and work.rows:
        work = work._replace(rows=work.rows._replace(values=size.pool_size))
    if candidates := arguments.get("candidates"):
        pairs = min(candidates, size.instances) * size.instances
        work = work._replace(steps=0, distances=pairs, shared_distances=0)
    pair = 1 + 0.04 * values
    steps, held = work.steps + pair * work.distances, work.held
    is_mostly_python = work.is_mostly_python
    if job.classifier and work.rows:
        inner = settings.classifier(job.classifier).workload(work.rows)
        extra_fits = inner.sweep_fits if entry.has_pool and settings.pool_sweep else 0
        steps += inner.steps * (1 + extra_fits)
        is_mostly_python = inner.is_mostly_python and inner.steps > steps / 2
        held += inner.held + work.rows.instances * work.rows.values
    if settings.sigma_sweep and entry.takes("width"):
        steps *= 10
    table_bytes = 8.0 * len(bags) * bags.n_instances if work.shared_distances else 0.0
    is_as_read = is_plain(bags, dataset.features) and not settings.standardise
    shared = splits > 1 and table_bytes <= SHARED_TABLE_BYTES and is_as_read
    # Preprocessing copies the data, and a lone split copies its own bags.
    least_copies = 3 if not is_as_read else 0.4 if splits == 1 and trained < 1 else 0
    copied_bytes = 8 * stored * max(work.copies, least_copies)
    once = pair * work.shared_distances
    if len(dataset.classes) > 2:
        steps *= len(dataset.classes) / 2
    if not shared:
        return Cost(
            once_seconds=0,
            fold_seconds=(once + steps) / 1e9,
            once_bytes=0,
            fold_bytes=8 * held + copied_bytes * 4 / 3,
            is_mostly_python=is_mostly_python and steps > once,
        )
    once, table_bytes = once / trained**2, table_bytes + copied_bytes
    tables = _table_count(dataset, arguments, splits) if entry.takes("scaling") else 1
    steps += once * (tables - 1) / splits
    kept_bytes = max(table_bytes, min(tables * table_bytes, KEPT_BYTES))
    return Cost(
        once_seconds=once / 1e9,
        fold_seconds=steps / 1e9,
        once_bytes=kept_bytes,
        fold_bytes=8 * held,
        has_many_tables=tables > 1,
        is_mostly_python=is_mostly_python,
    )


def _repetitions(settings: Settings, test: Dataset | None) -> int:
    return 1 if test is not None or settings.leave_one_out else settings.repeats


def affords_quick_calibration(
    cost: Cost, dataset: Dataset, settings: Settings, test: Dataset | None
) -> bool:
    """Whether two more fits in each fold of the first repetition would hardly be noticed."""
    repetitions = _repetitions(settings, test)
    seconds = _QUICK_FITS * cost.fold_seconds * _splits(dataset, settings, test)[0] / repetitions
    return repetitions >= _REPEATS_THAT_HIDE_IT or seconds < _UNNOTICED_SECONDS


def _fits_in_a_fold(
    cost: Cost, dataset: Dataset, job: Job, settings: Settings, test: Dataset | None
) -> float:
    """On average, with those that calibrate it."""
    if dataset.target_kind == "numbers" or _tests_itself(settings.method(job.method)):
        return 1
    if settings.calibrates_fully:
        return 1 + _FULL_FITS
    if settings.probabilities is None and affords_quick_calibration(cost, dataset, settings, test):
        return 1 + _QUICK_FITS / _repetitions(settings, test)
    return 1


def _tests_itself(entry: catalog.Entry) -> bool:
    with suppress(SettingsError):  # a plug-in that cannot be loaded fails when it is run
        return entry.kind == "learner" and getattr(entry.estimator_class(), "has_held_out", False)
    return False


def _table_count(dataset: Dataset, arguments: dict[str, Any], splits: int) -> int:
    """About how many different scales the folds will learn. This decides no result."""
    usable = dataset.labelled().bags
    scaling, sigma2 = arguments.get("scaling", "auto"), arguments.get("sigma2")
    if not len(usable) or learn_factors(usable, scaling, sigma2) is None:
        return 1
    return min(splits, 2 + usable.n_features // 8)


class Estimate(NamedTuple):
    """Good to within a factor of a few. `refusals` say what cannot run, and why."""

    seconds: float
    memory: float
    refusals: tuple[str, ...]
    can_run: bool = True

    def __str__(self) -> str:
        if not self.can_run:
            return "Nothing can be tested."
        seconds = self.seconds
        if seconds < 5:
            time = "a few seconds"
        elif seconds < 90:
            time = f"roughly {round(seconds / 5) * 5} seconds"
        elif seconds < 5400:
            time = f"roughly {seconds / 60:.0f} minutes"
        else:
            time = f"roughly {seconds / 3600:,.0f} hours"
        return f"This should take {time} and about {_amount(self.memory)} of memory."


def workers_for(cost: Cost) -> int:
    """How many folds fit in half the free memory at once."""
    room = (available_memory() / 2 - cost.once_bytes) // max(1, cost.fold_bytes)
    return int(np.clip(room, 1, worker_count()))


def estimate(
    datasets: Dataset | Sequence[Dataset], settings: Settings, test: Dataset | None = None
) -> Estimate:
    """Forecast an experiment without running any of it.

    Parameters
    ----------
    datasets, settings, test : what `evaluate` would be given, with the files already read.

    Returns
    -------
    Estimate
        Its `seconds` and `memory` in bytes, and the `refusals` of what cannot run.
    """
    seconds, memory, refusals, can_run = 0.0, 0.0, [], False
    datasets = [datasets] if isinstance(datasets, Dataset) else datasets
    try:
        settings = settings_for(settings, datasets)
    except (DataError, SettingsError) as error:
        return Estimate(0, 0, (str(error),), can_run=False)
    for dataset in datasets:
        try:
            check_testable(dataset, settings, test)
        except DataError as error:
            refusals.append(str(error))
            continue
        splits, once = _splits(dataset, settings, test)[0], 0.0
        for job in settings.jobs():
            cost = job_cost(dataset, job, settings, test)
            if why := shortage(cost, settings.method(job.method)):
                refusals.append(f"{job.name} cannot run on {dataset.name}. {why}")
                continue
            can_run = True
            once = max(once, cost.once_seconds)
            seconds += (
                splits * cost.fold_seconds * _fits_in_a_fold(cost, dataset, job, settings, test)
            )
            at_once = min(splits, workers_for(cost))
            memory = max(memory, cost.once_bytes + at_once * cost.fold_bytes)
        seconds += once
    seconds /= worker_count() ** 0.8
    memory += sum(stored_values(dataset.bags.instances).nbytes for dataset in datasets)
    return Estimate(seconds, memory + _PROGRAM_BYTES, tuple(refusals), can_run)
