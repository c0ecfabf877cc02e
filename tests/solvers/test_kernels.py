import subprocess
import sys

import numpy as np
import pytest
from helpers import environment, execute, sparse_random
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, special

from sparsenmf import factorize
from sparsenmf.solvers import factors
from sparsenmf.solvers.matrix import Matrix

FORMS = [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]
PRODUCT = (
    "import numpy as np; from sparsenmf.solvers.factors import gram; print(gram(np.ones((1, "
    "77)))[0, 0])"
)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-11), (np.float32, 2e-4)])
@settings(max_examples=40)
@given(m=st.integers(1, 1100), n=st.integers(1, 300), k=st.integers(1, 4) | st.integers(5, 19))
def test_products_are_numpys(form, dtype, tolerance, m, n, k):
    rng = np.random.default_rng([m, n, k])
    A, Wt, H = (
        X.astype(dtype) for X in (sparse_random(rng, m, n), rng.random((k, m)), rng.random((k, n)))
    )
    matrix, model = Matrix.from_values(form(A)), Wt.T.astype(float) @ H
    for ours, plain in (
        (matrix.project(Wt), Wt @ A),
        (matrix.T.project(H), H @ A.T),
        (matrix.project(Wt, H), Wt @ (A / model)),
        (matrix.T.project(H, Wt), H @ (A / model).T),
        (factors.gram(Wt), Wt @ Wt.T),
        (factors.winners(H), H.argmax(axis=0)),
    ):
        np.testing.assert_allclose(ours, plain, rtol=tolerance)
    assert matrix.squared_error(Wt, H) == pytest.approx(
        ((A - model) ** 2).sum(), tolerance, tolerance
    )
    assert matrix.divergence(Wt, H) == pytest.approx(
        special.kl_div(A, model).sum(), tolerance, tolerance
    )


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("method", ["snmf_r", "hals", "dur"])
def test_threads_change_no_bit(rng, form, method):
    A = form(sparse_random(rng, 5000, 900))
    assert len(Matrix.from_values(A).storage.spans) > 2
    one, three = (factorize(A, 12, method, stop=None, max_iter=3, threads=t) for t in (1, 3))
    assert one.W.tobytes() == three.W.tobytes() and one.H.tobytes() == three.H.tobytes()


def test_jobs_that_start_together_on_two_cpus_share_a_cache(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "+sse2"}
    jobs = [
        subprocess.Popen(
            [sys.executable, "-c", PRODUCT],
            env=environment(SPARSENMF_CACHE=str(tmp_path), **cpu),
            stdout=subprocess.PIPE,
        )
        for cpu in ({}, {}, generic, generic)
    ]
    assert [job.communicate()[0] for job in jobs] == [b"77.0\n"] * 4
    assert [len(list(folder.rglob("dense.dots*.nbc"))) for folder in tmp_path.iterdir()] == [1, 1]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert (
        execute(
            sys.executable,
            "-c",
            PRODUCT,
            env=environment(SPARSENMF_CACHE=str(tmp_path / "file/cache")),
        )
        == "77.0\n"
    )


def test_narrower_registers_give_the_same_fit(tmp_path):
    code = (
        "import numpy as np, sparsenmf; A = np.random.default_rng(0).random((67, 31))\n"
        "for m in ('snmf_r', 'dur'): print(sparsenmf.factorize(A, 5, m, stop=None, "
        "max_iter=9).H.sum())"
    )
    generic = environment(
        SPARSENMF_CACHE=str(tmp_path), NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="+sse2"
    )
    sums = [
        list(map(float, execute(sys.executable, "-c", code, env=env).split()))
        for env in (environment(), generic)
    ]
    assert sums[0] == pytest.approx(sums[1], rel=1e-9)


def test_a_forked_worker_can_load_kernels():
    fork = "import os, sparsenmf.solvers.factors\nif os.fork(): os.wait(); os._exit(0)\n"
    assert execute(sys.executable, "-c", fork + PRODUCT).endswith("77.0\n")
