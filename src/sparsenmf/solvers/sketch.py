"""A matrix's leading singular vectors, which stand in for it in rough least-squares fits."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.factors import aligned_zeros, lanes, model_total, scale_to_unit_length
from sparsenmf.solvers.kernels import sketch_fit
from sparsenmf.solvers.loop import Fit
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.starts import leading_svd, non_negative_halves

FINEST_TOLERANCE = 1e-5  # that single precision can tell
_LEAST_ERROR = 0.01  # of ‖A‖²: a closer fit's progress would be lost in rounding
FURTHER_VECTORS = 16  # a fit of rank k uses k singular vectors, and so many more


@dataclass(frozen=True)
class Sketch:
    """A ≈ norm · leftᵀ·right, in single precision. `left` is Uᵀ, and `right` is ΣVᵀ / norm."""

    left: ndarray
    right: ndarray
    norm: float

    @classmethod
    def from_matrix(cls, A: Matrix, vectors: int, rng: np.random.Generator) -> Self:
        """Sketch A with so many singular vectors, or with all that it has."""
        left, right = leading_svd(A.at_unit_norm(), vectors, rng, spare=0)
        return cls(left, right, float(np.sqrt(A.squared_norm)))

    def suits(self, k: int) -> bool:
        """Return whether a fit of rank k leaves so much error that the sketch's own is slight."""
        return k < len(self.right) and (self.right[:k] ** 2).sum() <= 1 - _LEAST_ERROR

    def start(self, k: int, init: str, rng: np.random.Generator) -> Fit:
        """Return the start that `init` names: "nndsvd" or "random"."""
        if init == "nndsvd":
            Wt, H = non_negative_halves(self.left[:k].copy(), self.right[:k].copy(), rng)
        else:
            Wt, H = (rng.random((k, side.shape[1]), np.float32) for side in (self.left, self.right))
        # A start far too large makes the first cycle set whole components to zero.
        scale = self.norm * model_total(self.left, self.right) / model_total(Wt, H)
        return Fit(Wt.T, H * np.float64(scale), 0, False)

    def fit(self, start: Fit, tol: float, max_iter: int) -> tuple[Fit, float]:
        """Go on from `start`, and return the fit with its squared error as a share of ‖A‖²."""
        used = len(start.H) + FURTHER_VECTORS
        sketch = self.left[:used], self.right[:used], 1.0
        scaled = start.W.T, start.H / self.norm
        factors = tuple(np.array(X, np.float32, order="C") for X in scaled)
        tol = max(tol, FINEST_TOLERANCE)
        width = lanes(self.left, 8)
        scratch = aligned_zeros((len(start.H), len(width)), np.float32)
        Wt, H, error, steps = sketch_fit.fit(sketch, factors, tol, max_iter, scratch, width)
        Wt, H = Wt.astype(float), H.astype(float)
        H *= self.norm * scale_to_unit_length(Wt)[:, None]
        Wt[~H.any(axis=1)] = 0
        return Fit(Wt.T, H, steps, steps < max_iter), error
