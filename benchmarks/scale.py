"""Large studies, from the files to the report: `python -m benchmarks.scale [PART ...]`.

A part is a number of cells, or `in_memory`. A million cells need 25 GB of disk.
"""

import re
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
from scipy import sparse

from benchmarks import cases
from benchmarks.study import write_study
from sparsenmf import analyze, factorize
from sparsenmf.data.preparation import fitted_part
from sparsenmf.render.tsv import read_tsv, write_tsv
from sparsenmf.results.separation import adjusted_rand, crossed
from sparsenmf.runs.components import matching
from sparsenmf.solvers.factors import unit_rows

KEYS: dict[str, Any] = {"preset": "single-cell", "adjust": ["file"]}
_LOG = re.compile(r"logs/datasets/\w+/(?:steps/|fits/)?([a-z]+)")
_ASKED = re.compile(r"log: (\S+)\n(?:    .*\n)*?    resources:.* mem_mb=(\d+)")


def watched(command: list[str]) -> pd.DataFrame:
    """Run a workflow, and sample each job's life and peak memory, by the name of its log."""
    jobs: dict[int, dict[str, Any]] = {}
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as run:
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


def cosines(truth: np.ndarray, found: np.ndarray, weighed: bool = True) -> np.ndarray:
    """One to one, with genes weighed by their noise. Unweighed, any two types reach 0.9."""
    weights = (truth.mean(axis=1, keepdims=True) + 1e-12) ** (-0.5 * weighed)
    ours = np.pad(found * weights, ((0, 0), (0, max(0, truth.shape[1] - found.shape[1])))).T
    theirs = (truth * weights).T
    return (unit_rows(theirs) * unit_rows(ours[matching(theirs, ours)])).sum(axis=1)


def best_f1(types: np.ndarray, groups: np.ndarray) -> np.ndarray:
    counts = crossed(types, groups)
    return (2 * counts / (counts.sum(axis=1)[:, None] + counts.sum(axis=0))).max(axis=1)


def recovered(W: pd.DataFrame, groups: pd.Series, types: np.ndarray) -> pd.DataFrame:
    truth, shares = cases.cell_types()
    codes = pd.factorize(groups)[0]
    print(f"k = {W.shape[1]}, {groups.nunique()} groups, ARI {adjusted_rand(types, codes):.3f}")
    found = {"cosine": cosines(truth, W.to_numpy()), "f1": best_f1(types, codes)}
    found["plain_cosine"] = cosines(truth, W.to_numpy(), weighed=False)
    return pd.DataFrame(found, pd.Index(shares.round(4), name="share")).round(3)


def measure(cells: int, scratch: Path) -> pd.DataFrame:
    types = write_study(scratch / "study", cells)
    out = scratch / "out"
    command = [str(Path(sys.executable).with_name("sparsenmf")), "run", f"{scratch}/study/donor*"]
    command += [f"--out={out}", "--cores=2", *(f"--set={k}={v}" for k, v in KEYS.items())]
    started = time.perf_counter()
    table = watched(command)
    print(f"{cells:,} cells: {time.perf_counter() - started:.0f} s")
    asked = _ASKED.findall((out / ".sparsenmf/snakemake.log").read_text())
    stages = [found.group(1) for log, _ in asked if (found := _LOG.search(log))]
    table["asked_mb"] = pd.Series([int(mb) for _, mb in asked], stages).groupby(level=0).min()
    print(table.round().to_string())
    folder = out / "results/datasets/study"
    W = read_tsv(folder / "W.tsv").set_index("feature")
    print(recovered(W, read_tsv(folder / "groups.tsv").group, types), flush=True)
    return table


def against_memory(scratch: Path, cells: int = 100_000) -> None:
    """W by shards against W in memory, and what a fit that starts from the truth finds."""
    types = write_study(scratch, cells)
    sharded = analyze(f"{scratch}/donor*", progress=False, **KEYS)
    print(recovered(sharded.W, sharded.groups, types))
    whole = analyze(f"{scratch}/donor*", progress=False, shards_from=cells, **KEYS)
    print(recovered(whole.W, whole.groups, types))
    for answer in (sharded, sharded.at(k=whole.k)):
        alike = [cosines(whole.W.to_numpy(), answer.W.to_numpy(), each) for each in (False, True)]
        print(
            f"At k = {answer.k}, against the fit in memory, plain and weighed:", np.round(alike, 4)
        )

    data = sharded._result.data
    values = sparse.hstack([fitted_part(piece, data.feature_scale) for _, piece in data.pieces()])
    truth, _ = cases.cell_types()
    start = fitted_part(truth, data.feature_scale), np.eye(truth.shape[1])[:, types]
    converged = factorize(values, truth.shape[1], "hals", init=start, tol=1e-6, threads=2).W
    scale = data.feature_scale[data.feature_scale > 0, None]
    print("From the truth:", cosines(start[0] / scale, converged / scale).round(3), flush=True)


def main(parts: list[str]) -> None:
    warnings.simplefilter("ignore")
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            if part.isdecimal():
                write_tsv(f"results/benchmarks/scale_{part}.tsv", measure(int(part), Path(scratch)))
            else:
                against_memory(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:] or ["100000", "1000000", "in_memory"])
