"""Lloyd's k-means, from greedy k-means++ starts.

The groups need hundreds of small runs, in which scikit-learn's checks take most of the time.
"""

import numpy as np
from numpy import ndarray

_STARTS = 3
_MAX_ITERATIONS = 300
_TOLERANCE = 1e-4  # for the centres' squared moves, as a share of the points' variance


class KMeans:
    """The maker of any number of groups of some points, which are the rows."""

    def __init__(self, points: ndarray) -> None:
        self._points = points - points.mean(axis=0)  # or distances would be lost in rounding
        self._squares = np.einsum("ij,ij->i", self._points, self._points)
        self._least_move = _TOLERANCE * self._squares.sum() / points.size

    def _squared_distances(self, centres: ndarray) -> ndarray:
        found = -2 * centres @ self._points.T
        found += np.einsum("ij,ij->i", centres, centres)[:, None]
        found += self._squares
        return found

    def _nearest(self, centres: ndarray) -> ndarray:
        closeness = self._points @ centres.T
        closeness -= np.einsum("ij,ij->i", centres, centres) / 2
        return closeness.argmax(axis=1)

    def _spread_centres(self, count: int, rng: np.random.RandomState) -> ndarray:
        """Draw each next centre a few times, far ones more often, and keep the best draw."""
        chosen = [int(rng.random() * len(self._points))]
        nearest = self._squared_distances(self._points[chosen])[0]
        while len(chosen) < count:
            weights = np.maximum(nearest, 0).cumsum(dtype=float)
            drawn = weights.searchsorted(weights[-1] * rng.random(2 + int(np.log(count))))
            nearer = np.minimum(self._squared_distances(self._points[drawn]), nearest)
            best = nearer.sum(axis=1).argmin()
            chosen.append(drawn[best])
            nearest = nearer[best]
        return self._points[chosen]

    def _means(self, groups: ndarray, count: int) -> ndarray:
        members = (groups == np.arange(count)[:, None]).astype(self._points.dtype)
        return members @ self._points / np.maximum(members.sum(axis=1, keepdims=True), 1)

    def _settled(self, centres: ndarray) -> tuple[ndarray, float]:
        """Return the groups that these centres lead to, and their sum of squared distances."""
        for _ in range(_MAX_ITERATIONS):
            groups = self._nearest(centres)
            earlier, centres = centres, self._means(groups, len(centres))
            if not (sizes := np.bincount(groups, minlength=len(centres))).all():
                farthest = np.argsort(-self._squared_distances(earlier).min(axis=0), kind="stable")
                centres[sizes == 0] = self._points[farthest[: (sizes == 0).sum()]]
            if ((centres - earlier) ** 2).sum() <= self._least_move:
                break
        groups = np.unique(self._nearest(centres), return_inverse=True)[1]
        return groups, self._squared_distances(centres).min(axis=0).sum(dtype=float)

    def afresh(self, count: int, seed: int) -> ndarray:
        """Return the tightest groups that a few starts lead to."""
        rng = np.random.RandomState(seed % 2**32)
        runs = [self._settled(self._spread_centres(count, rng)) for _ in range(_STARTS)]
        return min(runs, key=lambda run: run[1])[0]

    def improved(self, groups: ndarray) -> ndarray:
        """Return the groups that the means of these lead to."""
        return self._settled(self._means(groups, groups.max() + 1))[0]
