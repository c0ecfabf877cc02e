"""Whether fits to other samples give a component again, and draw the same line around it."""

import numpy as np
from numpy import ndarray

from sparsenmf.data.margins import reciprocal

_ROUNDING = 1e-12  # a variance of shares that is no more than this is none


def _covariances(first: ndarray, second: ndarray) -> ndarray:
    return (first - first.mean(axis=1, keepdims=True)) @ second.T / first.shape[1]


def _inverse_deviations(variances: ndarray) -> ndarray:
    return np.sqrt(reciprocal(np.where(variances > _ROUNDING, variances, 0)))


def _paired(left: ndarray, covariances: ndarray, right: ndarray) -> ndarray:
    """Return the covariance of each weighted sum in `left` with its partner in `right`."""
    return (left @ covariances * right).sum(axis=1)


def _contrasts(sets: ndarray, nearest: ndarray, covariances: ndarray) -> ndarray:
    """Return each set's share, less its regression on the sum of it and its `nearest`."""
    pairs = sets + sets[nearest]
    slopes = _paired(sets, covariances, pairs) / (_paired(pairs, covariances, pairs) + _ROUNDING)
    return sets - slopes[:, None] * pairs


class _Split:
    """The covariances of one split's parts, stacked, with each other and with the whole fit."""

    def __init__(self, shares: ndarray, of_parts: ndarray, is_unseen: ndarray) -> None:
        everywhere = np.vstack(list(of_parts))
        self._links = _covariances(shares, everywhere)
        unseen = np.vstack(list(of_parts * is_unseen[:, None]))
        self.crossed = _covariances(shares, unseen)
        self.own = _covariances(unseen, unseen)

    def joined(self, sets: ndarray, inverse_deviations: ndarray) -> ndarray:
        """Let each of the parts' components join the set that it correlates with best."""
        best = (sets @ self._links * inverse_deviations[:, None]).argmax(axis=0)
        return 1.0 * (best == np.arange(len(sets))[:, None])


class Agreement:
    """The judge of any sets of a fit's components. A set's share is the sum of its members'.

    `shares` are the fit's, as k × samples, and `of_parts` those under each part's fit, as
    splits × parts × rank × samples. `is_unseen`, splits × parts × samples, says which part did not
    see a sample. `sets` have a row for each set, with a 1 for each member.
    """

    def __init__(self, shares: ndarray, of_parts: ndarray, is_unseen: ndarray) -> None:
        self._own = _covariances(shares, shares)
        self._splits = [_Split(shares, *each) for each in zip(of_parts, is_unseen, strict=True)]

    def nearest(self, sets: ndarray) -> ndarray:
        """Return the set that each correlates with best, among those that vary more.

        So the doubt over a line falls on the lesser of its two sides. The greatest takes any set.
        """
        between = sets @ self._own @ sets.T
        variances = between.diagonal()
        is_candidate = variances > variances[:, None]
        is_candidate[~is_candidate.any(axis=1)] = True
        np.fill_diagonal(is_candidate, False)
        likeness = between * _inverse_deviations(variances)
        return np.where(is_candidate, likeness, -np.inf).argmax(axis=1)

    def joined(self, sets: ndarray) -> list[ndarray]:
        """Return for each split the same sets, made of its parts' components."""
        scales = _inverse_deviations(_paired(sets, self._own, sets))
        return [split.joined(sets, scales) for split in self._splits]

    def _correlations(self, ours: ndarray, theirs: ndarray, split: _Split) -> ndarray:
        scales = _inverse_deviations(_paired(ours, self._own, ours))
        scales *= _inverse_deviations(_paired(theirs, split.own, theirs))
        return _paired(ours, split.crossed, theirs) * scales

    def of(self, sets: ndarray) -> ndarray:
        """Return each set's mean correlation with its like in the parts, in share and in contrast.

        The shares alone would let two near copies of one component through.
        """
        if len(sets) == 1:
            return np.ones(1)
        nearest = self.nearest(sets)
        greatest = _paired(sets, self._own, sets).argmax()
        contrasts = _contrasts(sets, nearest, self._own)
        found = []
        for split, theirs in zip(self._splits, self.joined(sets), strict=True):
            in_share = self._correlations(sets, theirs, split)
            their_contrasts = _contrasts(theirs, nearest, split.own)
            in_contrast = self._correlations(contrasts, their_contrasts, split)
            in_contrast[greatest] = in_share[greatest]
            found += [in_share, in_contrast]
        return np.mean(found, axis=0).clip(-1, 1)
