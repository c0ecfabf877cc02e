"""GD-CLS (Pauca et al.; Gao and Church): clipped ridge regression for H, Lee and Seung for W."""

from dataclasses import dataclass

import numpy as np

from sparsenmf.solvers.base import Solver, euclidean_step
from sparsenmf.solvers.factors import gram, multiply, scale_to_unit_length


@dataclass
class GdCls(Solver):
    """Ridge regression for H with the weight `beta`, and multiplicative updates for W."""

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
