"""Threads that cannot change a result: the blocks depend on the problem's size alone."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, lru_cache
from itertools import pairwise
from threading import Event
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Span = tuple[int, int]
Item = TypeVar("Item")
Result = TypeVar("Result")
Other = TypeVar("Other")

_WORK_PER_BLOCK = 2_000_000  # multiply-adds: less does not repay waking a thread
_MAX_BLOCKS = 8
HELPER = "sparsenmf"  # how the names of our threads start


@lru_cache(maxsize=256)
def spans(length: int, work: int) -> tuple[Span, ...]:
    """Cut range(length) into 1, 2, 4 or 8 blocks."""
    count = 1
    while count < _MAX_BLOCKS and 2 * count * _WORK_PER_BLOCK <= work and 2 * count <= length:
        count *= 2
    return tuple(pairwise(length * block // count for block in range(count + 1)))


def usable_cores() -> int:
    """Count the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """Return this process's pool of threads, since a fork does not inherit threads."""
    return ThreadPoolExecutor(threads, HELPER)


class _Abandoned(BaseException):
    """The signal that ends a helper's task once the caller has failed, or has been interrupted."""


_stops: ContextVar[tuple[Event, ...]] = ContextVar("stops", default=())  # of a helper's callers


def _submitted(task: Callable[[], Result], stop: Event, threads: int) -> Future[Result]:
    """Give a task to the next idle helper. Setting `stop` abandons it."""

    def help_out() -> Result:
        _stops.set((*_stops.get(), stop))
        with one_openmp_thread():
            return task()

    return _pool(threads, os.getpid()).submit(copy_context().run, help_out)


@contextmanager
def _stop_on_failure() -> Iterator[Event]:
    stop = Event()
    try:
        yield stop
    except BaseException:
        stop.set()
        raise


def in_order(task: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """Apply `task` to every item, with the help of any threads that are or become idle."""
    # Only the main thread hears Ctrl-C. Every product of a fit comes by here, so helpers look now.
    if any(map(Event.is_set, _stops.get())):
        raise _Abandoned
    items = list(items)
    if threads == 1 or len(items) <= 1:
        return [task(item) for item in items]
    waiting = iter(range(len(items)))
    results: dict[int, Result] = {}

    def work() -> None:
        try:
            for place in waiting:
                results[place] = task(items[place])
        finally:
            list(waiting)  # after a failure, the others take nothing new

    with _stop_on_failure() as stop:
        helpers = [_submitted(work, stop, threads) for _ in range(threads - 1)]
        work()  # putting the caller to sleep and waking another costs a short task's time
        for helper in helpers:
            if not helper.cancel():  # one that has not begun is waiting behind other work
                helper.result()
    return [results[place] for place in range(len(items))]


def together(
    first: Callable[[], Result], second: Callable[[], Other], threads: int
) -> tuple[Result, Other]:
    """Run two stages side by side, so that each uses the threads that the other leaves idle.

    The caller only waits, and must not be a helper itself. If both fail, it gets the first's error.
    """
    if threads == 1:
        return first(), second()
    # Libraries change the filters of warnings for a moment, which two threads can make lasting.
    with warnings.catch_warnings(), _stop_on_failure() as stop:
        futures = _submitted(first, stop, threads), _submitted(second, stop, threads)
        return futures[0].result(), futures[1].result()


@lru_cache(maxsize=1)
def _libraries(_modules: int) -> ThreadpoolController:
    return ThreadpoolController()


def _loaded_libraries() -> ThreadpoolController:
    """Return the libraries that have threads. The search is slow, so only an import repeats it."""
    return _libraries(len(sys.modules))


def one_blas_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread in a `with` block, since other counts give other bits."""
    return _loaded_libraries().limit(limits=1, user_api="blas")


def one_openmp_thread() -> AbstractContextManager[object]:
    """Limit OpenMP to one thread in a `with` block, which each of our threads must do."""
    return _loaded_libraries().limit(limits=1, user_api="openmp")


@contextmanager
def same_bits_as_a_job() -> Iterator[None]:
    """Limit libraries to one thread, as a job does, since more threads give other bits."""
    import scipy.linalg  # noqa: F401 (its BLAS must be loaded to be limited)

    with _loaded_libraries().limit(limits=1):
        yield
