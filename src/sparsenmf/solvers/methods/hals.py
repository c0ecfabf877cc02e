"""Plain NMF by coordinate descent, with inner cycles and Ang and Gillis's extrapolation."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.base import Solver, exact_steps
from sparsenmf.solvers.factors import gram, inner, model_total, scale_to_unit_length
from sparsenmf.solvers.kernels import columns
from sparsenmf.solvers.least_squares import descend
from sparsenmf.solvers.matrix import Matrix

_MAX_CYCLES = 8


@dataclass
class Hals(Solver):
    """Hierarchical alternating least squares, with momentum."""

    test_interval = 1  # the error comes free

    def start(self) -> None:
        """Scale the start to the data's total."""
        # A start far too large makes the first cycle set whole components to zero.
        total = model_total(self.Wt, self.H)
        if total:
            self.H *= self.A.storage.total / total
        self._forget_momentum()

    def _forget_momentum(self) -> None:
        self.behind = (self.Wt, self.H)
        self.ahead = (self.Wt.copy(), self.H.copy())
        self.momentum = 0.5
        self.ceiling = 1.0
        self.error = self.last_error = np.inf

    def _improve(self, A: Matrix, fixed: ndarray, X: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """Cycle over X's rows for about a quarter of the time that the product takes.

        Return the new X, and the products of `fixed` with A and with itself.
        """
        entries_a_column = A.storage.entries.size // X.shape[1]
        cycles = min(max(entries_a_column // (4 * len(X)), 2), _MAX_CYCLES)
        projected = A.project(fixed)
        squared = gram(fixed)
        X = X.copy()
        descend(squared, projected, X, cycles, A.threads)
        return X, projected, squared

    def _extrapolated(self, new: ndarray, old: ndarray) -> ndarray:
        out = np.empty_like(new)
        columns.extrapolate(new, old, self.momentum if self.iteration > 1 else 0.0, out)
        return out

    def step(self) -> None:
        """Improve both factors from a point ahead, and slow down if the error rose."""
        Wt, *_ = self._improve(self.A.T, self.ahead[1], self.ahead[0])
        Wt_ahead = self._extrapolated(Wt, self.behind[0])
        H, projected, squared = self._improve(self.A, Wt_ahead, self.ahead[1])
        error = self.A.squared_norm - 2 * inner(projected, H) + inner(squared, gram(H))
        if error <= self.last_error:
            self.ahead = (Wt_ahead, self._extrapolated(H, self.behind[1]))
            self.momentum = min(self.ceiling, self.momentum * 1.05)
            self.ceiling = min(1.0, self.ceiling * 1.01)
        else:
            self.ahead = (Wt, H)
            self.ceiling = self.momentum
            self.momentum /= 1.5
        self.behind = (Wt, H)
        self.last_error = error
        if error <= self.error:
            self.Wt = Wt_ahead
            self.H = H
            self.error = error

    def objective(self) -> float:
        """Return the last step's squared error."""
        return self.last_error

    def has_stalled(self, margin: float) -> bool:
        """Return whether exact steps gain `margin`, and if they do, go on from where they led."""
        Wt, H = exact_steps(self.A, self.H)
        if self.A.squared_error(Wt, H) >= self.error - margin:
            return False
        self.Wt = Wt
        self.H = H
        self._forget_momentum()
        return True

    def finish(self) -> None:
        """Scale W's columns to unit length."""
        self.H *= scale_to_unit_length(self.Wt)[:, None]
