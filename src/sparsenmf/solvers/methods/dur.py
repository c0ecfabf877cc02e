"""NMF/DUR: Lee and Seung's multiplicative updates for the Kullback–Leibler divergence."""

from dataclasses import dataclass

from sparsenmf.solvers.base import DivergenceSolver
from sparsenmf.solvers.losses import divergence_step


@dataclass
class Dur(DivergenceSolver):
    """The plain multiplicative updates for the divergence."""

    def step(self) -> None:
        """Update H, and then W."""
        self.lift_tiny_entries()
        divergence_step(self.A, self.Wt, self.H)
        divergence_step(self.A.T, self.H, self.Wt)
