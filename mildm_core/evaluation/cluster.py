"""Running an experiment's folds on a Dask cluster.

A unit of work is one batch of methods on a run of folds. The data is a task of its own, so a
worker holds it once, with its distance table, and the scheduler can send it again if one dies.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from mildm_core.errors import SettingsError
from mildm_core.evaluation.cost import Cost
from mildm_core.evaluation.fold_work import Batch, Outcomes
from mildm_core.evaluation.plan import Plan
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.numerics import blocks
from mildm_core.parallel import one_blas_thread, using_workers
from mildm_core.progress import checkpoint

_UNITS_A_THREAD = 4
_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2


def _held(plan: Plan) -> Plan:
    return plan


def _run_unit(plan: Plan, settings: Settings, jobs: list[Job], folds: range) -> Outcomes:
    batch = Batch(plan, settings, jobs)
    with using_workers(1), one_blas_thread():  # the cluster decides how many run at once
        return [batch.run(index) for index in folds]


@contextmanager
def connected(address: str) -> Iterator[Callable[[Batch, Cost], Callable[[], Outcomes]]]:
    """A runner for `evaluate`. The scheduler and its workers need the same version of MILDM."""
    try:
        from distributed import Client
    except ImportError as error:
        raise SettingsError(
            "A cluster needs Dask. Install MILDM with its cluster extra: pip install '.[cluster]'"
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SettingsError(
            f"No Dask scheduler answered at {address}. Check that it runs, and its address."
        ) from error
    with client:
        if not client.nthreads():
            raise SettingsError(f"The Dask scheduler at {address} has no workers. Start some.")
        yield partial(_submit, client, {})


def _submit(client: Any, sent: dict[Plan, Any], batch: Batch, cost: Cost) -> Callable[[], Outcomes]:
    if batch.plan not in sent:
        sent[batch.plan] = client.submit(_held, batch.plan, pure=False)
    folds = range(len(batch.plan.splits))
    units = _UNITS_A_THREAD * max(1, sum(client.nthreads().values()))
    arguments = sent[batch.plan], batch.settings, batch.jobs
    futures = [
        client.submit(_run_unit, *arguments, folds[part], pure=False)
        for part in blocks(len(folds), -(-len(folds) // units))
    ]
    return partial(_collect, futures, batch)


def _collect(futures: list[Any], batch: Batch) -> Outcomes:
    outcomes: Outcomes = []
    for index, future in enumerate(futures):
        answer = None
        while answer is None:
            checkpoint(index / len(futures))
            try:
                with suppress(TimeoutError):
                    answer = future.result(_POLL_SECONDS)
            except Exception as error:
                return [[f"The cluster could not run it: {error}"] * len(batch.jobs)]
        outcomes += answer
    return outcomes
