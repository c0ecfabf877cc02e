"""Whole commands, against version 0.1: `python -m benchmarks.release [run] [reproduce] [kl]`."""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import cases
from benchmarks.contenders import HERE
from benchmarks.real import SHARED
from sparsenmf import factorize, read_matrix
from sparsenmf.solvers.matrix import Matrix

RELEASE = "7246471"
RUNS = {
    "mammary_gse60450": (SHARED / "real/mammary_gse60450/matrix.tsv.gz", "bulk"),
    "all_aml_train": (SHARED / "formats/genepattern/all_aml_train.gct", "microarray"),
}
_MAIN = "import sys; from sparsenmf.cli.main import main; sys.exit(main())"
# Every method and kernel of the reproduction, for a moment each.
_BRIEFLY = [
    "kim_park={restarts: 5, stopping: {max_iter: 5}, consensus: {runs: 5}}",
    "foley={nmf_runs: 2, psa: {iterations: 50}, stopping: {max_iter: 5}, "
    "comparison: {seeds: 1, stopping: {max_iter: 5}}}",
]


def seconds(tree: Path, *arguments: Any) -> float:
    """From the command to the report, in a new folder, on two cores."""
    environment = os.environ | {"PYTHONPATH": str(tree / "src")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-c", _MAIN, *map(str, arguments), "--cores=2", f"--out={out}"]
        started = time.perf_counter()
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return time.perf_counter() - started


def race(name: str, release: Path, arguments: list[Any], warm_up: list[str], rounds: int) -> None:
    trees = (release, HERE.parent)
    for tree in trees:
        seconds(tree, *arguments, *warm_up)
    times = [[seconds(tree, *arguments) for tree in trees] for _ in range(rounds)]
    old, new = map(median, zip(*times, strict=True))
    print(f"{name}: {old:.1f} s, now {new:.1f} s; {old / new:.2f}", flush=True)


def _speed_up(values: Any, k: int, seed: int) -> tuple[float, int]:
    """`dur`'s time over that of `kl` to the same loss, or 0 if it never gets there."""

    def timed(method: str, **stopping: Any) -> tuple[float, float, int]:
        started = time.perf_counter()
        fit = factorize(values, k, method, seed=seed, **stopping)
        elapsed = time.perf_counter() - started
        return elapsed, Matrix.of(values).divergence(fit.W.T, fit.H), fit.n_iter

    plain, target, iterations = timed("dur", max_iter=100_000)
    steps = 20
    while steps < iterations:
        elapsed, loss, _ = timed("kl", stop=None, max_iter=steps)
        if loss <= target:
            return plain / elapsed, iterations
        steps = int(1.3 * steps)
    return 0.0, iterations


def accelerated_kl(starts: int = 9) -> None:
    catalogue = read_matrix(SHARED / "real/pcawg_breast/matrix.tsv.gz").values
    text = cases.paper_data("bbcsport")
    for name, values, k in (("pcawg_breast", catalogue, 10), ("bbcsport", text, 5)):
        with warnings.catch_warnings(action="ignore"):
            for method in ("dur", "kl"):
                factorize(values, k, method, max_iter=30)
            ratios, iterations = zip(*(_speed_up(values, k, s) for s in range(starts)), strict=True)
        listed = ", ".join(f"{ratio:.1f}" for ratio in sorted(ratios))
        print(f"kl on {name}: {median(ratios):.1f} ({listed}); dur's median: {median(iterations)}")


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        git = ["git", "-C", str(HERE.parent), "archive", RELEASE]
        archive = subprocess.run(git, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        if "run" in parts:
            for name, (path, preset) in RUNS.items():
                arguments = ["run", path, f"--preset={preset}", "--ranks=2:8"]
                race(name, Path(folder), arguments, ["--ranks=2:5", "--set=max_iter=5"], 3)
        if "reproduce" in parts:
            briefly = [f"--set={each}" for each in _BRIEFLY]
            race("reproduce", Path(folder), ["reproduce", "--data", SHARED / "data"], briefly, 1)
    if "kl" in parts:
        accelerated_kl()


if __name__ == "__main__":
    main(sys.argv[1:] or ["run", "reproduce", "kl"])
