"""Run Snakemake, with its stages shown in the place of its log."""

import os
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from subprocess import PIPE, STDOUT

from sparsenmf.errors import InputError
from sparsenmf.pipeline import events
from sparsenmf.pipeline.job import OBJECTS_A_COLLECTION, STAGES_VARIABLE, marked_lines
from sparsenmf.progress import Display

# Collecting garbage would take a fifth of its start, and most of its exit.
_MAIN = f"""
import atexit, gc
gc.set_threshold({OBJECTS_A_COLLECTION})
atexit.register(gc.freeze)
from snakemake.cli import main
main()
"""
SNAKEMAKE = [sys.executable, "-c", _MAIN]
_LINES_OF_AN_UNKNOWN_FAILURE = 25


def _stages_in(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8").split("\n")[:-1]  # the last may be half written
    except OSError:
        return []


def _follow(command: list[str], folder: Path) -> tuple[int, str]:
    stages = (folder / events.STAGES).absolute()
    environment = os.environ | {STAGES_VARIABLE: str(stages)}
    output = None
    seen = 0
    with (
        subprocess.Popen(command, stdout=PIPE, stderr=STDOUT, env=environment) as process,
        closing(Display()) as display,
    ):
        while output is None:
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.3)
            for stage in _stages_in(stages)[seen:]:
                display.show(stage)
                seen += 1
            if jobs := events.read(folder / events.PROGRESS):
                display.count_jobs(*jobs)
    return process.returncode, output.decode("utf-8", "replace")


def run_snakemake(arguments: list[str], folder: Path, log: Path) -> None:
    """Run Snakemake, whose working directory is `folder`. A failure raises what its jobs said."""
    events.forget_last_run(folder)
    status, output = _follow([*SNAKEMAKE, *arguments], folder)
    log.parent.mkdir(exist_ok=True)
    log.write_text(output, encoding="utf-8")
    if status:
        said = "\n\n".join(events.read(folder / events.FAILURES)) or marked_lines(output)
        tail = "\n".join(output.splitlines()[-_LINES_OF_AN_UNKNOWN_FAILURE:])
        raise InputError(said or f"{tail}\nThe workflow failed. Its whole log is {log}.")


def planned_files(arguments: list[str]) -> set[str]:
    """Return the outputs of all the jobs, from Snakemake's table of them."""
    listing = subprocess.run([*SNAKEMAKE, *arguments, "--summary"], capture_output=True, text=True)
    rows = [line.split("\t") for line in listing.stdout.splitlines()]
    return {row[0] for row in rows if len(row) > 1}
