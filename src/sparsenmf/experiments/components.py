"""The components of fits: match them across runs, pool them, and find their leading features."""

import numpy as np
from numpy import ndarray

from sparsenmf.data.matrices import reciprocal
from sparsenmf.experiments.connectivity import silhouettes
from sparsenmf.experiments.runs import Runs
from sparsenmf.experiments.scores import UNASSIGNED
from sparsenmf.solvers.factors import unit_rows

# A member is an outlier once it has gone this share of the way to another component.
_OUTLIER_FROM = 0.25


def matching(reference: ndarray, basis: ndarray) -> ndarray:
    """Return the order of `basis`'s rows that pairs them with `reference`'s, by total cosine."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(unit_rows(reference) @ unit_rows(basis).T, maximize=True)[1]


def numbers_like(reference: ndarray, basis: ndarray) -> ndarray:
    """Return the place of each row's match in `reference`, or a further place if it has none."""
    from scipy.optimize import linear_sum_assignment

    cosines = unit_rows(basis) @ unit_rows(reference).T
    ours, theirs = linear_sum_assignment(cosines, maximize=True)
    numbers = np.full(len(basis), -1)
    numbers[ours] = theirs
    numbers[numbers < 0] = np.arange(len(reference), len(basis))
    return numbers


def _aligned(reference: ndarray, bases: ndarray) -> ndarray:
    return np.array([unit_rows(basis[matching(reference, basis)]) for basis in bases])


def median_components(bases: ndarray, losses: ndarray) -> ndarray:
    """Return the median Wᵀ of runs × k × m bases, with rows of unit length.

    The matches form around the best run's components. Around the most common ones, a rare
    program that only the better runs find would be outvoted.
    """
    anchor = unit_rows(bases[losses.argmin()])
    members = _aligned(anchor, bases)
    between = 1 - anchor @ anchor.T + np.eye(len(anchor))
    medians = np.zeros_like(anchor)
    for q in np.flatnonzero(anchor.any(axis=1)):
        distances = 1 - members[:, q] @ anchor[q]
        near = distances <= max(_OUTLIER_FROM * between[q].min(), distances.min())
        medians[q] = np.median(members[near, q], axis=0)
    return unit_rows(medians)


def stability(reference: ndarray, bases: ndarray) -> ndarray:
    """Return each component's mean silhouette by cosine distance, over all runs, outliers too."""
    members = _aligned(reference, bases)
    runs, k, _ = bases.shape
    similarity = members @ members.sum(axis=0).T  # runs × own × other component
    own = similarity[:, range(k), range(k)] - (members**2).sum(axis=2)
    within = np.maximum(1 - own / (runs - 1), 0) if runs > 1 else np.zeros((1, k))
    nearest = (1 - similarity / runs + np.eye(k) * 2).min(axis=2).clip(0, 1)
    return silhouettes(within, nearest).mean(axis=0) * reference.any(axis=1)


def _majority(reference: ndarray, runs: Runs) -> ndarray:
    """Return the component of `reference` that most runs give each sample."""
    votes = np.zeros((len(reference), len(runs.done[0].clusters)), np.int32)
    for run in runs.done:
        votes += run.clusters == matching(reference, run.Wt)[:, None]
    return np.where(votes.any(axis=0), votes.argmax(axis=0), UNASSIGNED)


def pool(runs: Runs) -> tuple[ndarray, ndarray]:
    """Return the restarts' median Wᵀ, and the cluster that most of them give each sample."""
    Wt = median_components(runs.bases, runs.losses)
    return Wt, _majority(Wt, runs)


def marker_scores(W: ndarray) -> ndarray:
    """Score each feature by w · ln(w / its mean weight), which favours the heavy and particular."""
    W = W * reciprocal(W.sum(axis=0))
    if W.shape[1] == 1:
        return W
    ratios = W * reciprocal(W.mean(axis=1))[:, None]
    return W * np.log(np.where(ratios > 0, ratios, 1))


def leaders(scores: ndarray, count: int) -> list[ndarray]:
    """Return the places of each column's highest scores above zero."""
    found = []
    for each in scores.T:
        places = np.flatnonzero((each > 0) & (each >= np.sort(each)[-count:][0]))
        found.append(places[np.argsort(-each[places], kind="stable")[:count]])
    return found


def top_markers(W: ndarray, count: int) -> list[ndarray]:
    """Return the places of each component's leading features."""
    return leaders(marker_scores(W), count)
