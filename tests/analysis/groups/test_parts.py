"""The graph, its communities and k-means, against their definitions and scikit-learn."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from sparsenmf.analysis.groups import graph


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
