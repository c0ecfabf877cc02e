"""Known signatures in tumours: `python -m benchmarks.signatures [PART ...]`.

The parts are assign, peer, intervals, extract and all_tumours.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from benchmarks.contenders import HERE, ONE_THREAD
from benchmarks.real import SHARED
from sparsenmf import analyze, assign
from sparsenmf.report.tsv import write_tsv
from sparsenmf.solvers.factors import unit_rows

SYNTHETIC = ["synsig_pancreas", "synsig_bladder_melanoma", "synsig_flat_3_5_40"]
COSMIC = SHARED / "real/cosmic_reference/cosmic_v3_sbs_grch37.tsv"
_PEER_PYTHON = HERE.parent / ".venv/signatures/bin/python"
_EVERY = {"pcawg_breast": 2}  # the peer is slow, so both get every tenth tumour of the others


def table_of(name: str, file: str) -> pd.DataFrame:
    return pd.read_csv(SHARED / "real" / name / file, sep="\t", index_col=0)


def cohort(name: str, every: int = 1, mutations: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The catalogue, thinned to about so many mutations a tumour, and its truth by tumour."""
    counts = table_of(name, "matrix.tsv.gz").iloc[:, ::every]
    file = "true_activities.tsv" if name in SYNTHETIC else "published_activities.tsv"
    truth = table_of(name, file)[counts.columns].T
    if mutations:
        kept = (mutations / counts.sum()).clip(upper=1)
        counts[:] = np.random.default_rng(0).binomial(counts, kept)
    return counts, truth


def accuracy(found: pd.DataFrame, truth: pd.DataFrame) -> dict[str, float]:
    found, truth = found.align(truth, fill_value=0)
    ours = found.to_numpy() >= 0.5
    theirs = truth.to_numpy() >= 0.5
    gaps = found.div(found.sum(axis=1), axis=0) - truth.div(truth.sum(axis=1), axis=0)
    return {
        "f1": 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()),
        "misplaced": gaps.abs().sum(axis=1).mean() / 2,
        "median": float(np.median(ours.sum(axis=1))),
    }


def _by_peer(counts: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # It matches the channels by their order.
        reference = pd.read_csv(COSMIC, sep="\t", index_col=0)
        for file, table in (("counts.txt", counts), ("reference.txt", reference)):
            table.sort_index().rename_axis("MutationType").to_csv(folder / file, sep="\t")
        command = [str(_PEER_PYTHON), str(HERE / "signatures_peer.py"), name]
        subprocess.run(command, env=ONE_THREAD, capture_output=True, check=True)
        found = pd.read_csv(next(folder.rglob("*_Activities.txt")), sep="\t", index_col=0)
        return found, float((folder / "seconds").read_text())


def _timed(counts: pd.DataFrame, **keys: Any) -> tuple[Any, float]:
    with warnings.catch_warnings(action="ignore"):
        assign(counts.iloc[:, :1], COSMIC, **keys)  # loads the kernels
        started = time.perf_counter()
        return assign(counts, COSMIC, **keys), time.perf_counter() - started


def beside_the_peer(task: tuple[str, int]) -> dict[str, Any]:
    name, mutations = task
    counts, truth = cohort(name, _EVERY.get(name, 10), mutations)
    ours, seconds = _timed(counts, intervals=False, threads=1)
    theirs, their_seconds = _by_peer(counts)
    row = {"set": name, "mutations": mutations, "speed": their_seconds / seconds}
    row |= accuracy(ours.H, truth)
    return row | {f"peer_{key}": value for key, value in accuracy(theirs, truth).items()}


def whole_cohort(name: str) -> dict[str, Any]:
    counts, truth = cohort(name)
    return {"set": name} | accuracy(_timed(counts, intervals=False, threads=1)[0].H, truth)


def intervals(name: str) -> dict[str, Any]:
    counts, truth = cohort(name, every=4)
    found, _ = _timed(counts, threads=1)
    true = truth.reindex(columns=found.H.columns, fill_value=0).to_numpy()
    low = found.low.to_numpy()
    high = found.high.to_numpy()
    present = true >= 0.5
    return {
        "set": name,
        "covered": ((low <= true) & (true <= high))[present].mean(),
        "absent_excluded": (low[~present] > 0).mean(),
        "median_width": np.median((high - low)[present] / true[present]),
    }


def extraction(name: str) -> dict[str, Any]:
    counts = table_of(name, "matrix.tsv.gz")
    truth = table_of(name, "true_signatures.tsv").loc[counts.index]
    with warnings.catch_warnings(action="ignore"):
        answer = analyze(counts, preset="signatures", threads=1, progress=False)
    cosines = unit_rows(truth.to_numpy().T) @ unit_rows(answer.W.to_numpy().T).T
    found = (cosines[linear_sum_assignment(cosines >= 0.9, maximize=True)] >= 0.9).sum()
    row = {"set": name, "true": len(cosines), "k": answer.k, "evidence": answer.evidence}
    return row | {"found": found, "f1": 2 * found / sum(cosines.shape)}


def main(parts: list[str]) -> None:
    names = [*SYNTHETIC, "pcawg_breast"]
    jobs: dict[str, tuple[Any, list[Any]]] = {
        "assign": (whole_cohort, names),
        "peer": (beside_the_peer, [*product(SYNTHETIC, (0, 1000, 100)), (names[-1], 0)]),
        "intervals": (intervals, SYNTHETIC),
        "extract": (extraction, SYNTHETIC),
    }
    for part in (each for each in jobs if each in parts or not parts):
        with ProcessPoolExecutor() as pool:
            table = pd.DataFrame(pool.map(*jobs[part]))
        write_tsv(f"results/benchmarks/signatures_{part}.tsv", table)
        print(table.round(3).to_string(), flush=True)
    if "all_tumours" in parts or not parts:
        found, seconds = _timed(table_of("pcawg_all", "matrix.tsv.gz"), threads=2)
        print(f"pcawg_all, with intervals, on two threads: {seconds:.0f} s. {found}")


if __name__ == "__main__":
    main(sys.argv[1:])
