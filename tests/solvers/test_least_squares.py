import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse

from sparsenmf.solvers.least_squares import descend, nnls, nnls_within
from sparsenmf.solvers.losses import DIVERGENCE
from sparsenmf.solvers.matrix import Matrix


def problem(seed, k, kind):
    rng = np.random.default_rng(seed)
    C, targets = rng.normal(size=(k + 6, k)), rng.normal(size=(k + 6, 41))
    if kind == "correlated":
        C, targets = 1 + rng.random(C.shape) / 10, 1 + targets / 5
    elif kind == "singular":
        C[:, -1], C[:, 0] = C[:, : k // 2 + 1].sum(axis=1), C[:, k // 2]
    elif kind == "wide":
        C, targets = C[: k // 2 + 1], targets[: k // 2 + 1]
    elif kind == "dead":
        C[:, 0], targets[:, 0] = 0, 0
    elif kind == "badly scaled":
        C, targets = C * 10.0 ** rng.integers(-8, 9, k), targets * 10.0 ** rng.integers(-8, 9, 41)
    return C, targets, rng


@pytest.mark.parametrize(
    "kind", ["random", "correlated", "singular", "wide", "dead", "badly scaled"]
)
@given(seed=st.integers(0, 10**6), k=st.integers(1, 14))
def test_it_is_optimal_and_as_good_as_scipy(kind, seed, k):
    C, targets, rng = problem(seed, k, kind)
    X = nnls(C.T @ C, C.T @ targets, start=1.0 * (rng.random((k, 41)) < 0.5))
    lengths = np.maximum(np.linalg.norm(C, axis=0), 1e-100)
    sizes = np.maximum(np.linalg.norm(targets, axis=0), 1e-100)
    gradient = (C / lengths).T @ (C @ X - targets) / sizes
    assert X.min() >= 0
    assert gradient.min() > -1e-7
    assert np.abs(gradient[X > 0]).max(initial=0) < 1e-7
    for j in range(0, 41, 8):
        theirs = optimize.nnls(C / lengths, targets[:, j], maxiter=1000)[0]
        if theirs.max() < 1e6 * sizes[j]:  # SciPy can cancel huge weights on dependent columns
            best = np.linalg.norm(C / lengths @ theirs - targets[:, j])
            assert np.linalg.norm(C @ X[:, j] - targets[:, j]) <= best + 1e-6 * sizes[j]


@pytest.mark.parametrize("k", [3, 30, 70])
def test_it_has_scipys_zeros_exactly(k):
    C, targets, _ = problem(1, k, "random")
    theirs = np.array([optimize.nnls(C, b)[0] for b in targets.T]).T
    ours = nnls(C.T @ C, C.T @ targets)
    np.testing.assert_array_equal(ours == 0, theirs == 0)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_a_mask_is_the_same_as_removing_columns():
    C, targets, rng = problem(2, 6, "random")
    allowed = rng.random((6, 41)) < 0.7
    allowed[0] = True
    X = nnls_within(C.T @ C, C.T @ targets, allowed)
    assert not X[~allowed].any()
    for x, mask, b in zip(X.T, allowed.T, targets.T, strict=True):
        np.testing.assert_allclose(x[mask], optimize.nnls(C[:, mask], b)[0], atol=1e-10)


def test_coordinate_descent_reaches_the_same_point():
    C, targets, _ = problem(3, 5, "random")
    X = np.ones((5, 41))
    descend(C.T @ C, C.T @ targets, X, cycles=500)
    np.testing.assert_allclose(X, nnls(C.T @ C, C.T @ targets), atol=1e-9)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_array])
def test_scores_by_the_kl_loss_are_optimal(rng, form):
    W = rng.random((60, 4)) ** 4
    A = rng.poisson(20 * W @ rng.random((4, 9)) ** 4).astype(float)
    H = DIVERGENCE.refit(Matrix.from_values(form(A)), W.T.copy())
    gradient = 1 - W.T @ (A / (W @ H)) / W.sum(axis=0)[:, None]
    assert gradient.min() > -1e-3 and np.abs(gradient * H).max() < 1e-3
