"""Whether fits to other samples give a component again, and draw the same line around it."""

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.factors import unit_rows


def _standardised(shares: ndarray) -> ndarray:
    """Return rows whose inner products are their correlations."""
    return unit_rows(shares - shares.mean(axis=1, keepdims=True))


def nearest_larger(shares: ndarray) -> ndarray:
    """Return the component that each correlates with best, among those whose shares vary more.

    So the doubt over a line falls on its lesser side. The largest component may take any other.
    """
    variances = shares.var(axis=1)
    is_candidate = variances > variances[:, None]
    is_candidate[~is_candidate.any(axis=1)] = True
    np.fill_diagonal(is_candidate, False)
    return np.where(is_candidate, _standardised(shares) @ _standardised(shares).T, -2).argmax(1)


def _contrasts(shares: ndarray, nearest: ndarray) -> ndarray:
    """Return each share, less its regression on the sum of it and its `nearest`."""
    own = _standardised(shares)
    pairs = _standardised((shares + shares[nearest]).round(12))  # the only two sum to exactly 1
    return unit_rows(own - (own * pairs).sum(axis=1, keepdims=True) * pairs)


def agreement(shares: ndarray, of_parts: ndarray, is_unseen: ndarray) -> ndarray:
    """Return each component's mean correlation with its like in the parts, in share and contrast.

    `shares` are k × samples. `of_parts` are splits × parts × rank × samples, and `is_unseen`, as
    splits × parts × samples, says which part of each split did not see a sample.
    """
    if len(shares) == 1:
        return np.ones(1)
    nearest = nearest_larger(shares)
    is_largest = shares.var(axis=1) == shares.var(axis=1).max()
    ours, our_contrasts = _standardised(shares), _contrasts(shares, nearest)
    found = []
    for split in zip(of_parts, is_unseen, strict=True):
        theirs = np.zeros_like(shares)
        for of_part, unseen in zip(*split, strict=True):
            # Each of the part's components joins the one of ours that it correlates with best.
            joins = (ours @ of_part.T).argmax(axis=0) == np.arange(len(shares))[:, None]
            theirs += joins @ of_part * unseen
        in_share = (ours * _standardised(theirs)).sum(axis=1)
        in_contrast = (our_contrasts * _contrasts(theirs, nearest)).sum(axis=1)
        found += [in_share, np.where(is_largest, in_share, in_contrast)]
    return np.mean(found, axis=0).clip(-1, 1)
