"""Run Snakemake, with its stages shown in the place of its log."""

import os
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryFile

from sparsenmf.errors import InputError
from sparsenmf.pipeline import events
from sparsenmf.pipeline.job import OBJECTS_A_COLLECTION, STAGES_VARIABLE, marked_lines
from sparsenmf.progress import Display

# Collecting garbage would take a fifth of its start, and most of its exit.
_MAIN = f"""
import atexit, gc, pathlib, sys
gc.set_threshold({OBJECTS_A_COLLECTION})
atexit.register(gc.freeze)
from snakemake.cli import main
from sparsenmf.pipeline.tether import tethered
with tethered(int(sys.argv.pop(1)), pathlib.Path(sys.argv.pop(1))):
    main()
"""
_LINES_OF_AN_UNKNOWN_FAILURE = 25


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
    said = "\n\n".join(events.read(folder / events.MESSAGES))
    if status:
        tail = "\n".join(output.splitlines()[-_LINES_OF_AN_UNKNOWN_FAILURE:])
        unknown = f"{tail}\nThe workflow failed. Its whole log is {log}."
        raise InputError(said or marked_lines(output) or unknown)
    if said:
        print(said, file=sys.stderr)
