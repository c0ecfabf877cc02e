"""The methods that build on Lee and Seung's updates for the Kullback–Leibler divergence."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.base import DivergenceSolver, State
from sparsenmf.solvers.factors import scale_to_unit_sum
from sparsenmf.solvers.kernels import columns
from sparsenmf.solvers.losses import DIVERGENCE, divergence_step
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options

_PLAIN_ITERATIONS = 10
# Before an update, each component gets at least this share of each sample and feature. An entry
# that has shrunk to nothing would take thousands of updates to come back.
_LEAST_SHARE = 1e-6


@dataclass
class Dur(DivergenceSolver):
    """NMF/DUR: the plain multiplicative updates for the divergence."""

    def step(self) -> None:
        """Update H, and then W."""
        self.lift_tiny_entries()
        divergence_step(self.A, self.Wt, self.H)
        divergence_step(self.A.T, self.H, self.Wt)


@dataclass
class Kl(DivergenceSolver):
    """The same with Nesterov's momentum: each is taken from further along the last one's way."""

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


@dataclass
class Lnmf(DivergenceSolver):
    """Li et al.'s local NMF, with a sparsity weight of our own that is zero by default.

    `beta` is the share of a sample's largest count that each gives up. The update takes H's square
    root, so the fit's WH does not approximate A. Its scores do.
    """

    shapes_basis = True
    beta: float = 0.0

    def start(self) -> None:
        """Scale W's columns to sum to 1."""
        scale_to_unit_sum(self.Wt)

    def step(self) -> None:
        """Update H by its square root, and then W."""
        self.lift_tiny_entries()
        counts = self.H * self.A.project(self.Wt, self.H)
        # An L1 weight would only rescale H, so each count gives up a share of its sample's largest.
        self.H = np.sqrt(np.maximum(counts - self.beta * counts.max(axis=0), 0))
        divergence_step(self.A.T, self.H, self.Wt)
        scale_to_unit_sum(self.Wt)

    @classmethod
    def calibrate(cls, A: Matrix, Wt: ndarray, options: Options) -> State:
        """Remember the weight."""
        return {"beta": float(options.get("beta", cls.beta))}

    @classmethod
    def score(cls, A: Matrix, Wt: ndarray, state: State, rough: bool) -> ndarray:
        """Refit H, without the components that fall under the weight's share of the largest."""
        H = DIVERGENCE.refit(A, Wt, rough)
        if not state["beta"]:
            return H
        counts = H * Wt.sum(axis=1)[:, None]
        H[counts < state["beta"] * counts.max(axis=0)] = 0
        return DIVERGENCE.refit_from(A, Wt, H, rough)


@dataclass
class SnmfLiu(DivergenceSolver):
    """Liu, Zheng and Lu's SNMF, with the L1 weight `beta` on H, and W's columns summing to 1."""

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
