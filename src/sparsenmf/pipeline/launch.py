"""Run Snakemake, with a progress bar in the place of its log."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from sparsenmf.errors import InputError
from sparsenmf.pipeline import events
from sparsenmf.pipeline.job import OBJECTS_A_COLLECTION, marked_lines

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


def _follow(command: list[str], folder: Path) -> tuple[int, str]:
    pause = 0.1 if sys.stderr.isatty() else 15
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process,
        tqdm(unit="job", leave=False, delay=2, mininterval=pause) as bar,
    ):
        while True:
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.3)
                return process.returncode, output.decode("utf-8", "replace")
            if progress := events.read(folder / events.PROGRESS):
                done, bar.total = progress
                bar.update(done - bar.n)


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
