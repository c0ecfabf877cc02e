"""Each way in keeps what the method promises."""

import signal
import sys
import time
import warnings
from functools import cache

import numpy as np
import psutil
import pytest
from helpers import analysed, planted, shared, solved
from scipy import sparse

from sparsenmf import InputError, SparseNMF, consensus, factorize, read_matrix
from sparsenmf.analysis.model.projection import project
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.data.labelled import unnamed
from sparsenmf.experiments.scores import purity
from sparsenmf.solvers.registry import METHODS, solver_class

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:.*converge")
A, CLASSES = planted()


def by_factorize(method, options, _):
    fit = factorize(A, 3, method, **options)
    return fit.W, fit.H


def by_consensus(method, options, _):
    pooled = consensus(A, 3, method, runs=4, **options)
    return pooled.W, pooled.H


def by_estimator(method, options, _):
    model = SparseNMF(3, method=method, options=options)
    scores = model.fit_transform(A.T)
    np.testing.assert_allclose(model.transform(A.T[:1]), scores[:1], rtol=1e-6)
    np.testing.assert_allclose(model.transform(A.T), scores)
    return model.components_.T, scores.T


@cache
def solved_by(method, **options):
    return solved(A, ranks=[3], method=method, options=options).solution


def by_analyze(method, options, folder):
    solution = solved_by(method, **options)
    solution.model.save(folder / "model.npz")
    alone = project(Model.load(folder / "model.npz"), unnamed(A[:, 7:8])).H
    np.testing.assert_allclose(alone, solution.H[:, 7:8], atol=1e-4 * solution.H.max())
    return solution.model.W, solution.H


def sparseness(rows):
    root = np.sqrt(rows.shape[1])
    return (root - rows.sum(axis=1) / np.linalg.norm(rows, axis=1)) / (root - 1)


def zeros(X):
    return (1e-8 * X.max() > X).mean()


ways_in = pytest.mark.parametrize("way", [by_factorize, by_consensus, by_estimator, by_analyze])


@ways_in
@pytest.mark.parametrize("method", METHODS)
def test_every_method_fits(way, method, tmp_path):
    W, H = way(method, {}, tmp_path)
    error = np.linalg.norm(A - W @ H) / np.linalg.norm(A)
    assert (error > 0.9) if (method, way) == ("lnmf", by_factorize) else (error < 0.3)


@ways_in
@pytest.mark.parametrize(
    ("method", "options", "is_kept"),
    [
        ("pgd", {"s_h": 0.8}, lambda W, H: np.allclose(sparseness(H), 0.8)),
        ("pgd", {"s_h": 0.2}, lambda W, H: np.allclose(sparseness(H), 0.2)),
        ("pgd", {"s_w": 0.6}, lambda W, H: np.allclose(sparseness(W.T), 0.6)),
        ("budget", {"nonzero": 0.5}, lambda W, H: 0.48 < (H > 0).mean() <= 0.5),
        ("budget", {"nonzero": 0.2}, lambda W, H: 0.18 < (H > 0).mean() <= 0.2),
        ("snmf_r", {"beta": 1}, lambda W, H: zeros(H) > 0.55),
        ("snmf_l", {"alpha": 3}, lambda W, H: zeros(W) > 0.3),
        ("lnmf", {"beta": 0.5}, lambda W, H: zeros(H) > 0.5),
    ],
)
def test_sparsity_is_kept(way, method, options, is_kept, tmp_path):
    assert is_kept(*way(method, options, tmp_path))
    assert not is_kept(*by_factorize("hals", {}, None))


@pytest.mark.parametrize("method", METHODS)
def test_every_methods_clusters_are_the_planted_ones(method):
    assert purity(solved_by(method).clusters, CLASSES) >= 0.9
    is_divergence = solver_class(method).loss is solver_class("dur").loss
    assert is_divergence == (METHODS[method].loss == "kl")


def test_pgds_scores_fit_as_well_as_its_own_h():
    fit = factorize(A, 3, "pgd", s_h=0.5)
    model = SparseNMF(3, method="pgd", options={"s_h": 0.5}).fit(A.T)
    assert model.reconstruction_err_ < 1.02 * np.linalg.norm(A - fit.W @ fit.H)


def test_snmf_l_keeps_its_own_clusters_on_real_data():
    path = shared("real/golub/matrix.tsv.gz")
    steps = {"preset": "microarray", "log": False, "baseline": None, "top_features": None}
    found = solved(path, **steps, method="snmf_l", options={"alpha": 0.1}, ranks=[3])
    sizes = np.sort(found.solution.sizes)
    assert np.abs(sizes - [18, 18, 36]).max() <= 3


@pytest.mark.parametrize("scale", [1e-30, 1e-9, 1e9, 1e30])
@pytest.mark.parametrize("method", METHODS)
def test_no_scale_collapses_a_fit(method, scale):
    model = SparseNMF(3, method=method, max_iter=300).fit(A.T * scale)
    assert model.reconstruction_err_ < 0.3 * scale * np.linalg.norm(A)


def test_a_penalty_that_outweighs_the_data_is_named():
    with pytest.raises(InputError, match=r"collapsed.*beta = 1.*largest value"):
        factorize(A * 1e-9, 3, "cnmf", alpha=1, beta=1)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("method", ["hals", "mu"])
def test_converged_means_it_beside_one_deep_sample(method, turned):
    """A fit says that it converged exactly when exact steps from its end gain under 1%."""
    deep = read_matrix(shared("cases/one_deep_sample.csv")).values
    deep = deep.T if turned else deep
    for seed in range(5):
        fit = factorize(deep, 3, method, seed=seed)
        further = factorize(deep, 3, "anls", init=(fit.W, fit.H))
        error, least = (((deep - each.W @ each.H) ** 2).sum() for each in (fit, further))
        assert fit.converged == (error < 1.01 * least)
        assert not fit.converged or least < 11_000
        # From a random start `mu` never gets there, so only this shows that it can stop at all.
        assert factorize(deep, 3, method, init=(further.W, further.H)).converged


def test_dead_components_and_empty_clusters_are_told():
    with pytest.warns(RuntimeWarning, match=r"\d+ of 24 components are all zero"):
        assert factorize(np.load(shared("cases/dead.npy")), 24, "snmf_l", eta="max").dead > 5
    faint = np.zeros((6, 8))  # the last feature is a component, but the largest in no sample
    faint[:3, :4] = 50
    faint[3:5, 4:] = 50
    faint[5, ::2] = 5
    with pytest.warns(RuntimeWarning, match="No sample falls into 1 of the 3 clusters"):
        answer = analysed(faint, ranks=[3], method="hals", cluster_scaling="sum", restarts=1)
    assert list(answer.tables["components"].samples).count(0) == 1
    chosen = analysed(faint, ranks=[3, 4], method="hals", cluster_scaling="sum", restarts=1).summary
    assert "No sample falls into" in " ".join(chosen["problems"]) and not chosen["warnings"]


def test_the_estimator_refuses_masks_and_takes_no_rank():
    with pytest.raises(InputError, match="masked"):
        SparseNMF(2).fit(np.ma.masked_greater(A, 50))
    with pytest.raises(InputError, match="masked"):
        SparseNMF(2).fit(A).transform(np.ma.masked_greater(A, 50))
    with warnings.catch_warnings(action="ignore"):
        assert SparseNMF(None).fit(A[:30, :5]).components_.shape == (5, 5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_accelerated_kl_ends_at_a_stationary_point_in_far_fewer_steps(form):
    plain, fast = (
        factorize(form(A), 5, method, tol=1e-10, max_iter=10**5) for method in ("dur", "kl")
    )
    ratios = A / (fast.W @ fast.H)
    gradient = 1 - (fast.W.T @ ratios) / fast.W.sum(axis=0)[:, None]
    assert gradient.min() > -1e-3 and np.abs(gradient * fast.H).max() < 1e-3 * fast.H.max()
    assert fast.converged and fast.n_iter < plain.n_iter / 3


def test_ctrl_c_ends_threaded_work():
    """Each run would take hours, so the process ends only if both threads let go."""
    script = """import numpy, signal, sparsenmf
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
A = numpy.random.default_rng(0).random((300, 300))
sparsenmf.consensus(A, 5, runs=2, stop=None, max_iter=2)
print(flush=True)
sparsenmf.consensus(A, 5, runs=4, threads=2, stop=None, max_iter=10**9)"""
    with psutil.Popen([sys.executable, "-c", script], stdout=-1, stderr=-1) as process:
        try:
            process.stdout.readline()
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            if process.poll() is None:
                process.kill()
