"""One run at a time in a folder.

A command holds one lock, and its Snakemake another. The second is held until the jobs have ended,
even if the command was killed.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock, SoftFileLock, Timeout

from sparsenmf.errors import InputError

_SECONDS_TO_TRY = 0.5  # the first try may only clear away a dead process's soft lock
_SECONDS_TO_END = 60  # for the Snakemake of a killed command, which must cancel its jobs


def _acquired(path: Path, seconds: float) -> AbstractContextManager:
    try:
        return FileLock(path, fallback_to_soft=False).acquire(seconds)
    except Timeout:
        raise
    except OSError:  # a file system without flock, where a file that names its process must do
        return SoftFileLock(path.with_suffix(".owner")).acquire(seconds)


def snakemakes_lock(folder: Path) -> AbstractContextManager:
    """Take the lock that a command's Snakemake holds."""
    return _acquired(folder / "snakemake.lock", _SECONDS_TO_END)


@contextmanager
def only_run(out: Path, folder: Path) -> Iterator[None]:
    """Hold `out` for one command, once any earlier Snakemake has ended. `folder` has the locks."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with _acquired(folder / "lock", _SECONDS_TO_TRY):
            with snakemakes_lock(folder):
                pass
            yield
    except Timeout as error:
        message = f"Another run is working in {out}. Wait for it, or use another folder."
        if error.lock_file.endswith(".owner"):
            message += f" If it was killed on another host, delete {error.lock_file}."
        raise InputError(message) from None
