"""Rank the features of each component, from W alone."""

import numpy as np
from numpy import ndarray

from sparsenmf.data.matrices import reciprocal


def marker_scores(W: ndarray) -> ndarray:
    """Score each feature by w · ln(w / its mean weight), which favours the heavy and particular."""
    W = W * reciprocal(W.sum(axis=0))
    if W.shape[1] == 1:
        return W
    ratios = W * reciprocal(W.mean(axis=1))[:, None]
    return W * np.log(np.where(ratios > 0, ratios, 1))


def leaders(scores: ndarray, count: int) -> list[ndarray]:
    """Return the places of each column's highest scores above zero."""
    return [np.argsort(-each, kind="stable")[: min(count, (each > 0).sum())] for each in scores.T]


def top_markers(W: ndarray, count: int) -> list[ndarray]:
    """Return the places of each component's leading features."""
    return leaders(marker_scores(W), count)
