"""Running an experiment's folds on a Dask cluster.

A unit of work is one batch of methods on a run of folds. The data is sent to each worker once, and
the worker then holds it with its distance table.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from math import inf
from time import monotonic, sleep
from typing import Any

from mildm_core.evaluation.cost import Cost
from mildm_core.evaluation.fold_work import Batch, Outcomes
from mildm_core.evaluation.plan import Plan
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.numerics import blocks
from mildm_core.progress import checkpoint
from mildm_core.support.errors import MildmError, SettingsError
from mildm_core.support.parallel import one_blas_thread, using_workers

_UNITS_A_THREAD = 4
_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 30
_POLL_SECONDS = 0.05
_MOST_ATTEMPTS = 3


def _version_finder() -> Callable[[], str]:
    # An inner function travels by value, so it also runs where MILDM is older or absent.
    def version() -> str:
        from hashlib import sha256
        from pathlib import Path

        try:
            import mildm_core
        except ImportError:
            return "none"
        files = sorted(Path(mildm_core.__file__).parent.rglob("*.py"), key=Path.as_posix)
        code = "".join(file.read_text("utf-8") for file in files)
        return f"{mildm_core.__version__} (build {sha256(code.encode()).hexdigest()[:8]})"

    return version


@cache
def _version_here() -> str:
    return _version_finder()()


def _check_version(ours: str, theirs: str) -> None:
    if theirs != ours:
        raise SettingsError(
            f"A Dask worker has MILDM version {theirs}, and this is {ours}, so its figures could "
            "differ. Install the same version on every machine."
        )


def _run_unit(
    version: str, plan: Plan, settings: Settings, jobs: list[Job], folds: range
) -> Outcomes:
    # A worker may have joined since the first check.
    _check_version(version, _version_here())
    batch = Batch(plan, settings, jobs)
    with using_workers(1), one_blas_thread():  # the cluster decides how many run at once
        return [batch.run(index) for index in folds]


@contextmanager
def connected(address: str) -> Iterator[Callable[[Batch, Cost], Callable[[], Outcomes]]]:
    """A runner for `evaluate`."""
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
    try:
        if not client.nthreads():
            raise SettingsError(f"The Dask scheduler at {address} has no workers. Start some.")
        cluster = _Cluster(client)
        for theirs in client.run(_version_finder()).values():
            _check_version(cluster.version, theirs)
        yield cluster.take_on
    finally:
        with suppress(OSError):  # the scheduler may be gone
            client.close(timeout=_CONNECT_SECONDS)


class _Cluster:
    """Once it is lost, every batch that has not finished fails at once, and says why."""

    def __init__(self, client: Any) -> None:
        self.client, self.version = client, _version_finder()()
        self._sent: dict[Plan, Any] = {}
        self._why_lost = ""
        self._asked_at = self._had_workers_at = monotonic()

    def take_on(self, batch: Batch, cost: Cost) -> Callable[[], Outcomes]:
        folds = range(len(batch.plan.splits))
        try:
            count = _UNITS_A_THREAD * max(1, sum(self.client.nthreads().values()))
            units = [folds[part] for part in blocks(len(folds), -(-len(folds) // count))]
            return partial(self._outcomes, batch, {self._submit(batch, u): u for u in units})
        except Exception as error:
            return partial(self._failed, batch, error)

    def _submit(self, batch: Batch, folds: range) -> Any:
        plan = batch.plan
        if plan not in self._sent or self._sent[plan].status != "finished":
            (self._sent[plan],) = self.client.scatter(
                [plan], broadcast=True, hash=False, timeout=_SECONDS_WITHOUT_WORKERS
            )
        arguments = self.version, self._sent[plan], batch.settings, batch.jobs, folds
        return self.client.submit(_run_unit, *arguments, pure=False)

    def _outcomes(self, batch: Batch, units: dict[Any, range]) -> Outcomes:
        try:
            return self._gathered(batch, units)
        except Exception as error:
            return self._failed(batch, error)

    def _failed(self, batch: Batch, error: Exception) -> Outcomes:
        if self.client.status != "running" or isinstance(error, OSError):
            self._why_lost = self._why_lost or "The Dask scheduler stopped answering."
        why = (
            str(error)
            if isinstance(error, MildmError)
            else f"The cluster could not run it: {error}"
        )
        return [[self._why_lost or why] * len(batch.jobs)]

    def _gathered(self, batch: Batch, units: dict[Any, range]) -> Outcomes:
        from distributed import as_completed

        count, done = len(units), dict[int, Outcomes]()
        attempts = dict.fromkeys(units.values(), 1)
        waiting = as_completed(list(units), loop=self.client.loop, raise_errors=False)
        while len(done) < count:
            checkpoint(len(done) / count)
            if not waiting.has_ready():
                self._check_alive()
                sleep(_POLL_SECONDS)
            for future in waiting.next_batch(block=False):
                folds = units.pop(future)
                if future.status in ("finished", "error") or attempts[folds] == _MOST_ATTEMPTS:
                    done[folds.start] = future.result(_SECONDS_WITHOUT_WORKERS)
                    continue
                # The data or the answer went with the last worker that held it.
                self._asked_at = -inf
                while not self._check_alive():
                    checkpoint(len(done) / count)
                    sleep(_POLL_SECONDS)
                attempts[folds] += 1
                units[again := self._submit(batch, folds)] = folds
                waiting.add(again)
        return [outcome for start in sorted(done) for outcome in done[start]]

    def _check_alive(self) -> bool:
        """Whether there are workers. Raises once there have been none for too long."""
        if self._why_lost or self.client.status != "running":
            raise OSError
        now = monotonic()
        if now > self._asked_at + 10 * _POLL_SECONDS:
            self._asked_at = now
            self._had_workers_at = now if self.client.nthreads() else self._had_workers_at
        if now > self._had_workers_at + _SECONDS_WITHOUT_WORKERS:
            self._why_lost = (
                f"The cluster has had no worker for {_SECONDS_WITHOUT_WORKERS} seconds. "
                "Start some, and run it again."
            )
            raise OSError
        return self._had_workers_at == self._asked_at
