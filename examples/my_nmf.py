"""A method of your own, for the `function` key: NMF with an L1 penalty on H."""

import numpy as np
from scipy import sparse


def fit(
    A: np.ndarray | sparse.sparray, k: int, seed: int, weight: float = 0.1, iterations: int = 200
) -> tuple[np.ndarray, np.ndarray, int]:
    """Update one component at a time. A is features × samples, and may be sparse."""
    rng = np.random.default_rng(seed)
    W = rng.random((A.shape[0], k))
    W /= np.linalg.norm(W, axis=0)
    H = np.zeros((k, A.shape[1]))
    penalty = weight * np.sqrt((A * A).sum() / A.shape[1]) / k  # so that A's scale does not matter
    for _ in range(iterations):
        WtA, WtW = (A.T @ W).T, W.T @ W
        for q in range(k):
            H[q] = np.maximum(H[q] + WtA[q] - WtW[q] @ H - penalty, 0)
        AHt, HHt = A @ H.T, H @ H.T
        for q in np.flatnonzero(H.any(axis=1)):
            column = np.maximum(HHt[q, q] * W[:, q] + AHt[:, q] - W @ HHt[q], 0)
            W[:, q] = column / (np.linalg.norm(column) or 1)
    return W, H, iterations
