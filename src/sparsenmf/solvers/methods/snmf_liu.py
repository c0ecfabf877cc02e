"""Liu, Zheng and Lu's SNMF: the KL updates, an L1 weight on H, and W's columns summing to 1."""

from dataclasses import dataclass

from sparsenmf.solvers.base import DivergenceSolver
from sparsenmf.solvers.factors import scale_to_unit_sum
from sparsenmf.solvers.losses import divergence_step


@dataclass
class SnmfLiu(DivergenceSolver):
    """KL updates with the L1 weight `beta` on H."""

    beta: float = 0.01

    def start(self) -> None:
        """Scale W's columns to sum to 1."""
        scale_to_unit_sum(self.Wt)

    def step(self) -> None:
        """Update H with its weight, and then W, which is scaled again."""
        self.lift_tiny_entries()
        divergence_step(self.A, self.Wt, self.H, self.beta)
        divergence_step(self.A.T, self.H, self.Wt)
        scale_to_unit_sum(self.Wt)

    def objective(self) -> float:
        """Return the divergence with the penalty."""
        return super().objective() + self.beta * float(self.H.sum())
