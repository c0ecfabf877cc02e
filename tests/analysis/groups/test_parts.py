"""The graph, its communities and k-means, against their definitions and scikit-learn."""

import numpy as np
import pytest
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from sparsenmf.analysis.groups import graph
from sparsenmf.analysis.groups.grouping import crossed
from sparsenmf.analysis.groups.k_means import KMeans
from sparsenmf.experiments.scores import adjusted_rand


def blobs(seed, spread=3.0):
    points, groups = make_blobs(300, 6, centers=5, cluster_std=spread, random_state=seed)
    return points + 100, groups


def modularity(weights, groups, resolution):
    degrees = weights.sum(axis=0)
    excess = weights - resolution * np.outer(degrees, degrees) / degrees.sum()
    return excess[groups[:, None] == groups].sum() / degrees.sum()


def test_edges_weigh_the_overlap_of_the_neighbourhoods():
    points, _ = blobs(0)
    places = graph.nearest(points, points, 12)
    distances, expected = NearestNeighbors(n_neighbors=12).fit(points).kneighbors(points)
    assert (places == expected).all()
    np.testing.assert_allclose(graph.squared_distances(points, points, places), distances**2)
    near = list(map(set, places))
    expected = [
        [len(a & b) / len(a | b) * (i != j and (j in a or i in b)) for j, b in enumerate(near)]
        for i, a in enumerate(near)
    ]
    assert graph.neighbour_graph(places).toarray() == pytest.approx(np.array(expected))


@pytest.mark.parametrize("resolution", [0.1, 1, 3])
def test_communities_have_the_truths_modularity_and_no_merger_raises_it(resolution):
    points, truth = blobs(1)
    joined = graph.neighbour_graph(graph.nearest(points, points, 17))
    found = graph.communities(joined, resolution)
    weights = joined.toarray()
    reached = modularity(weights, found, resolution)
    assert reached >= modularity(weights, truth, resolution)
    for first, second in zip(*np.triu_indices(found.max() + 1, 1), strict=True):
        merged = np.where(found == first, second, found)
        assert modularity(weights, merged, resolution) < reached + 1e-3
    assert (np.diff(np.bincount(found)) <= 0).all()


@pytest.mark.parametrize("count", [2, 5, 12])
@pytest.mark.parametrize("seed", range(3))
def test_k_means_finds_the_groups_of_scikit_learn(count, seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(6, 9))[rng.integers(6, size=300)] + rng.normal(size=(300, 9))
    theirs = cluster.KMeans(count, n_init=3, random_state=seed).fit_predict(points)
    assert adjusted_rand_score(KMeans(points).afresh(count, 3, seed), theirs) == 1
    start = np.arange(len(points)) % count
    means = np.array([points[start == group].mean(axis=0) for group in range(count)])
    theirs = cluster.KMeans(count, init=means).fit_predict(points)
    assert adjusted_rand_score(KMeans(points).from_groups(start), theirs) == 1


def test_k_means_gives_a_centre_without_points_a_point():
    points = np.array([[0.0], [1.0], [10.0], [11.0]])
    groups = KMeans(points).from_groups(np.array([0, 1, 2, 1]))  # the second mean is near none
    assert len(set(groups)) == 3


@pytest.mark.parametrize("groups", [1, 2, 7, 1000])
def test_the_adjusted_rand_index_is_that_of_scikit_learn(groups):
    first, second = np.random.default_rng(groups).integers(groups, size=(2, 40))
    for other in (first, second, np.where(first % 2, first, second), 0 * first):
        expected = adjusted_rand_score(first, other)
        assert adjusted_rand(crossed(first, other)) == pytest.approx(expected)
