"""Large studies, from the files to the report: `python -m benchmarks.scale [PART ...]`.

A part is a number of cells, on which we race the last release, or `in_memory`.
A million cells need 25 GB of disk.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from sklearn.metrics import adjusted_rand_score

from benchmarks import cases
from benchmarks.study import write_study
from benchmarks.versions import PROGRAM, RELEASE, Version
from sparsenmf import analyze
from sparsenmf.analysis.groups.grouping import crossed
from sparsenmf.experiments.components import matching
from sparsenmf.experiments.report.tsv import read_tsv, write_tsv
from sparsenmf.solvers.factors import unit_rows

KEYS: dict[str, Any] = {"preset": "single-cell", "adjust": ["file"]}
_LOG = re.compile(r"logs/datasets/\w+/(?:passes/|fits/)?([a-z]+)")


def watched(command: list[str], environment: dict[str, str]) -> pd.DataFrame:
    """Run a workflow, and sample each job's life and peak memory, by the name of its log."""
    jobs: dict[int, dict[str, Any]] = {}
    with psutil.Popen(command, stdout=subprocess.DEVNULL, env=environment) as run:
        while run.poll() is None:
            for child in run.children(recursive=True):
                try:
                    if child.pid not in jobs:
                        found = _LOG.search(" ".join(file.path for file in child.open_files()))
                        if not found:
                            continue
                        is_helper = child.ppid() in jobs
                        jobs[child.pid] = {"stage": found.group(1), "counts": not is_helper}
                    job = jobs[child.pid]
                    job["seconds"] = (time.time() - child.create_time()) * job["counts"]
                    status = Path(f"/proc/{child.pid}/status").read_text()
                    job["peak_mb"] = int(status.split("VmHWM:")[1].split()[0]) / 1000
                except (psutil.Error, OSError, IndexError):
                    continue
            time.sleep(0.2)
    if run.returncode:
        raise RuntimeError("the workflow failed")
    stages = pd.DataFrame(jobs.values()).groupby("stage", sort=False)
    return stages.agg({"seconds": "sum", "peak_mb": "max"})


def best_f1(types: np.ndarray, groups: np.ndarray) -> np.ndarray:
    counts = crossed(types, groups)
    return (2 * counts / (counts.sum(axis=1)[:, None] + counts.sum(axis=0))).max(axis=1)


def recovered(groups: pd.Series, types: np.ndarray) -> pd.Series:
    """Return each type's F1, by its share of the cells."""
    codes = pd.factorize(groups)[0]
    print(f"{groups.nunique()} groups, ARI {adjusted_rand_score(types, codes):.3f}")
    return pd.Series(best_f1(types, codes), cases.cell_types()[1].round(4)).round(3)


def measure(version: Version, types: np.ndarray, scratch: Path) -> pd.DataFrame:
    out = scratch / "out"
    command = [PROGRAM, "run", f"{scratch}/study/donor*", f"--out={out}", "--cores=2"]
    command += [f"--set={key}={value}" for key, value in KEYS.items()]
    started = time.perf_counter()
    table = watched(command, version.environment)
    print(f"{version.name}, {len(types):,} cells: {time.perf_counter() - started:.0f} s")
    print(table.round().to_string())
    print(recovered(read_tsv(out / "results/datasets/study/groups.tsv").group, types), flush=True)
    shutil.rmtree(out)
    return table.assign(version=version.name)


def race(cells: int, scratch: Path) -> pd.DataFrame:
    types = write_study(scratch / "study", cells)
    return pd.concat(measure(each, types, scratch) for each in (Version(), Version(RELEASE)))


def against_memory(scratch: Path, cells: int = 100_000) -> None:
    """The groups and W by shards, against those in memory."""
    types = write_study(scratch, cells)
    sharded = analyze(f"{scratch}/donor*", progress=False, **KEYS)
    print(recovered(sharded.groups, types))
    whole = analyze(f"{scratch}/donor*", progress=False, shards_from=cells, **KEYS)
    print(recovered(whole.groups, types))
    first, second = (unit_rows(each.W.to_numpy().T) for each in (whole, sharded.at(k=whole.k)))
    print(f"Cosines at k = {whole.k}:", (first * second[matching(first, second)]).sum(axis=1))


def main(parts: list[str]) -> None:
    warnings.simplefilter("ignore")
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            if part.isdecimal():
                write_tsv(f"results/benchmarks/scale_{part}.tsv", race(int(part), Path(scratch)))
            else:
                against_memory(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:] or ["100000", "1000000", "in_memory"])
