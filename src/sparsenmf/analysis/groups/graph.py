"""The graph that joins like samples, and its communities."""

import numpy as np
from numpy import ndarray
from scipy import sparse

from sparsenmf.solvers.kernels import graphs

_ROWS_AT_ONCE = 256
_MINIMA_A_NEIGHBOUR = 4
_LEAST_GAIN = 1e-3  # in modularity
_FINE_RESOLUTION = 3
FEWEST_OF_A_RARE_TYPE = 10
LARGEST_RARE_SHARE = 0.03
_ISOLATED_FROM = 0.95  # the share of a community's edge weight that stays inside it


def nearest(queries: ndarray, points: ndarray, count: int) -> ndarray:
    """Return the places of each query's nearest points, in order."""
    centre = points.mean(axis=0)  # or distances would be lost in rounding
    points = points - centre
    # One product gives half of each squared distance, less a term that is the query's own.
    columns = np.vstack([-points.T, (points**2).sum(axis=1) / 2], dtype=np.float32)
    count = min(count, len(points))
    blocks = max(1, len(points) // (_MINIMA_A_NEIGHBOUR * count))
    places = np.zeros((len(queries), count), np.intp)
    for first in range(0, len(queries), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        some = np.insert(queries[rows] - centre, len(centre), 1, axis=1)
        farness = some.astype(np.float32) @ columns
        # Minima over disjoint sets of points give a bound that few others are under.
        whole = farness[:, : len(points) - len(points) % blocks]
        minima = whole.reshape(len(some), blocks, -1).min(axis=1)
        bounds = np.partition(minima, count - 1)[:, count - 1].copy()
        graphs.smallest(farness, bounds, np.empty(count, np.float32), places[rows])
    return places


def squared_distances(queries: ndarray, points: ndarray, places: ndarray) -> ndarray:
    """Return each query's squared distances to the points at its row of `places`."""
    differences = (queries - points[column] for column in places.T)
    return np.array([np.einsum("ij,ij->i", each, each) for each in differences], float).T


def membership(groups: ndarray) -> ndarray:
    """Return samples × groups, with a 1 where the sample is in the group."""
    return np.eye(groups.max() + 1)[groups]


def neighbour_graph(places: ndarray) -> sparse.csr_matrix:
    """Join each sample to its nearest at `places`, by the Jaccard overlap of the neighbourhoods."""
    samples, count = places.shape
    shared = graphs.shared_neighbours(np.ascontiguousarray(places))
    overlaps = shared / (2 * count - shared) * (places != np.arange(samples)[:, None])
    starts = np.arange(samples + 1) * count
    near = sparse.csr_matrix((overlaps.ravel(), places.ravel(), starts), (samples, samples))
    near.sort_indices()
    return near.maximum(near.T)


def _between(graph: sparse.csr_matrix, groups: ndarray) -> sparse.csr_matrix:
    """Return the graph whose nodes are the groups."""
    members = sparse.csr_matrix((np.ones(len(groups)), groups, np.arange(len(groups) + 1)))
    return members.T.tocsr() @ (graph @ members)


def communities(graph: sparse.csr_matrix, resolution: float = _FINE_RESOLUTION) -> ndarray:
    """Return each sample's community by Louvain's method, the largest first."""
    if not graph.nnz:
        return np.zeros(graph.shape[0], int)
    found = np.arange(graph.shape[0])
    total = graph.data.sum()
    while True:
        rows = graph.indptr, graph.indices, graph.data / total
        degrees = graph @ np.full(graph.shape[0], 1 / total)
        groups = np.arange(graph.shape[0])
        sweeps = 1
        while graphs.move_nodes(rows, degrees, float(resolution), groups) > _LEAST_GAIN:
            sweeps += 1
        groups = np.unique(groups, return_inverse=True)[1]
        found = groups[found]
        if sweeps == 1:
            return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
        graph = _between(graph, groups)


def merged(graph: sparse.csr_matrix) -> dict[int, ndarray]:
    """Return the fine communities merged to every smaller count, the most tightly joined first."""
    groups = communities(graph)
    weights = _between(graph, groups).toarray()
    by_count = {len(weights): groups}
    while len(weights) > 1:
        volumes = weights.sum(axis=1) + 1e-9
        smaller = np.minimum.outer(volumes, volumes)
        larger = np.maximum.outer(volumes, volumes)
        ties = (weights + 1e-9) / (smaller * np.sqrt(larger))
        np.fill_diagonal(ties, -1)
        kept, gone = np.unravel_index(ties.argmax(), ties.shape)
        numbers = np.arange(len(weights))
        numbers[gone] = kept
        numbers = np.unique(numbers, return_inverse=True)[1]
        groups = numbers[groups]
        weights = membership(numbers).T @ weights @ membership(numbers)
        by_count[len(weights)] = groups
    return by_count


def rare_types(places: ndarray) -> list[ndarray]:
    """Return the members of each small community that has hardly an edge to other samples.

    `places` has each sample's nearest, in order.
    """
    graph = neighbour_graph(places[:, :FEWEST_OF_A_RARE_TYPE])
    fine = communities(graph)
    weights = _between(graph, fine).toarray()
    sizes = np.bincount(fine)
    is_isolated = weights.diagonal() >= _ISOLATED_FROM * weights.sum(axis=1)
    is_rare = (sizes >= FEWEST_OF_A_RARE_TYPE) & (sizes <= LARGEST_RARE_SHARE * len(fine))
    return [np.flatnonzero(fine == each) for each in np.flatnonzero(is_isolated & is_rare)]
