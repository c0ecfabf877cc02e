"""The inner loops of the neighbour graph and of its communities, which threads can share."""

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.kernels.jit import allocating_kernel, inlined


@allocating_kernel
def shared_neighbours(places: ndarray) -> ndarray:
    """Count the neighbours that each sample shares with each of its own, which are at `places`."""
    shared = np.zeros(places.shape)
    is_near = np.zeros(len(places), np.uint8)
    for i, near in enumerate(places):
        is_near[near] = 1
        for place, j in enumerate(near):
            count = 0
            for other in places[j]:
                count += is_near[np.uint64(other)]
            shared[i, place] = count
        is_near[near] = 0
    return shared


@inlined
def _group_at(edge: int, indices: ndarray, groups: ndarray) -> np.uint64:
    """Return the group at an edge's far end, unsigned, which spares numba's test of the sign."""
    return np.uint64(groups[np.uint64(indices[edge])])


@allocating_kernel
def move_nodes(
    graph: tuple[ndarray, ndarray, ndarray], degrees: ndarray, resolution: float, groups: ndarray
) -> float:
    """Move each node in turn to its best neighbouring group, and return the gain in modularity.

    The graph is in compressed rows, and its weights sum to 1. `degrees` are the rows' sums.
    """
    indptr, indices, weights = graph
    volumes = np.bincount(groups, degrees, len(groups))
    ties = np.zeros(len(groups))
    gain = 0.0
    for i, own in enumerate(groups):
        edges = range(np.uint64(indptr[i]), np.uint64(indptr[i + 1]))
        for edge in edges:
            ties[_group_at(edge, indices, groups)] += weights[edge] * (indices[edge] != i)
        volumes[own] -= degrees[i]
        price = resolution * degrees[i]
        best = own
        most = staying = ties[own] - price * volumes[own]
        for edge in edges:
            group = _group_at(edge, indices, groups)
            worth = ties[group] - price * volumes[group]
            if ties[group] and worth > most:
                most = worth
                best = np.intp(group)
            ties[group] = 0
        groups[i] = best
        volumes[best] += degrees[i]
        gain += 2 * (most - staying)
    return gain
