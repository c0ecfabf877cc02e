"""Lee and Seung's Euclidean multiplicative updates: Foley et al.'s standard NMF."""

from dataclasses import dataclass

from sparsenmf.solvers.base import MultiplicativeSolver, euclidean_step, exact_steps


@dataclass
class Mu(MultiplicativeSolver):
    """The plain multiplicative updates for the squared error."""

    def step(self) -> None:
        """Update H, and then W."""
        self.lift_tiny_entries()
        euclidean_step(self.A, self.Wt, self.H)
        euclidean_step(self.A.T, self.H, self.Wt)

    def has_stalled(self, margin: float) -> bool:
        """Return whether exact steps would gain `margin`."""
        return self.A.squared_error(*exact_steps(self.A, self.H)) < self.objective() - margin
