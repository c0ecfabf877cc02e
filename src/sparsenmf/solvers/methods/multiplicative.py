"""The methods that build on Lee and Seung's multiplicative updates for least squares."""

from dataclasses import dataclass

import numpy as np

from sparsenmf.solvers.base import MultiplicativeSolver, Solver, euclidean_step, exact_steps
from sparsenmf.solvers.factors import gram, inner, model_total, multiply, scale_to_unit_length

_FAR_TOO_LARGE = 100


@dataclass
class Mu(MultiplicativeSolver):
    """The plain multiplicative updates for the squared error: Foley et al.'s standard NMF."""

    def step(self) -> None:
        """Update H, and then W."""
        self.lift_tiny_entries()
        euclidean_step(self.A, self.Wt, self.H)
        euclidean_step(self.A.T, self.H, self.Wt)

    def has_stalled(self, margin: float) -> bool:
        """Return whether exact steps would gain `margin`."""
        return self.A.squared_error(*exact_steps(self.A, self.H)) < self.objective() - margin


@dataclass
class Cnmf(MultiplicativeSolver):
    """Pauca, Piper and Plemmons's constrained NMF, and not Kotliar et al.'s consensus NMF.

    It has the ridge penalties `alpha` on W and `beta` on H.
    """

    shapes_basis = True
    alpha: float = 0.0
    beta: float = 0.01

    def start(self) -> None:
        """Scale down a start that is far larger than the data."""
        self.negatives = 0
        # The ridge on a start far larger than the data would set all of H to zero.
        excess = model_total(self.Wt, self.H) / self.A.storage.total
        if excess > _FAR_TOO_LARGE:
            self.H /= excess

    def step(self) -> None:
        """Update H and W, and set any entry that went negative to zero."""
        self.lift_tiny_entries()
        for A, fixed, X, ridge in (
            (self.A, self.Wt, self.H, self.beta),
            (self.A.T, self.H, self.Wt, self.alpha),
        ):
            euclidean_step(A, fixed, X, ridge)
            self.negatives += int((X < 0).sum())
            np.maximum(X, 0, out=X)

    def objective(self) -> float:
        """Return the squared error with both penalties."""
        penalty = self.alpha * inner(self.Wt, self.Wt) + self.beta * inner(self.H, self.H)
        return super().objective() + penalty

    def notes(self) -> list[str]:
        """Say how often the updates went negative, if they did."""
        if not self.negatives:
            return []
        return [
            f"cnmf's updates went negative {self.negatives:,} times, and were set to zero. "
            "Lower alpha and beta, or use snmf_r."
        ]


@dataclass
class GdCls(Solver):
    """GD-CLS (Pauca et al.; Gao and Church).

    H is a clipped ridge regression with the weight `beta`, and W gets multiplicative updates.
    """

    beta: float = 0.01

    zero_below = 1e-8

    def start(self) -> None:
        """Scale W's columns to unit length."""
        scale_to_unit_length(self.Wt)

    def step(self) -> None:
        """Solve for H and clip it, and then update W and scale it again."""
        inverse = np.linalg.pinv(gram(self.Wt) + self.beta * np.eye(len(self.H)), hermitian=True)
        self.H = np.maximum(multiply(inverse, self.A.project(self.Wt)), 0)
        np.maximum(self.Wt, np.finfo(np.float64).eps, out=self.Wt)  # subnormal numbers are slow
        euclidean_step(self.A.T, self.H, self.Wt)
        self.H *= scale_to_unit_length(self.Wt)[:, None]
