"""Running data sets × methods × classifiers on the same folds."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from platform import python_version
from sys import modules
from time import perf_counter
from typing import Any, NamedTuple

from mildm_core import __version__
from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.cost import Cost, affords_quick_calibration, job_cost, shortage
from mildm_core.evaluation.defaults import settings_for
from mildm_core.evaluation.fold_work import Batch, Outcomes
from mildm_core.evaluation.local import run_here
from mildm_core.evaluation.plan import as_dataset, make_plan, read_test_file
from mildm_core.evaluation.results import Failure, MethodResult, Result
from mildm_core.evaluation.rows import baseline_row, method_row
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.progress import Progress, reporting_to, step
from mildm_core.support.errors import Cancelled, DataError, SettingsError
from mildm_core.support.frames import is_frame
from mildm_core.support.parallel import one_blas_thread, using_workers
from mildm_core.support.wording import name_some

Data = Dataset | str | Path
Runner = Callable[[Batch, Cost], Callable[[], Outcomes]]
"""Takes on a batch, and returns a function that waits for its outcomes."""


class _Waiting(NamedTuple):
    baseline: MethodResult
    jobs: list[Job]
    seconds: float
    outcomes: Callable[[], Outcomes]


def evaluate(
    data: Data | Sequence[Data],
    settings: Settings | None = None,
    *,
    test: Data | None = None,
    progress: Progress | None = None,
    on_result: Callable[[Result], None] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **choices: Any,
) -> Result:
    """Test methods on one or more data sets.

    Parameters
    ----------
    data : a `Dataset`, the path of a file or a long DataFrame, or a list of those.
    settings, choices : a `Settings`, or its fields as keywords, or both.
    test : train on all the data and test on this, in place of folds.
    progress : if it raises `Cancelled`, the methods that have finished are returned.
    on_result : called with the result so far whenever a method finishes.
    workers : the most threads to use. Results do not depend on it.
    scheduler : the address of a Dask scheduler to run on.

    Returns
    -------
    Result
        A method that fails is recorded in its `failures` while the others go on. So is a data set
        that cannot be learned from, unless it is the only one.

    Examples
    --------
    >>> result = evaluate("molecules.arff", methods=["MILMR", mildm.MILR(ridge=5)], repeats=1)
    >>> [row.name for row in result.rows]
    ['MILMR + ib1', 'MILR(ridge=5)']
    """
    settings = replace(settings, **choices) if settings else Settings(**choices)
    given: list[Any] = [data] if isinstance(data, Data) or is_frame(data) else list(data)
    if not given:
        raise SettingsError("Choose at least one data set.")
    datasets = _named_apart(list(map(as_dataset, given)))
    settings = settings_for(settings, datasets)
    if test is not None and not isinstance(test, Dataset):
        test = read_test_file(test, datasets[0])
    if test is not None and (settings.holdout is not None or settings.leave_one_out):
        raise SettingsError("A test file takes the place of a split or folds. Choose only one.")
    start, order = perf_counter(), {job: i for i, job in enumerate(settings.jobs())}
    versions = {"mildm": __version__, "Python": python_version()}
    versions |= {name: modules[name].__version__ for name in ("numpy", "scipy", "sklearn")}
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    result = Result(settings, started=now, versions=versions)
    with suppress(Cancelled), ExitStack() as stack:
        for context in reporting_to(progress), using_workers(workers), one_blas_thread():
            stack.enter_context(context)
        runner: Runner = lambda batch, cost: partial(run_here, batch, cost)  # noqa: E731
        if scheduler:
            from mildm_core.evaluation.cluster import connected

            runner = stack.enter_context(connected(scheduler))
        for baselines, rows, failures in _findings(datasets, settings, test, runner):
            baselines = (*result.baselines, *baselines)
            trials = [baseline.trial for baseline in baselines]
            rows = [replace(row, place=order[Job(row.method, row.classifier)]) for row in rows]
            rows = sorted(
                (*result.rows, *rows),
                key=lambda row: (trials.index(row.trial), order[Job(row.method, row.classifier)]),
            )
            result = replace(
                result,
                rows=tuple(rows),
                baselines=baselines,
                failures=(*result.failures, *failures),
                seconds=perf_counter() - start,
            )
            if on_result and (result.rows or result.failures):
                on_result(result)
        result = replace(result, finished=True)
    return result


def _named_apart(datasets: list[Dataset]) -> list[Dataset]:
    """Files of one name, from different folders, must not share rows in a table."""
    counts, named = Counter(dataset.name for dataset in datasets), []
    for number, dataset in enumerate(datasets, 1):
        clash = counts[dataset.name] > 1
        named.append(replace(dataset, name=f"{dataset.name} ({number})") if clash else dataset)
    return named


def _batches(jobs: list[Job], settings: Settings) -> list[list[Job]]:
    """Mappings that share scores, neighbours or a fold's own table go together."""
    together: dict[object, list[Job]] = {}
    for job in jobs:
        entry = settings.method(job.method)
        key: object = job
        if entry.kind == "mapping":
            key = "standardised table" if settings.standardise else entry.shares_work or entry.name
        together.setdefault(key, []).append(job)
    return list(together.values())


def _findings(
    datasets: list[Dataset], settings: Settings, test: Dataset | None, runner: Runner
) -> Iterator[tuple[Sequence[MethodResult], Sequence[MethodResult], Sequence[Failure]]]:
    """Yield new baselines, rows and failures as they come.

    Every batch is handed to the runner before any is waited for, which keeps a cluster busy.
    """
    waiting: deque[_Waiting] = deque()
    for dataset in datasets:
        try:
            with step(0, 1, f"Preparing {dataset.name}", 0):
                plan = make_plan(dataset, settings, test)
        except DataError as error:
            if len(datasets) == 1:
                raise
            yield [], [], [Failure(dataset.name, None, None, str(error))]
            continue
        baseline = baseline_row(plan)
        costs = {job: job_cost(dataset, job, settings, test) for job in settings.jobs()}
        quick = [
            job for job in costs if affords_quick_calibration(costs[job], dataset, settings, test)
        ]
        plan = replace(plan, quickly_calibrated=frozenset(quick))
        shortages = {job: shortage(costs[job], settings.method(job.method)) for job in costs}
        refused = {job: why for job, why in shortages.items() if why}
        yield [baseline], [], [Failure(dataset.name, *job, why) for job, why in refused.items()]
        seconds = {
            job: c.once_seconds + len(plan.splits) * c.fold_seconds for job, c in costs.items()
        }
        batches = _batches([job for job in costs if job not in refused], settings)
        # The quickest first, so that there is soon something to look at.
        for length, jobs in sorted((sum(map(seconds.__getitem__, jobs)), jobs) for jobs in batches):
            largest = max((costs[job] for job in jobs), key=lambda cost: cost.least_bytes)
            outcomes = runner(Batch(plan, settings, jobs), largest)
            waiting.append(_Waiting(baseline, jobs, length + 1e-6, outcomes))
    done, total = 0.0, sum(batch.seconds for batch in waiting)
    while waiting:  # letting go of each batch frees its data set's distance table
        baseline, jobs, length, outcomes = waiting.popleft()
        names = name_some(list(dict.fromkeys(job.method for job in jobs)), 4)
        with step(done, total, f"{names} on {baseline.trial.name}", length):
            by_fold = outcomes()
        done += length
        yield [], *_gathered(jobs, by_fold, baseline)


def _gathered(
    jobs: list[Job], by_fold: list[list[Any]], baseline: MethodResult
) -> tuple[list[MethodResult], list[Failure]]:
    rows, failures = [], []
    for job, outcomes in zip(jobs, zip(*by_fold, strict=True), strict=True):
        if why := next((each for each in outcomes if isinstance(each, str)), None):
            failures.append(Failure(baseline.trial.name, *job, why))
        else:
            rows.append(method_row(job, list(outcomes), baseline))
    return rows, failures
