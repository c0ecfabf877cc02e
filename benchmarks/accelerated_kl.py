"""How much sooner `kl` reaches the loss at which `dur` stops."""

import time
import warnings
from statistics import median
from typing import Any

from benchmarks import cases
from benchmarks.real import SHARED
from sparsenmf import factorize, read_matrix
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.matrix import Matrix


def _speed_up(values: Values, k: int, seed: int) -> tuple[float, int]:
    """`dur`'s time over that of `kl` to the same loss, or 0 if it never gets there."""

    def timed(method: str, **stopping: Any) -> tuple[float, float, int]:
        started = time.perf_counter()
        fit = factorize(values, k, method, seed=seed, **stopping)
        elapsed = time.perf_counter() - started
        return elapsed, Matrix.from_values(values).divergence(fit.W.T, fit.H), fit.n_iter

    plain, target, iterations = timed("dur", max_iter=100_000)
    steps = 20
    while steps < iterations:
        elapsed, loss, _ = timed("kl", stop=None, max_iter=steps)
        if loss <= target:
            return plain / elapsed, iterations
        steps = int(1.3 * steps)
    return 0.0, iterations


def main(starts: int = 9) -> None:
    catalogue = read_matrix(SHARED / "real/pcawg_breast/matrix.tsv.gz").values
    text = cases.paper_data("bbcsport")
    for name, values, k in (("pcawg_breast", catalogue, 10), ("bbcsport", text, 5)):
        with warnings.catch_warnings(action="ignore"):
            for method in ("dur", "kl"):
                factorize(values, k, method, max_iter=30)
            ratios, iterations = zip(*(_speed_up(values, k, s) for s in range(starts)), strict=True)
        listed = ", ".join(f"{ratio:.1f}" for ratio in sorted(ratios))
        print(f"kl on {name}: {median(ratios):.1f} ({listed}); dur's median: {median(iterations)}")


if __name__ == "__main__":
    main()
