import numpy as np
import pytest
from helpers import best_cosines, planted
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_samples, silhouette_score

from sparsenmf import InputError, consensus, factorize
from sparsenmf.experiments import components, scores
from sparsenmf.experiments.connectivity import MAX_SAMPLES, connectivity
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import restart
from sparsenmf.solvers import loop
from sparsenmf.solvers.matrix import Matrix


def test_purity_and_entropy():
    clusters, classes = np.array([0, 0, 0, 1, -1, 1]), ["a", "a", "b", "c", "a", ""]
    assert scores.purity(clusters, classes) == pytest.approx(3 / 5)
    assert scores.entropy(clusters, classes) == pytest.approx(
        (3 * stats.entropy([2, 1], base=3) + 1) / 5
    )


def test_connectivity_against_hamming_distances(rng):
    labels = np.where(rng.random((9, 30)) < 0.3, rng.integers(3, size=(9, 30)), np.arange(30) % 3)
    distances, found = pdist(labels.T, "hamming"), connectivity(labels)
    np.testing.assert_allclose(
        1 - found.matrix, squareform(distances)[np.ix_(found.places, found.places)], atol=1e-12
    )
    assert found.cophenetic == pytest.approx(
        hierarchy.cophenet(hierarchy.average(distances), distances)[0], abs=0.005
    )
    assert found.silhouette(labels[0]) == pytest.approx(
        silhouette_score(squareform(distances), labels[0], metric="precomputed")
    )


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2], [0, 0, 1]])
def test_a_perfect_consensus_is_one(labels):
    assert connectivity(np.array([labels] * 3)).cophenetic == 1


def test_many_samples_are_sampled(rng):
    assert connectivity(rng.integers(3, size=(3, 100_000))).matrix.shape == (
        MAX_SAMPLES,
        MAX_SAMPLES,
    )


def test_components_are_matched_and_outliers_set_aside(rng):
    truth = rng.random((3, 50)) ** 4
    noisy = truth + 0.05 * rng.random((9, 3, 50))
    expected = silhouette_samples(noisy.reshape(27, 50), np.tile(range(3), 9), metric="cosine")
    shuffled = np.array([rng.permutation(basis) for basis in noisy])
    np.testing.assert_allclose(
        components.stability(truth, shuffled), expected.reshape(9, 3).mean(axis=0)
    )
    noisy[3:, 2] = noisy[3:, 0]  # most runs miss a component, but the best run has it
    assert best_cosines(truth.T, components.median_components(noisy, np.arange(9.0)).T).min() > 0.99


@pytest.mark.parametrize("method", ["snmf_r", "dur"])
def test_consensus_finds_planted_groups_in_the_datas_units(method):
    A, classes = planted()
    A[:, 0] = 0
    found = consensus(A, 3, method, runs=6)
    assert found.labels[0] == -1 and scores.purity(found.labels[1:], classes[1:]) == 1
    assert found.cophenetic > 0.99 and found.stability.min() > 0.9
    np.testing.assert_allclose(found.W.sum(axis=0), 1)
    # Free of shrinkage: no multiple of a sample's fit is better, under the method's loss.
    fitted = found.W @ found.H
    weights = 1 if method == "dur" else fitted
    np.testing.assert_allclose((weights * fitted).sum(axis=0), (weights * A).sum(axis=0))
    np.testing.assert_array_equal(consensus(A, 3, method, runs=6, threads=2).H, found.H)


def test_the_first_restart_is_factorizes_fit():
    A = planted()[0]
    run = restart(Matrix.from_values(A), Fitting(seed=7, tol=loop.TOL), 3, 0)
    np.testing.assert_array_equal(run.Wt, factorize(A, 3, seed=7).W.T)


def test_one_failed_restart_is_reported_and_the_rank_survives(monkeypatch):
    real, calls = loop.run, iter(range(99))

    def failing_once(*arguments, **options):
        if next(calls) == 1:
            raise InputError("it diverged")
        return real(*arguments, **options)

    monkeypatch.setattr(loop, "run", failing_once)
    with pytest.warns(RuntimeWarning, match="1 of 4 runs failed: it diverged"):
        assert consensus(planted()[0], 3, runs=4).cophenetic == 1
