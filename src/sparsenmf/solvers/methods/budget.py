"""NMF with a limit on the share of non-zeros in H."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.base import Solver, State
from sparsenmf.solvers.budgeting import budget_of, entry_charge, pay_for_entries, spend
from sparsenmf.solvers.factors import gram, scale_to_unit_length
from sparsenmf.solvers.least_squares import nnls
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.methods.hals import Hals
from sparsenmf.solvers.registry import Options
from sparsenmf.solvers.validation import number

_PLAIN_ITERATIONS = 60
_SHRINK = 0.9  # a gentle descent lets W follow; a sudden one strands it


@dataclass
class Budget(Solver):
    """Least squares in which at most the share `nonzero` of H is above zero."""

    nonzero: float = 0.5

    test_interval = 1

    def start(self) -> None:
        """Make a plain fit, and lower its non-zeros to the budget."""
        target = budget_of(number("nonzero", self.nonzero, 1), self.H.size)
        plain = Hals(self.A, self.Wt, self.H, self.rng)
        for plain.iteration in range(_PLAIN_ITERATIONS):
            plain.step()
        self.Wt, self.H = plain.Wt, plain.H
        self.move_to(target)

    def move_to(self, target: int) -> None:
        """Change the budget, lowering it by degrees."""
        self.budget = max(target, int(np.count_nonzero(self.H)))
        while self.budget > target:
            self.budget = max(target, int(self.budget * _SHRINK))
            self.step()

    def step(self) -> None:
        """Solve for W, and then spend the budget on H."""
        Wt = nnls(gram(self.H), self.A.T.project(self.H), self.Wt.copy(), self.A.threads)
        # A component without samples keeps its direction, and may win some back.
        self.Wt = np.where(Wt.any(axis=1, keepdims=True), Wt, self.Wt)
        scale_to_unit_length(self.Wt)
        self.projected = self.A.project(self.Wt)
        self.H = spend(gram(self.Wt), self.projected, self.budget, self.H > 0)

    def objective(self) -> float:
        """Return the squared error, from the last step's product."""
        return self.A.squared_error(self.Wt, self.H, self.projected)

    @classmethod
    def calibrate(cls, A: Matrix, Wt: ndarray, options: Options) -> State:
        """Find what an entry had to gain to be bought, since the samples share the budget."""
        Wt = np.ascontiguousarray(Wt, A.dtype)
        budget = budget_of(options.get("nonzero", cls.nonzero), len(Wt) * A.shape[1])
        return {"charge": entry_charge(gram(Wt), A.project(Wt), budget)}

    @classmethod
    def score(cls, A: Matrix, Wt: ndarray, state: State, rough: bool) -> ndarray:
        """Give each sample the entries that gain more than the remembered charge."""
        Wt = np.ascontiguousarray(Wt, A.dtype)
        return pay_for_entries(gram(Wt), A.project(Wt), state["charge"])
