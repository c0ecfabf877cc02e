"""Which samples are alike, judged by H."""

import numpy as np
from numpy import ndarray

from sparsenmf.data import margins

_MUTUAL_NEIGHBOURS = 20
_FARTHEST = 1.1  # times the distance to the nearest


def positions(H: ndarray) -> ndarray:
    """Samples × components, on the unit sphere: the square roots of each sample's shares.

    W's columns must sum to 1. The root keeps a small component from being drowned by a large one.
    """
    return np.sqrt(H * margins.reciprocal(H.sum(axis=0))).T.astype(np.float64)


def directions(W: ndarray, H: ndarray) -> ndarray:
    """Samples × components, at the same angles as WH's columns. Like components thus stay close."""
    points = np.linalg.qr(W, mode="r") @ H
    return (points * margins.reciprocal(np.linalg.norm(points, axis=0))).T


def nearest(queries: ndarray, points: ndarray, count: int) -> ndarray:
    """For each query, the places of the nearest points."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(count, len(points)), algorithm="brute")
    return search.fit(points).kneighbors(queries, return_distance=False)


def _nearly_nearest(squares: ndarray, count: int) -> ndarray:
    """A mask of each row's `count` smallest squared distances, if they are close to its least."""
    close = squares <= _FARTHEST**2 * squares.min(axis=1, keepdims=True)
    for row in np.flatnonzero(close.sum(axis=1) > count):
        close[row, np.argsort(squares[row], kind="stable")[count:]] = False
    return close


def mutual_neighbours(ours: ndarray, theirs: ndarray) -> tuple[ndarray, ndarray]:
    """Pairs of places, each among the other's nearest (after Haghverdi et al. 2018).

    What each side has in surplus would pair up too, so a partner must be nearly the nearest.
    """
    share = min(1 / 3, _MUTUAL_NEIGHBOURS / min(len(ours), len(theirs)))
    squares = -2 * ours @ theirs.T
    squares += (ours**2).sum(axis=1)[:, None] + 1e-12
    squares += (theirs**2).sum(axis=1)
    forth = _nearly_nearest(squares, max(1, round(share * len(theirs))))
    back = _nearly_nearest(squares.T, max(1, round(share * len(ours))))
    first, second = np.nonzero(forth & back.T)
    return first, second
