"""End a command's Snakemake, and its jobs, when the command ends."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from sparsenmf.pipeline.launch import snakemakes_lock

_SECONDS_BETWEEN_LOOKS = 0.1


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
