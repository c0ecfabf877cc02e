"""The time to an answer: `python -m benchmarks.whole_job [PART ...]`.

The parts bulk, cells, text, signatures and run time our defaults, with warm kernels and every core.
The parts cnmf and scanpy race those peers.
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.contenders import HERE, ONE_THREAD, PEERS_PYTHON
from benchmarks.real import SHARED, RealSet, real_sets
from benchmarks.signatures import SYNTHETIC, extraction_f1
from sparsenmf.experiments.report.tsv import write_tsv

CELLS = ("pbmc_zheng_sorted", "kang_ifnb")
RANKS = range(5, 11)  # cnmf has no search
_CNMF_RESTARTS = 100  # its default
_ROUNDS = 5  # of a race that takes seconds
_WARM_UP = {"ranks": [2, 6, 12, 20], "restarts": 1, "resamples": 5, "max_iter": 20}

Job = dict[str, Any]
Rows = list[dict[str, Any]]


class Ours:
    """The package, in a warm process of its own or as a command."""

    def __init__(self) -> None:
        self._worker: subprocess.Popen | None = None

    def warm_up(self, job: Job) -> None:
        """Start a new process, so that no earlier work counts towards its memory."""
        self.close()
        self._worker = subprocess.Popen(
            [sys.executable, HERE / "whole_job_worker.py"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1,
        )  # fmt: skip
        self.analyze(job | {"keys": job["keys"] | _WARM_UP})

    def analyze(self, job: Job) -> Job:
        assert self._worker and self._worker.stdin and self._worker.stdout
        self._worker.stdin.write(json.dumps(job) + "\n")
        return json.loads(self._worker.stdout.readline())

    def run(self, *arguments: object) -> float:
        """Return the seconds from the command to the report, in a new folder."""
        program = Path(sys.executable).with_name("sparsenmf")
        with tempfile.TemporaryDirectory() as out:
            command = [program, "run", *map(str, arguments), f"--out={out}"]
            return _seconds(command)

    def close(self) -> None:
        if self._worker:
            self._worker.communicate()
        self._worker = None


def _seconds(command: list[Any], environment: dict[str, str] | None = None) -> float:
    started = time.perf_counter()
    subprocess.run(command, env=environment, capture_output=True, check=True)
    return time.perf_counter() - started


def _job(real: RealSet) -> Job:
    job = {"path": str(real.path), "are_ratios": real.values == "ratios", "keys": real.keys}
    return job | {"columns": real.read()[0].sample_columns}


def _row(name: str, found: Job) -> dict[str, Any]:
    row = {"set": name, "version": "ours"}
    row |= {key: found[key] for key in ("seconds", "peak_mb", "k")}
    print(*row.values(), flush=True)
    return row


def open_sets(kind: str, ours: Ours) -> Rows:
    rows: Rows = []
    sets = [real for real in real_sets().values() if real.kind == kind]
    ours.warm_up(_job(sets[0]))
    for real in sets:
        found = ours.analyze(_job(real))
        score = adjusted_rand_score(real.read()[1].label, found["groups"])
        rows.append(_row(real.name, found) | {"score": score})
    return rows


def signatures(ours: Ours) -> Rows:
    rows = []
    for cohort in SYNTHETIC:
        path = SHARED / "real" / cohort / "matrix.tsv.gz"
        job = {"path": str(path), "columns": {}, "keys": {"preset": "signatures"}}
        ours.warm_up(job)
        found = ours.analyze(job)
        score = extraction_f1(cohort, pd.DataFrame(found["W"]))["f1"]
        rows.append(_row(cohort, found) | {"score": score})
    return rows


def run(ours: Ours) -> Rows:
    real = real_sets()["mammary_gse60450"]
    rounds = [ours.run(real.path, "--preset=bulk") for _ in range(1 + _ROUNDS)]
    return [{"set": real.name, "version": "ours", "seconds": median(rounds[1:])}]


def cnmf(ours: Ours) -> Rows:
    rows = []
    for name in CELLS:
        path = real_sets()[name].path
        timed = partial(ours.run, path, "--preset=single-cell")
        timed(f"--ranks={RANKS[0]}:{RANKS[-1]}")
        times = {"ours": timed(f"--ranks={RANKS[0]}:{RANKS[-1]}"), "ours, by default": timed()}
        with tempfile.TemporaryDirectory() as folder:
            command = [PEERS_PYTHON, HERE / "whole_job_peer.py", path, folder, _CNMF_RESTARTS]
            times["cnmf"] = _seconds(list(map(str, [*command, *RANKS])), ONE_THREAD)
        rows += [{"set": name, "version": each, "seconds": times[each]} for each in times]
    return rows


def scanpy(ours: Ours) -> Rows:
    rows = []
    for name in CELLS:
        real = real_sets()[name]
        job = _job(real)
        ours.warm_up(job)
        times = {"ours": median(ours.analyze(job)["seconds"] for _ in range(3))}
        told = json.dumps({"path": job["path"], "batches": job["columns"].get(real.adjust)})
        command = [PEERS_PYTHON, HERE / "scanpy_peer.py"]
        said = subprocess.run(command, input=told, capture_output=True, text=True, check=True)
        times["scanpy"] = float(said.stdout.split()[-1])
        rows += [{"set": name, "version": each, "seconds": times[each]} for each in times]
    return rows


PARTS: dict[str, Any] = {kind: partial(open_sets, kind) for kind in ("bulk", "cells", "text")}
PARTS |= {part.__name__: part for part in (signatures, run, cnmf, scanpy)}


def main(parts: list[str]) -> None:
    ours = Ours()
    for part in parts or PARTS:
        table = pd.DataFrame(PARTS[part](ours))
        ours.close()
        write_tsv(f"results/benchmarks/whole_job_{part}.tsv", table)
        ways = {"seconds": "sum", "peak_mb": "max", "score": "mean"}
        ways = {column: way for column, way in ways.items() if column in table}
        totals = table.groupby("version").agg(ways)
        totals["times ours"] = totals.seconds / totals.seconds["ours"]
        print(f"{part}:\n{totals.round(3)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
