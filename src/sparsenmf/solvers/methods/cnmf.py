"""Pauca, Piper and Plemmons's constrained NMF. Not Kotliar et al.'s consensus NMF."""

from dataclasses import dataclass

import numpy as np

from sparsenmf.solvers.base import MultiplicativeSolver, euclidean_step
from sparsenmf.solvers.factors import inner, model_total

_FAR_TOO_LARGE = 100


@dataclass
class Cnmf(MultiplicativeSolver):
    """Multiplicative updates with the ridge penalties `alpha` on W and `beta` on H."""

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
