"""Lee and Seung's KL updates, each taken from a point further along the last one's direction."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.base import DivergenceSolver
from sparsenmf.solvers.kernels import columns
from sparsenmf.solvers.losses import divergence_step

_PLAIN_ITERATIONS = 10
# Before an update, each component gets at least this share of each sample and feature. An entry
# that has shrunk to nothing would take thousands of updates to come back.
_LEAST_SHARE = 1e-6


@dataclass
class Kl(DivergenceSolver):
    """Multiplicative updates for the divergence, with Nesterov's momentum."""

    def start(self) -> None:
        """Start without momentum."""
        self.earlier_Wt = self.Wt.copy()
        self.earlier_H = self.H.copy()
        self.steps_since_restart = -_PLAIN_ITERATIONS
        self.last_loss = np.inf

    def _move_ahead(self, X: ndarray, earlier: ndarray, other: ndarray) -> None:
        steps = max(self.steps_since_restart, 0)
        momentum = steps / (steps + 3)  # Nesterov's
        sizes = other.sum(axis=1)
        totals = np.zeros(X.shape[1], X.dtype)
        columns.extrapolate_ratios(X, earlier, momentum, sizes, totals)
        columns.raise_to_share(X, _LEAST_SHARE, sizes, totals)

    def step(self) -> None:
        """Move ahead and update each factor, and drop the momentum if the loss rose."""
        self._move_ahead(self.H, self.earlier_H, self.Wt)
        divergence_step(self.A, self.Wt, self.H)
        self._move_ahead(self.Wt, self.earlier_Wt, self.H)
        divergence_step(self.A.T, self.H, self.Wt)
        self.steps_since_restart += 1
        if (self.iteration + 1) % self.test_interval == 0:
            loss = super().objective()
            if loss > self.last_loss:
                self.steps_since_restart = 0
            self.last_loss = loss

    def objective(self) -> float:
        """Return the loss as it was last measured."""
        return self.last_loss
