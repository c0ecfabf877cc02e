import tracemalloc
from itertools import pairwise, product

import numpy as np
import pytest
from helpers import planted
from scipy import optimize, sparse

from sparsenmf import factorize, pareto_front
from sparsenmf.pareto.annealing_moves import acceptance_map
from sparsenmf.pareto.dominance import hypervolume, knee
from sparsenmf.solvers.methods.budget import spend


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "search",
    [
        {"method": "budget"},
        {"method": "psa", "iterations": 1500},
        {"method": "psa", "iterations": 300, "move": "blind"},
    ],
)
def test_points_are_true_and_none_dominates(form, search):
    A = planted()[0]
    front = pareto_front(form(A), 3, **search)
    assert len(front) >= 5
    for point in front:
        assert point.distance == pytest.approx(np.linalg.norm(A - point.W @ point.H))
        assert point.nonzero == (point.H > 0).mean()
        assert point.W.min() >= 0 and point.H.min() >= 0
    assert all(a.nonzero < b.nonzero and a.distance > b.distance for a, b in pairwise(front))


def test_guided_annealing_reaches_the_plain_fit():
    A = planted()[0]
    fit = factorize(A, 3, "hals")
    assert pareto_front(A, 3, "psa")[-1].distance < 1.02 * np.linalg.norm(A - fit.W @ fit.H)


def test_acceptance_is_equation_3():
    changes, found = np.array([-0.2, 0.0, 0.1]), np.empty((3, 3))
    acceptance_map(changes, 0.25, 0.05, found)
    np.testing.assert_allclose(
        found, np.minimum(1, np.exp(-(0.75 * changes[:, None] + 0.25 * changes) / 0.05))
    )


@pytest.mark.parametrize("budget", [1, 3, 5, 7])
def test_spending_is_as_good_as_trying_every_support(rng, budget):
    W, A = rng.random((12, 3)) ** 3, rng.random((12, 3))
    masks = [np.array(mask) for mask in product([False, True], repeat=3)]
    choices = [[(m.sum(), optimize.nnls(W * m, a)[1] ** 2) for m in masks] for a in A.T]
    best = min(
        sum(e for _, e in pick) for pick in product(*choices) if sum(n for n, _ in pick) <= budget
    )
    H = spend(W.T @ W, W.T @ A, budget)
    assert np.count_nonzero(H) <= budget
    assert ((A - W @ H) ** 2).sum() == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize(("k", "share"), [(3, 0.1), (5, 0.333), (30, 0.02), (30, 0.1)])
@pytest.mark.parametrize("max_iter", [1, 20])
def test_the_budget_is_spent_and_never_exceeded(k, share, max_iter):
    H = factorize(
        planted(samples=60)[0], k, "budget", nonzero=share, stop=None, max_iter=max_iter
    ).H
    assert 0.9 * share < (H > 0).mean() <= share


def test_greedy_supports_recover_a_sparse_h(rng):
    W, H = rng.random((400, 30)) ** 6, rng.random((30, 50)) * (rng.random((30, 50)) < 0.1)
    np.testing.assert_allclose(spend(W.T @ W, W.T @ W @ H, np.count_nonzero(H)), H, atol=0.05)


@pytest.mark.parametrize("method", ["budget", "snmf_r", "dur", "hals", "pgd"])
def test_sparse_input_stays_sparse(rng, method):
    A = sparse.random_array((20_000, 5000), density=2e-4, rng=rng)
    factorize(A, 3, method, stop=None, max_iter=1)
    tracemalloc.start()
    factorize(A, 3, method, stop=None, max_iter=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 5000 / 4


def test_hypervolume_and_knee():
    nonzero, explained = np.array([0.1, 0.2, 0.6]), np.array([0.5, 0.9, 1.0])
    assert hypervolume(nonzero, explained) == pytest.approx(0.05 + 0.36 + 0.4)
    assert knee(nonzero, explained, np.zeros(3)) == 1
    assert knee(nonzero, explained, np.array([0.5, 0.1, 0.1])) == 1
    assert knee(nonzero, explained, np.array([0.5, 0.1, 0])) == 2
