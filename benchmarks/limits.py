"""Us against ourselves: the products, threads, precision, memory and compilation."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

from benchmarks.speed import RANKS, workload
from sparsenmf import consensus, factorize
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import restart
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import one_blas_thread
from sparsenmf.solvers.registry import solver_class
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.starts import starting_factors

_COMPILATION = """
import time, numpy, scipy.sparse, sparsenmf
A = numpy.random.default_rng(0).random((60, 40))
for values, k in ((A, 3), (A, 17), (scipy.sparse.csc_array(A), 3), (scipy.sparse.csc_array(A), 17)):
    started = time.perf_counter()
    sparsenmf.factorize(values, k, stop=None, max_iter=5)
    print(f"  {type(values).__name__}, k = {k}: {time.perf_counter() - started:.2f} s")
"""


def ratio(name: str, first: Callable[[], Any], second: Callable[[], Any], rounds: int = 5) -> None:
    """Print the first's time over the second's, interleaved, after a round to warm up."""
    times = np.empty((rounds + 1, 2))
    for place in np.ndindex(times.shape):
        started = time.perf_counter()
        (first, second)[place[1]]()
        times[place] = time.perf_counter() - started
    ratios, medians = times[1:, 0] / times[1:, 1], np.median(times[1:], axis=0)
    spread = f"{ratios.min():.2f} to {ratios.max():.2f}"
    print(
        f"{name}: {np.median(ratios):.2f} ({spread}); {medians[0]:.4g} s, {medians[1]:.4g} s",
        flush=True,
    )


def large(name: str) -> None:
    values, k = workload(name), RANKS[name]
    A, rng = Matrix.from_values(values), generator(0)
    solver = solver_class("snmf_r")(A, *starting_factors(A, k, "random", rng), rng)
    for _ in range(5):
        solver.step()
    ratio(
        f"{name}, SNMF/R's iteration / its products",
        solver.step,
        lambda: (A.project(solver.Wt), A.T.project(solver.H)),
        15,
    )
    single = values.astype(np.float32)

    def fit(matrix: Any = values, **options: Any) -> Any:
        return factorize(matrix, k, "hals", init="nndsvd", **options)

    fixed = {"stop": None, "max_iter": 15}
    ratio(f"{name}, one thread / two", lambda: fit(**fixed), lambda: fit(threads=2, **fixed))
    ratio(
        f"{name}, float64 / float32",
        lambda: fit(**fixed),
        lambda: fit(single, dtype="float32", **fixed),
        3,
    )
    tracemalloc.start()
    double = fit(threads=2)
    extra = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = values.nbytes if name == "large dense" else values.data.nbytes + values.indices.nbytes
    print(f"{name}, peak / the matrix's bytes, factors included: {1 + extra / size:.2f}")
    rough = fit(single, dtype="float32", threads=2)
    errors = [
        A.squared_error(f.W.T.astype(float), f.H.astype(float)) ** 0.5 for f in (double, rough)
    ]
    same = (double.H.argmax(axis=0) == rough.H.argmax(axis=0)).mean()
    print(f"{name}, float32: error {errors[1] / errors[0] - 1:+.1e}, the same cluster {same:.4%}")


def _block(first: int) -> None:
    A = Matrix.from_values(workload("cns"))
    for number in range(first, first + 25):
        restart(A, Fitting(stop=None, max_iter=100), 4, number)


def restarts() -> None:
    cns, rng = workload("cns"), generator(0)
    A, Wt, H = Matrix.from_values(cns), rng.random((200, len(cns))), rng.random((200, cns.shape[1]))
    ratio(
        "cns, products of 50 restarts: one by one / stacked in BLAS",
        lambda: [(A.project(Wt[q : q + 4]), A.T.project(H[q : q + 4])) for q in range(0, 200, 4)],
        lambda: (Wt @ cns, H @ cns.T),
        25,
    )
    with ProcessPoolExecutor(2) as pool:  # as the workflow runs its blocks
        ratio(
            "cns, 50 restarts, one process / two",
            lambda: list(map(_block, (0, 25))),
            lambda: list(pool.map(_block, (0, 25))),
        )
    for name, runs, iterations in (("cns", 50, 100), ("large dense", 4, 10)):

        def batch(
            threads: int, name: str = name, runs: int = runs, iterations: int = iterations
        ) -> Any:
            return consensus(
                workload(name),
                RANKS[name],
                runs=runs,
                stop=None,
                max_iter=iterations,
                threads=threads,
            )

        ratio(f"{name}, {runs} restarts, one thread / two", lambda: batch(1), lambda: batch(2))


def main() -> None:
    with one_blas_thread():
        restarts()
        large("large dense")
        large("large sparse")
    with tempfile.TemporaryDirectory() as cache:
        for state in ("empty", "filled"):
            print(f"first fits with the cache {state}:", flush=True)
            subprocess.run(
                [sys.executable, "-c", _COMPILATION],
                env=os.environ | {"SPARSENMF_CACHE": cache},
                check=True,
            )


if __name__ == "__main__":
    main()
