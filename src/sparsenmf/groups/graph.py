"""The graph that joins like samples, and its communities."""

import numpy as np
from numpy import ndarray
from scipy import sparse

_FINE_RESOLUTION = 3
FEWEST_OF_A_RARE_TYPE = 10
LARGEST_RARE_SHARE = 0.03
_ISOLATED_FROM = 0.95  # the share of a community's edge weight that stays inside it


def nearest(queries: ndarray, points: ndarray, count: int) -> tuple[ndarray, ndarray]:
    """Return each query's distances to its nearest points, and those points' places."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(count, len(points)), algorithm="brute")
    return search.fit(points).kneighbors(queries)


def membership(groups: ndarray) -> ndarray:
    """Return samples × groups, with a 1 where the sample is in the group."""
    return np.eye(groups.max() + 1)[groups]


def neighbour_graph(places: ndarray) -> sparse.csr_matrix:
    """Join each sample to its nearest at `places`, by the Jaccard overlap of the neighbourhoods."""
    samples, count = places.shape
    starts = np.arange(samples + 1) * count
    near = sparse.csr_matrix((np.ones(places.size), places.ravel(), starts), (samples, samples))
    is_joined = sparse.triu(near + near.T, 1) > 0
    shared = (near @ near.T).multiply(is_joined).tocsr()
    shared.data /= 2 * count - shared.data
    return shared + shared.T


def communities(graph: sparse.csr_matrix, resolution: float = _FINE_RESOLUTION) -> ndarray:
    """Return each sample's community, by Louvain's method."""
    # The library's Leiden draws from a generator that cannot be seeded.
    from sknetwork.clustering import Louvain

    if not graph.nnz:
        return np.zeros(graph.shape[0], int)
    louvain = Louvain(resolution, "newman", return_probs=False, return_aggregate=False)
    return louvain.fit_predict(graph)


def _weights_between(graph: sparse.csr_matrix, groups: ndarray) -> ndarray:
    members = sparse.csr_matrix(membership(groups))
    return (members.T @ graph @ members).toarray()


def merged(graph: sparse.csr_matrix) -> dict[int, ndarray]:
    """Return the fine communities merged to every smaller count, the most tightly joined first."""
    groups = communities(graph)
    weights = _weights_between(graph, groups)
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
    weights = _weights_between(graph, fine)
    sizes = np.bincount(fine)
    is_isolated = weights.diagonal() >= _ISOLATED_FROM * weights.sum(axis=1)
    is_rare = (sizes >= FEWEST_OF_A_RARE_TYPE) & (sizes <= LARGEST_RARE_SHARE * len(fine))
    return [np.flatnonzero(fine == each) for each in np.flatnonzero(is_isolated & is_rare)]
