"""The time to an answer: `python -m benchmarks.whole_job [PART ...]`.

The parts are bulk, cells, text, signatures and run, which race the release `BASELINE`, and cnmf
and scanpy. The contenders take turns, with warm kernels, default settings and every core.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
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
from sparsenmf.report.tsv import write_tsv

BASELINE = "2b55ce4"
CELLS = ("pbmc_zheng_sorted", "kang_ifnb")
RANKS = range(5, 11)  # cnmf has no search
_CNMF_RESTARTS = 100  # its default
_ROUNDS = 5  # of a race that takes seconds
_WARM_UP = {"ranks": [2, 6, 12, 20], "restarts": 1, "resamples": 5, "max_iter": 20}

Job = dict[str, Any]
Rows = list[dict[str, Any]]


class Version:
    """One version of the package, in the checkout `root`."""

    def __init__(self, root: Path) -> None:
        self._environment = os.environ | {"PYTHONPATH": str(root / "src")}
        self._worker: subprocess.Popen | None = None

    def warm_up(self, job: Job) -> None:
        """Start a new process, so that no earlier work counts towards its memory."""
        self.close()
        self._worker = subprocess.Popen(
            [sys.executable, HERE / "whole_job_worker.py"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1,
            env=self._environment,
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
            return _seconds(command, self._environment)

    def close(self) -> None:
        if self._worker:
            self._worker.communicate()
        self._worker = None


def _seconds(command: list[Any], environment: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, env=environment, capture_output=True, check=True)
    return time.perf_counter() - started


def _jobs(real: RealSet) -> tuple[Job, Job]:
    """Return our job, and the baseline's, which lacks `logged` and `log_base`."""
    take = "logarithms" if real.values == "ratios" else ""
    ours = {"path": str(real.path), "take": take, "keys": real.keys}
    ours["columns"] = real.read()[0].sample_columns
    keys = real.keys | {"expect": None}
    if keys.pop("log_base", None):
        take = "exponentials"
    if keys["preset"] == "logged":
        keys = {"method": "hals", "negatives": "split", "top_features": 1500}
    return ours, ours | {"take": take, "keys": keys}


def _row(name: str, version: str, found: Job) -> dict[str, Any]:
    row = {"set": name, "version": version}
    row |= {key: found[key] for key in ("seconds", "peak_mb", "k")}
    print(*row.values(), flush=True)
    return row


def open_sets(kind: str, versions: dict[str, Version]) -> Rows:
    rows: Rows = []
    sets = [real for real in real_sets().values() if real.kind == kind]
    for version, job in zip(versions.values(), _jobs(sets[0]), strict=True):
        version.warm_up(job)
    for real in sets:
        labels = real.read()[1].label
        for (name, version), job in zip(versions.items(), _jobs(real), strict=True):
            found = version.analyze(job)
            score = adjusted_rand_score(labels, found["groups"])
            rows.append(_row(real.name, name, found) | {"score": score})
    return rows


def signatures(versions: dict[str, Version]) -> Rows:
    rows = []
    for cohort in SYNTHETIC:
        path = SHARED / "real" / cohort / "matrix.tsv.gz"
        job = {"path": str(path), "take": "", "columns": {}, "keys": {"preset": "signatures"}}
        for name, version in versions.items():
            version.warm_up(job)
            found = version.analyze(job)
            score = extraction_f1(cohort, pd.DataFrame(found["W"]))["f1"]
            rows.append(_row(cohort, name, found) | {"score": score})
    return rows


def run(versions: dict[str, Version]) -> Rows:
    real = real_sets()["mammary_gse60450"]
    rounds = [
        {name: version.run(real.path, "--preset=bulk") for name, version in versions.items()}
        for _ in range(1 + _ROUNDS)
    ]
    medians = pd.DataFrame(rounds[1:]).median()
    return [{"set": real.name, "version": name, "seconds": medians[name]} for name in versions]


def cnmf(versions: dict[str, Version]) -> Rows:
    rows = []
    for name in CELLS:
        path = real_sets()[name].path
        ours = partial(versions["ours"].run, path, "--preset=single-cell")
        ours(f"--ranks={RANKS[0]}:{RANKS[-1]}")
        times = {"ours": ours(f"--ranks={RANKS[0]}:{RANKS[-1]}"), "ours, searching": ours()}
        with tempfile.TemporaryDirectory() as folder:
            command = [PEERS_PYTHON, HERE / "whole_job_peer.py", path, folder, _CNMF_RESTARTS]
            times["cnmf"] = _seconds(list(map(str, [*command, *RANKS])), ONE_THREAD)
        rows += [{"set": name, "version": each, "seconds": times[each]} for each in times]
    return rows


def scanpy(versions: dict[str, Version]) -> Rows:
    rows = []
    for name in CELLS:
        real = real_sets()[name]
        job, _ = _jobs(real)
        versions["ours"].warm_up(job)
        ours = median(versions["ours"].analyze(job)["seconds"] for _ in range(3))
        told = json.dumps({"path": job["path"], "batches": job["columns"].get(real.adjust)})
        command = [PEERS_PYTHON, HERE / "scanpy_peer.py"]
        said = subprocess.run(command, input=told, capture_output=True, text=True, check=True)
        times = {"ours": ours, "scanpy": float(said.stdout.split()[-1])}
        rows += [{"set": name, "version": each, "seconds": times[each]} for each in times]
    return rows


PARTS: dict[str, Any] = {kind: partial(open_sets, kind) for kind in ("bulk", "cells", "text")}
PARTS |= {part.__name__: part for part in (signatures, run, cnmf, scanpy)}


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as baseline:
        archive = subprocess.check_output(["git", "archive", BASELINE], cwd=HERE.parent)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(baseline, filter="data")
        versions = {"ours": Version(HERE.parent), BASELINE: Version(Path(baseline))}
        for part in parts or PARTS:
            table = pd.DataFrame(PARTS[part](versions))
            for version in versions.values():
                version.close()
            write_tsv(f"results/benchmarks/whole_job_{part}.tsv", table)
            ways = {"seconds": "sum", "peak_mb": "max", "score": "mean"}
            ways = {column: way for column, way in ways.items() if column in table}
            totals = table.groupby("version").agg(ways)
            totals["times ours"] = totals.seconds / totals.seconds["ours"]
            print(f"{part}:\n{totals.round(3)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
