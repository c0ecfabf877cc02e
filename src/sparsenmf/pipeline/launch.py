"""Run Snakemake: once at a time in a folder, with its stages shown, and ended with its command.

A command holds one lock, and its Snakemake another. The second is held until the jobs have ended,
even if the command was killed.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil
from filelock import FileLock, SoftFileLock, Timeout

from sparsenmf.errors import InputError
from sparsenmf.pipeline import events
from sparsenmf.pipeline.job import OBJECTS_A_COLLECTION, STAGES_VARIABLE, marked_lines
from sparsenmf.progress import Display

_SECONDS_TO_TRY = 0.5  # the first try may only clear away a dead process's soft lock
_SECONDS_TO_END = 60  # for the Snakemake of a killed command, which must cancel its jobs
# Collecting garbage would take a fifth of its start, and most of its exit.
_MAIN = f"""
import atexit, gc, pathlib, sys
gc.set_threshold({OBJECTS_A_COLLECTION})
atexit.register(gc.freeze)
from snakemake.cli import main
from sparsenmf.pipeline.launch import tethered
with tethered(int(sys.argv.pop(1)), pathlib.Path(sys.argv.pop(1))):
    main()
"""
_LINES_OF_AN_UNKNOWN_FAILURE = 25
_SECONDS_BETWEEN_LOOKS = 0.1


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


def _stages_in(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8").split("\n")[:-1]  # the last may be half written
    except OSError:
        return []


def _follow(command: list[str], folder: Path) -> tuple[int, str]:
    stages = (folder / events.STAGES).absolute()
    environment = os.environ | {STAGES_VARIABLE: str(stages)}
    status = None
    seen = 0
    with (
        # A pipe would break when we are killed, and the folder's own disk may be full.
        TemporaryFile() as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process,
        closing(Display()) as display,
    ):
        while status is None:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(timeout=0.3)
            for stage in _stages_in(stages)[seen:]:
                display.show(stage)
                seen += 1
            if jobs := events.read(folder / events.PROGRESS):
                display.count_jobs(*jobs)
        output.seek(0)
        return status, output.read().decode("utf-8", "replace")


def run_snakemake(arguments: list[str], folder: Path, log: Path) -> None:
    """Run Snakemake, whose working directory is `folder`. A failure raises what its jobs said.

    The caller holds `only_run`, with its locks beside the log.
    """
    events.forget_last_run(folder)
    command = [sys.executable, "-c", _MAIN, str(os.getpid()), str(log.absolute().parent)]
    status, output = _follow([*command, *arguments], folder)
    log.write_text(output, encoding="utf-8")
    message = "\n\n".join(events.read(folder / events.MESSAGES))
    if status:
        tail = "\n".join(output.splitlines()[-_LINES_OF_AN_UNKNOWN_FAILURE:])
        unknown = f"{tail}\nThe workflow failed. Its whole log is {log}."
        raise InputError(message or marked_lines(output) or unknown)
    if message:
        print(message, file=sys.stderr)


def _interrupt_after(command: int) -> None:
    while os.getppid() == command:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    # Listed first, to spare the processes with which Snakemake then cancels a cluster's jobs.
    jobs = psutil.Process().children(recursive=True)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
    for job in jobs:
        with suppress(psutil.Error):
            job.kill()


@contextmanager
def tethered(command: int, folder_of_locks: Path) -> Iterator[None]:
    """Hold Snakemake's lock, and act as on Ctrl-C once the process `command` is gone."""
    with snakemakes_lock(folder_of_locks):
        if os.getppid() != command:
            raise SystemExit(1)
        # Not SIGINT, which a command in the background ignores.
        signal.signal(signal.SIGUSR1, signal.default_int_handler)
        threading.Thread(target=_interrupt_after, args=[command], daemon=True).start()
        yield
