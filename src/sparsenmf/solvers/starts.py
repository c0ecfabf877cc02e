"""Starting factors."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from sparsenmf.errors import InputError, unknown
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import one_blas_thread

Init = str | Sequence[ArrayLike]  # a name, or the pair (W, H)


def _orthonormal_rows(X: ndarray) -> ndarray:
    """Orthonormalise rows by the Gram matrix, which suits a start. Dependent ones become zero."""
    energies, directions = np.linalg.eigh(X @ X.T)
    kept = energies > energies[-1] * np.finfo(X.dtype).eps * 10
    return (directions * (kept / np.sqrt(np.where(kept, energies, 1)))).T @ X


def leading_svd(
    A: Matrix, k: int, rng: np.random.Generator, spare: int = 4
) -> tuple[ndarray, ndarray]:
    """Return Uᵀ and ΣVᵀ, by randomised SVD (Halko et al. 2011) on our products."""
    projected = rng.standard_normal((min(k + spare, *A.shape), A.shape[1])).astype(A.dtype)
    with one_blas_thread():
        for _ in range(3):
            basis = _orthonormal_rows(A.T.project(_orthonormal_rows(projected)))
            projected = A.project(basis)
        rotation = np.linalg.eigh(projected @ projected.T)[1][:, ::-1][:, :k].T
        return rotation @ basis, rotation @ projected


def non_negative_halves(
    Wt: ndarray, H: ndarray, rng: np.random.Generator
) -> tuple[ndarray, ndarray]:
    """Turn singular vectors, in place, into Boutsidis and Gallopoulos's start NNDSVD (2008).

    Its zeros are raised, so that they can move.
    """
    above, below = (
        (np.maximum(sign * Wt, 0) ** 2).sum(axis=1) * (np.maximum(sign * H, 0) ** 2).sum(axis=1)
        for sign in (1, -1)
    )
    for factor in (Wt, H):
        factor[below > above] *= -1
        np.maximum(factor, 0, out=factor)
        factor += (factor == 0) * rng.random(factor.shape) * factor.mean() / 100
    return Wt, H


def _given(A: Matrix, k: int, init: Init) -> tuple[ndarray, ndarray]:
    W, H = (np.asarray(factor, float) for factor in init)
    shapes = ((A.shape[0], k), (k, A.shape[1]))
    if (W.shape, H.shape) != shapes:
        raise InputError(f"init's shapes must be {shapes}; got {(W.shape, H.shape)}.")
    if not all(np.isfinite(each).all() and each.min() >= 0 and each.any() for each in (W, H)):
        raise InputError("init's factors must be finite, non-negative and not all zero.")
    return W.T, H


def starting_factors(
    A: Matrix, k: int, init: Init, rng: np.random.Generator
) -> tuple[ndarray, ndarray]:
    """Return Wt and H, as copies that the solver may overwrite."""
    if isinstance(init, tuple | list) and len(init) == 2:
        factors = _given(A, k, init)
    elif isinstance(init, str) and init == "random":
        factors = rng.random((k, A.shape[0])), rng.random((k, A.shape[1]))
    elif isinstance(init, str) and init == "nndsvd":
        factors = non_negative_halves(*leading_svd(A, k, rng), rng)
    else:
        raise unknown("init", init, ["random", "nndsvd", "a pair (W, H)"])
    Wt, H = (np.array(factor, A.dtype, order="C") for factor in factors)
    return Wt, H
