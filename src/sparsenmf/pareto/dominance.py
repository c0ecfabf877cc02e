"""Points, and what is measured on a set of them. Both criteria are minimised."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.factors import scale_to_unit_length
from sparsenmf.solvers.matrix import Matrix


@dataclass(frozen=True)
class Point:
    """One solution: `distance` is ‖A − WH‖, and `nonzero` the share of non-zeros in H."""

    W: ndarray = field(repr=False)
    H: ndarray = field(repr=False)
    distance: float
    nonzero: float


def measured(A: Matrix, Wt: ndarray, H: ndarray) -> Point:
    """Return a point whose criteria come from its factors, with W's columns at unit length."""
    Wt = np.array(Wt, order="C")
    H = np.ascontiguousarray(H * scale_to_unit_length(Wt)[:, None])
    distance = float(np.sqrt(A.squared_error(Wt, H)))
    return Point(Wt.T, H, distance, float(np.count_nonzero(H) / H.size))


def non_dominated(points: Iterable[Point]) -> list[Point]:
    """Return the points that no other matches on both criteria, the sparsest first."""
    front: list[Point] = []
    for point in sorted(points, key=lambda each: (each.nonzero, each.distance)):
        if not front or point.distance < front[-1].distance:
            front.append(point)
    return front


def explained_share(distance: ndarray, squared_norm: float, best_distance: float) -> ndarray:
    """Return a distance as a share of the gain: 0 for WH = 0, and 1 for the best plain fit."""
    return (squared_norm - distance**2) / (squared_norm - best_distance**2)


def hypervolume(nonzero: ndarray, explained: ndarray) -> float:
    """Return the area that the points dominate in the unit square of the two shares."""
    order = np.argsort(nonzero, kind="stable")
    heights = np.maximum.accumulate(np.maximum(explained[order], 0))
    return float((np.diff(nonzero[order], append=1.0) * heights).sum())


def knee(nonzero: ndarray, explained: ndarray, unassigned: ndarray) -> int:
    """Return the point furthest above the chord from WH = 0 to the best fit.

    It is taken among those that leave no more samples without a component than the best fit does.
    """
    best = explained.argmax()
    heights = explained - explained[best] * nonzero / nonzero[best]
    return int(np.where(unassigned <= unassigned[best], heights, -np.inf).argmax())
