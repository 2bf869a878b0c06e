"""Threads for NumPy work. Each has one BLAS thread, so results do not depend on their number."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from sys import modules

from threadpoolctl import ThreadpoolController

from mildm_core.progress import holding, step

_workers: ContextVar[int | None] = ContextVar("workers", default=None)
_blas_is_limited: ContextVar[bool] = ContextVar("blas_is_limited", default=False)


@cache
def _cores() -> int:
    from joblib import cpu_count  # knows container limits; slow to import

    return int(cpu_count())


@cache
def _controller(with_scipy: bool) -> ThreadpoolController:
    """Finding the libraries is slow, so do it once, and once more after SciPy loads its BLAS."""
    return ThreadpoolController()


def worker_count() -> int:
    return _workers.get() or _cores()


def using_workers(count: int | None) -> AbstractContextManager[int | None]:
    """Use at most `count` threads in a block. None keeps the enclosing limit."""
    return holding(_workers, count or _workers.get())


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Stop BLAS from starting threads of its own, which would compete with ours."""
    if _blas_is_limited.get():
        yield
        return
    limit = _controller("scipy.linalg" in modules).limit(limits=1, user_api="blas")
    with limit, holding(_blas_is_limited, True):
        yield


def parallel_map[Item, Answer](
    work: Callable[[Item], Answer], items: Sequence[Item]
) -> Iterator[Answer]:
    """Yield `work(item)` in order, computed on threads, with each item a step of the progress.

    Only a few answers wait at a time, and a map inside a map runs on its caller's thread.
    """
    if len(items) == 1:
        yield work(items[0])
        return

    def run(index: int) -> Answer:
        with step(index, len(items)), using_workers(1), holding(_blas_is_limited, True):
            return work(items[index])

    workers = min(worker_count(), len(items))
    # A generator must not leave context variables set while its consumer runs.
    limit = None if _blas_is_limited.get() else _controller("scipy.linalg" in modules)
    restore = limit.limit(limits=1, user_api="blas") if limit else None
    pool = ThreadPoolExecutor(workers, thread_name_prefix="mildm") if workers > 1 else None
    try:
        if pool is None:
            yield from map(run, range(len(items)))
            return
        waiting: deque[Future[Answer]] = deque()
        for index in range(len(items)):
            waiting.append(pool.submit(copy_context().run, run, index))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
        if restore:
            restore.restore_original_limits()
