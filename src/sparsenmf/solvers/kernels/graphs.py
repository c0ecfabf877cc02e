"""The inner loops of the neighbour graph, of its communities and of its map."""

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.kernels.jit import allocating_kernel, inlined, kernel


@kernel
def smallest(values: ndarray, bounds: ndarray, least: ndarray, places: ndarray) -> None:
    """Write the places of each row's smallest values, in order. None is above the row's bound.

    `least` is scratch space for one row of them.
    """
    last = len(least) - 1
    for i in range(len(values)):
        least[:] = np.inf
        bound = bounds[i]
        for j in range(values.shape[1]):
            value = values[i, j]
            if value <= bound and value < least[last]:
                place = last
                while place and least[place - 1] > value:
                    least[place], places[i, place] = least[place - 1], places[i, place - 1]
                    place -= 1
                least[place], places[i, place] = value, j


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


@allocating_kernel
def tsne_gradient(affinities: ndarray, x: ndarray, y: ndarray) -> ndarray:
    """Return the exact gradient of t-SNE's loss at the points (x, y), as two rows."""
    one = np.float32(1)
    forces = np.empty((4, len(x)), np.float32)
    total = 0.0
    for i in range(len(x)):
        near = pull_x = pull_y = push_x = push_y = np.float32(0)
        for j in range(len(x)):
            across, up = x[i] - x[j], y[i] - y[j]
            weight = one / (one + across * across + up * up)
            near += weight
            pull_x += affinities[i, j] * weight * across
            pull_y += affinities[i, j] * weight * up
            push_x += weight * weight * across
            push_y += weight * weight * up
        forces[0, i], forces[1, i], forces[2, i], forces[3, i] = pull_x, pull_y, push_x, push_y
        total += float(near) - 1  # less the point itself
    for axis in range(2):
        for i in range(len(x)):
            forces[axis, i] = 4 * (forces[axis, i] - forces[2 + axis, i] / total)
    return forces[:2]
