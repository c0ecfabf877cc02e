"""Exact t-SNE (van der Maaten and Hinton 2008), which for few points is quicker than a tree."""

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.groups.graph import nearest, squared_distances
from sparsenmf.solvers.kernels.graphs import tsne_gradient

_PERPLEXITY = 30
_HALVINGS = 20  # of the range of a point's precision
_STEPS = 250  # few points from a good start settle in these, and need no early exaggeration


def _affinities(points: ndarray) -> ndarray:
    """Weigh each point's neighbours by a Gaussian, whose width gives them the perplexity."""
    places = nearest(points, points, 1 + 3 * _PERPLEXITY)[:, 1:]
    squares = squared_distances(points, points, places)
    squares -= squares.min(axis=1, keepdims=True)
    log_precisions = np.zeros((len(points), 1))
    for step in 16 / 2 ** np.arange(_HALVINGS):
        exponents = -np.exp(log_precisions) * squares
        weights = np.exp(exponents)
        totals = weights.sum(axis=1, keepdims=True)
        entropies = np.log(totals) - (weights * exponents).sum(axis=1, keepdims=True) / totals
        log_precisions += step * np.sign(entropies - np.log(_PERPLEXITY))
    found = np.zeros((len(points), len(points)), np.float32)
    np.put_along_axis(found, places, weights / totals, axis=1)
    return (found + found.T) / (2 * len(points))


def tsne(points: ndarray, start: ndarray) -> ndarray:
    """Move the points from `start`, with the momentum and the gains of the authors' own method."""
    affinities = _affinities(points)
    placed = np.ascontiguousarray(start.T * 1e-4 / max(start.std(), 1e-12), np.float32)
    step = np.zeros_like(placed)
    gains = np.ones_like(placed)
    for _ in range(_STEPS):
        gradient = tsne_gradient(affinities, *placed)
        gains = np.maximum(np.where(step * gradient < 0, gains + 0.2, gains * 0.8), 0.01)
        step = step / 2 - len(points) / 4 * gains * gradient
        placed += step
    return placed.T.astype(float)
