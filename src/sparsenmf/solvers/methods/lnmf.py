"""Li et al.'s local NMF, with a sparsity weight of our own that is zero by default.

Its update takes H's square root, so the fit's WH does not approximate A. Its scores do.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.base import DivergenceSolver, State
from sparsenmf.solvers.factors import scale_to_unit_sum
from sparsenmf.solvers.losses import DIVERGENCE, divergence_step
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options


@dataclass
class Lnmf(DivergenceSolver):
    """Local NMF, in which `beta` is the share of a sample's largest count that each gives up."""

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
