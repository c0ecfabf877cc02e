"""Components and groups for rare kinds of sample, which weigh too little to win one in a fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.data import margins
from sparsenmf.data.prepared import Prepared
from sparsenmf.results.hierarchy import nearest_centre
from sparsenmf.runs.components import matching
from sparsenmf.runs.covering import FEATURES_A_KIND, SMALLEST_KIND, STANDS_OUT
from sparsenmf.runs.scores import largest_component
from sparsenmf.solvers.losses import FROBENIUS
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import generator

_OWN_GROUP_FROM = 0.8  # an F1 score
_SET_BACK = 0.25  # of the distance
_HALVES = 3  # a stream of random numbers, beside those of `resampling` and `groups`


def _mean(data: Prepared, members: ndarray) -> ndarray:
    return margins.sums(data.values[:, members], 1).astype(float) / len(members)


def _own_component(H: ndarray, Wt: ndarray, members: ndarray) -> int | None:
    """One that the members have most of, and that is the largest of few other samples."""
    shares = H * Wt.sum(axis=1)[:, None]
    shares *= margins.reciprocal(shares.sum(axis=0))
    q = int((shares[:, members].mean(axis=1) - shares.mean(axis=1)).argmax())
    leading = np.argsort(-shares[q], kind="stable")[: len(members)]
    others = np.setdiff1d(np.flatnonzero(shares.argmax(axis=0) == q), members)
    is_theirs = np.isin(leading, members).mean() > 0.5 and len(others) < len(members) / 2
    return q if is_theirs else None


def _stands_apart(data: Prepared, H: ndarray, Wt: ndarray, members: ndarray) -> bool:
    """Whether their residuals set them apart from the other samples of their cluster."""
    clusters = largest_component(H, Wt.sum(axis=1))
    usual = np.bincount(clusters[members] + 1).argmax() - 1
    others = np.setdiff1d(np.flatnonzero(clusters == usual), members)
    if len(others) < SMALLEST_KIND:
        return False
    # The direction is of one half and is tested on the other, or it would fit their noise.
    ours, tested = members[::2], members[1::2]
    direction = _mean(data, ours) - H[:, ours].mean(axis=1) @ Wt
    direction[np.argsort(-direction, kind="stable")[FEATURES_A_KIND:]] = 0
    along = direction @ data.values - (Wt @ direction) @ H
    low, middle, high = np.quantile(along[others], [0.16, 0.5, 0.84])
    return bool(np.median(along[tested]) - middle > STANDS_OUT * (high - low) / 2)


@dataclass(frozen=True)
class RareKinds:
    """The kinds that get their mean as a component, after the rows of `fitted` that are `kept`."""

    fitted: ndarray
    kept: list[int]
    members: list[ndarray]

    @classmethod
    def of(cls, data: Prepared, Wt: ndarray, may_add: bool) -> Self:
        """A kind's mean takes the place of its own component, or else is added."""
        found = cls(Wt, list(range(len(Wt))), [])
        if not data.rare_kinds:
            return found
        A = Matrix.of(data.values.astype(float, copy=False))
        for kind in data.rare_kinds:
            members = np.array(kind)
            basis = found.basis(data)
            H = FROBENIUS.refit(A, basis)
            own = _own_component(H, basis, members)
            if own is None:
                if may_add and (kind in data.islands or _stands_apart(data, H, basis, members)):
                    found.members.append(members)
            elif own < len(found.kept):
                del found.kept[own]
                found.members.append(members)
        return found

    def basis(self, data: Prepared) -> ndarray:
        return np.vstack([self.fitted[self.kept], *(_mean(data, each) for each in self.members)])

    def resampled(self, data: Prepared, bases: ndarray, seed: int) -> ndarray:
        """Each resample's Wᵀ, with the mean of a random half of each kind."""
        if not self.members:
            return bases
        rng = generator(seed, 0, _HALVES)
        kept = [basis[matching(self.fitted, basis)][self.kept] for basis in bases]
        means = [[_mean(data, rng.permutation(each)[::2]) for each in self.members] for _ in bases]
        return np.concatenate([kept, means], axis=1)


def own_groups(data: Prepared, groups: ndarray) -> set[int]:
    """Those that are one rare kind's."""
    sizes = np.bincount(groups + 1)
    found: set[int] = set()
    for members in data.rare_kinds:
        shared = np.bincount(groups[members] + 1, minlength=len(sizes))
        found.update(np.flatnonzero(2 * shared / (sizes + len(members)) >= _OWN_GROUP_FROM) - 1)
    return found - {-1}


def set_back(data: Prepared, points: ndarray, centres: ndarray) -> ndarray:
    """Move a rare group's centre away from the nearest, whose many samples would stray into it."""
    moved = centres.copy()
    for group in own_groups(data, nearest_centre(points, centres)) if len(centres) > 1 else ():
        gaps = centres[group] - np.delete(centres, group, axis=0)
        moved[group] += _SET_BACK * gaps[np.linalg.norm(gaps, axis=1).argmin()]
    return moved
