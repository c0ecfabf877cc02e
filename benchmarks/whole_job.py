"""The time to an answer: `python -m benchmarks.whole_job [PART ...]`.

The parts bulk, cells, text, signatures, save and run race the last release, at the defaults, with
warm kernels and every core. The parts cnmf and scanpy race those peers.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from statistics import median
from typing import Any

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.contenders import HERE, ONE_THREAD, PEERS_PYTHON
from benchmarks.real import SHARED, RealSet, real_sets
from benchmarks.signatures import SYNTHETIC, extraction_f1
from benchmarks.versions import RELEASE, Job, Version, seconds_of
from sparsenmf.experiments.report.tsv import write_tsv

CELLS = ("pbmc_zheng_sorted", "kang_ifnb")
SAVED = ("mammary_gse60450", "golub", "kang_ifnb", "classic3")
RANKS = range(5, 11)  # cnmf has no search
_CNMF_RESTARTS = 100  # its default
_ROUNDS = 5  # of a race that takes seconds

Rows = list[dict[str, Any]]


def _job(real: RealSet) -> Job:
    job = {"path": str(real.path), "are_ratios": real.values == "ratios", "keys": real.keys}
    return job | {"columns": real.read()[0].sample_columns}


def _row(name: str, version: Version, found: Job) -> dict[str, Any]:
    row = {"set": name, "version": version.name}
    row |= {key: found[key] for key in ("seconds", "peak_mb", "k")}
    print(*row.values(), flush=True)
    return row


def open_sets(kind: str, versions: list[Version]) -> Rows:
    rows: Rows = []
    sets = [real for real in real_sets().values() if real.kind == kind]
    for version in versions:
        version.warm_up(_job(sets[0]))
    for real, version in product(sets, versions):
        found = version.analyze(_job(real))
        score = adjusted_rand_score(real.read()[1].label, found["groups"])
        rows.append(_row(real.name, version, found) | {"score": score})
    return rows


def _signatures_job(folder: str) -> Job:
    path = SHARED / "real" / folder / "matrix.tsv.gz"
    return {"path": str(path), "columns": {}, "keys": {"preset": "signatures"}}


def signatures(versions: list[Version]) -> Rows:
    rows = []
    for version in versions:
        version.warm_up(_signatures_job("pcawg_breast"))
    for cohort, version in product(SYNTHETIC, versions):
        found = version.analyze(_signatures_job(cohort))
        score = extraction_f1(cohort, pd.DataFrame(found["W"]))["f1"]
        rows.append(_row(cohort, version, found) | {"score": score})
    return rows


def save(versions: list[Version]) -> Rows:
    jobs = {name: _job(real_sets()[name]) | {"save": True} for name in SAVED}
    for version in versions:
        version.warm_up(jobs[SAVED[0]])
    return [_row(name, each, each.analyze(jobs[name])) for name, each in product(jobs, versions)]


def run(versions: list[Version]) -> Rows:
    real = real_sets()["mammary_gse60450"]
    rounds = [
        [each.run(real.path, "--preset=bulk") for each in versions] for _ in range(1 + _ROUNDS)
    ]
    return [
        {"set": real.name, "version": version.name, "seconds": median(times[1:])}
        for version, *times in zip(versions, *rounds, strict=True)
    ]


def cnmf(versions: list[Version]) -> Rows:
    ours = versions[0]
    rows = []
    for name in CELLS:
        path = real_sets()[name].path
        timed = partial(ours.run, path, "--preset=single-cell")
        timed(f"--ranks={RANKS[0]}:{RANKS[-1]}")
        times = {"ours": timed(f"--ranks={RANKS[0]}:{RANKS[-1]}"), "ours, by default": timed()}
        with tempfile.TemporaryDirectory() as folder:
            command = [PEERS_PYTHON, HERE / "whole_job_peer.py", path, folder, _CNMF_RESTARTS]
            times["cnmf"] = seconds_of([*command, *RANKS], ONE_THREAD)
        rows += [{"set": name, "version": each, "seconds": times[each]} for each in times]
    return rows


def scanpy(versions: list[Version]) -> Rows:
    ours = versions[0]
    rows = []
    for name in CELLS:
        real = real_sets()[name]
        job = _job(real)
        ours.warm_up(job)
        times = {"ours": median(ours.analyze(job)["seconds"] for _ in range(_ROUNDS))}
        told = json.dumps({"path": job["path"], "batches": job["columns"].get(real.adjust)})
        command = [PEERS_PYTHON, HERE / "scanpy_peer.py"]
        said = subprocess.run(command, input=told, capture_output=True, text=True, check=True)
        times["scanpy"] = float(said.stdout.split()[-1])
        rows += [{"set": name, "version": each, "seconds": times[each]} for each in times]
    return rows


PARTS: dict[str, Any] = {kind: partial(open_sets, kind) for kind in ("bulk", "cells", "text")}
PARTS |= {part.__name__: part for part in (signatures, save, run, cnmf, scanpy)}


def main(parts: list[str]) -> None:
    versions = [Version(), Version(RELEASE)]
    for part in parts or PARTS:
        table = pd.DataFrame(PARTS[part](versions))
        for version in versions:
            version.close()
        write_tsv(f"results/benchmarks/whole_job_{part}.tsv", table)
        ways = {"seconds": "sum", "peak_mb": "max", "score": "mean"}
        ways = {column: way for column, way in ways.items() if column in table}
        totals = table.groupby("version").agg(ways)
        totals["times ours"] = totals.seconds / totals.seconds["ours"]
        print(f"{part}:\n{totals.round(3)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
