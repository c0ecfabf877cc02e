"""Write files in several processes, since drawing and formatting hold Python's lock."""

import gc
import multiprocessing
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from sparsenmf.pipeline.job import OBJECTS_A_COLLECTION
from sparsenmf.solvers.parallel import HELPER

Writer = Callable[[], None]
_MOST_PROCESSES = 4  # the longest writer takes about a quarter of the time of all
_writers: list[Writer] = []  # a forked process inherits them, with all their data


def _can_fork() -> bool:
    """Return whether no thread of the caller's could be holding a lock. Only Linux forks safely."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    are_idle = all(each.name.startswith((HELPER, "tqdm_monitor")) for each in others)
    return sys.platform == "linux" and are_idle and not multiprocessing.current_process().daemon


def _write(place: int) -> None:
    gc.freeze()  # or each collection would visit, and so copy, all that was inherited
    gc.set_threshold(OBJECTS_A_COLLECTION)
    _writers[place]()


def write_all(writers: list[Writer], cores: int) -> None:
    """Call every writer. None may need another."""
    if cores == 1 or not _can_fork():
        for write in writers:
            write()
        return
    _writers[:] = writers
    forking = multiprocessing.get_context("fork")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=DeprecationWarning),  # about threads
            ProcessPoolExecutor(min(cores, _MOST_PROCESSES), forking) as pool,
        ):
            list(pool.map(_write, range(len(writers))))
    finally:
        _writers.clear()
