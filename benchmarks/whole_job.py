"""From the file to the results, beside the cnmf package: `python -m benchmarks.whole_job`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.contenders import HERE, ONE_THREAD, PEERS_PYTHON
from benchmarks.real import real_sets

RANKS = range(5, 11)
RESTARTS = (20, 100)  # our general default, and cnmf's


def seconds(*arguments: object) -> float:
    """From our command to the report, in a new folder, on two cores."""
    with tempfile.TemporaryDirectory() as out:
        program = Path(sys.executable).with_name("sparsenmf")
        command = [str(each) for each in (program, *arguments, "--cores=2", f"--out={out}")]
        started = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        return time.perf_counter() - started


def peers_seconds(path: str, restarts: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [PEERS_PYTHON, HERE / "whole_job_peer.py", path, folder, restarts, *RANKS]
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), env=ONE_THREAD, capture_output=True, check=True)
        return time.perf_counter() - started


def main() -> None:
    for name in ("pbmc_zheng_sorted", "kang_ifnb"):
        run = [
            "run",
            real_sets()[name].path,
            "--preset=single-cell",
            f"--ranks={RANKS[0]}:{RANKS[-1]}",
        ]
        seconds(*run, "--set=max_iter=2", "--set=restarts=1")  # compiles the kernels
        for restarts in RESTARTS:
            ours = seconds(*run, f"--set=restarts={restarts}")
            theirs = peers_seconds(str(real_sets()[name].path), restarts)
            times = f"{ours:.0f} s; cnmf {theirs:.0f} s; {theirs / ours:.1f}"
            print(f"{name}, {restarts} restarts: {times}", flush=True)


if __name__ == "__main__":
    main()
