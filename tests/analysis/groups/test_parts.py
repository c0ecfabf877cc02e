"""The graph, its communities and k-means, against their definitions and scikit-learn."""

import numpy as np
import pytest
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from sparsenmf.analysis.groups import graph
from sparsenmf.analysis.groups.evidence import adjusted_rand_index, crossed
from sparsenmf.analysis.groups.k_means import KMeans


def blobs(seed, spread=3.0):
    points, groups = make_blobs(300, 6, centers=5, cluster_std=spread, random_state=seed)
    return points + 100, groups


def modularity(weights, groups, resolution):
    degrees = weights.sum(axis=0)
    excess = weights - resolution * np.outer(degrees, degrees) / degrees.sum()
    return excess[groups[:, None] == groups].sum() / degrees.sum()


def test_edges_weigh_the_overlap_of_the_neighbourhoods():
    points, _ = blobs(0)
    places = graph.neighbourhoods(points, 12)
    assert (places == graph.nearest(points, points, 12)[1]).all()
    near = list(map(set, places))
    expected = [
        [len(a & b) / len(a | b) * (i != j and (j in a or i in b)) for j, b in enumerate(near)]
        for i, a in enumerate(near)
    ]
    assert graph.neighbour_graph(places).toarray() == pytest.approx(np.array(expected))


@pytest.mark.parametrize("resolution", [0.1, 1, 3])
def test_communities_have_the_truths_modularity_and_no_merger_raises_it(resolution):
    points, truth = blobs(1)
    joined = graph.neighbour_graph(graph.neighbourhoods(points, 17))
    found = graph.communities(joined, resolution)
    weights = joined.toarray()
    reached = modularity(weights, found, resolution)
    assert reached >= modularity(weights, truth, resolution)
    for first, second in zip(*np.triu_indices(found.max() + 1, 1), strict=True):
        merged = np.where(found == first, second, found)
        assert modularity(weights, merged, resolution) < reached + 1e-3
    assert (np.diff(np.bincount(found)) <= 0).all()


@pytest.mark.parametrize("seed", range(4))
def test_k_means_is_scikit_learns(seed):
    points, truth = blobs(seed)
    afresh = cluster.KMeans(7, n_init=3, random_state=seed).fit_predict(points)
    assert ari(KMeans(points).afresh(7, seed), afresh) == 1
    means = [points[truth == each].mean(axis=0) for each in range(5)]
    improved = cluster.KMeans(5, init=means, n_init=1).fit_predict(points)
    assert ari(KMeans(points).improved(truth), improved) == 1


def test_k_means_refills_a_group_that_empties():
    points = np.array([[-10.0], [-9], [9], [10], [-11], [11]])
    assert KMeans(points).improved(np.array([0, 0, 1, 1, 2, 2])).max() == 2


@pytest.mark.parametrize("counts", [(1, 1), (1, 3), (4, 2), (6, 6)])
def test_the_adjusted_rand_index_is_scikit_learns(rng, counts):
    first, second = (rng.integers(count, size=50) for count in counts)
    assert adjusted_rand_index(crossed(first, second)) == pytest.approx(ari(first, second))
