"""Groups of like samples at every level: a tree over their positions, cut and then tidied."""

from collections.abc import Collection

import numpy as np
from numpy import ndarray

_MOST_LEAVES = 100
_TIDYING_STEPS = 2


def smallest_group(samples: int) -> int:
    """Fewer samples than this are outliers, which join a group instead of taking one."""
    return int(np.clip(np.sqrt(samples) / 2, 2, 10))


def nearest_centre(positions: ndarray, centres: ndarray) -> ndarray:
    """Each sample's group, from that sample alone. One that is all zero has none: -1."""
    closeness = 2 * np.einsum("jq,gq->jg", positions, centres) - (centres**2).sum(axis=1)
    return np.where(positions.any(axis=1), closeness.argmax(axis=1), -1)


def _means(positions: ndarray, groups: ndarray, count: int) -> tuple[ndarray, ndarray]:
    sizes = np.bincount(groups, minlength=count)
    sums = np.stack([np.bincount(groups, column, count) for column in positions.T], axis=1)
    return sums / np.maximum(sizes, 1)[:, None], sizes


def _leaves(positions: ndarray, seed: int) -> ndarray:
    """Each sample's leaf: a small knot of samples where there are many, or else itself."""
    distinct, leaves = np.unique(positions, axis=0, return_inverse=True)
    if len(distinct) <= 2 * _MOST_LEAVES:
        return leaves.ravel()
    from sklearn.cluster import KMeans

    count = min(_MOST_LEAVES, len(distinct) // 5)
    return KMeans(count, n_init=1, random_state=seed % 2**32).fit_predict(positions)


def _merge_costs(centres: ndarray, sizes: ndarray, one: int, power: float) -> ndarray:
    """The squared distance, times a power of Ward's weight for the two sizes.

    With all of that weight, large groups are split before small ones are found. With none of it,
    stray samples are the last to merge.
    """
    weights = sizes * sizes[one] / np.maximum(sizes + sizes[one], 1)
    costs = ((centres - centres[one]) ** 2).sum(axis=1) * weights**power
    costs[(sizes == 0) | (sizes[one] == 0)] = np.inf
    costs[one] = np.inf
    return costs


def _tidied(positions: ndarray, centres: ndarray, smallest: int) -> ndarray:
    """Move the centres to the means of their nearest samples, and put the largest group first."""
    moved, sizes = _means(positions, nearest_centre(positions, centres), len(centres))
    for _ in range(_TIDYING_STEPS):
        further, new_sizes = _means(positions, nearest_centre(positions, moved), len(centres))
        if min(sizes.min(), new_sizes.min()) < smallest:
            break
        centres, moved, sizes = moved, further, new_sizes
    return centres[np.argsort(-sizes, kind="stable")]


def levels_of(
    positions: ndarray,
    directions: ndarray,
    counts: Collection[int],
    smallest: int,
    seed: int,
    power: float = 0.5,
) -> dict[int, ndarray]:
    """The groups' centres for each of `counts` at which the tree has so many large branches.

    Groups with a component each are all equally far apart in `positions`. The samples' `directions`
    in the data say which of them are akin.
    """
    placed = positions.any(axis=1)
    points = np.hstack([positions, directions])[placed]
    positions = positions[placed]
    if not len(positions):
        return {}
    leaves = _leaves(positions, seed)
    centres, sizes = _means(points, leaves, leaves.max() + 1)
    costs = np.array([_merge_costs(centres, sizes, leaf, power) for leaf in range(len(sizes))])
    cuts = {}
    while True:
        large = sizes >= smallest
        if large.sum() in counts:
            # The last such cut has the fewest strays.
            cuts[int(large.sum())] = centres[large, : positions.shape[1]]
        if np.count_nonzero(sizes) == 1:
            return {count: _tidied(positions, cut, smallest) for count, cut in sorted(cuts.items())}
        kept, gone = np.unravel_index(costs.argmin(), costs.shape)
        centres[kept] = np.average(centres[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        sizes[kept] += sizes[gone]
        sizes[gone] = 0
        for changed in (int(kept), int(gone)):
            costs[changed] = costs[:, changed] = _merge_costs(centres, sizes, changed, power)
