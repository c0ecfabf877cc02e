"""H for a finished W, as the method that made it would have it."""

from dataclasses import dataclass, field
from typing import Self

from numpy import ndarray

from sparsenmf.solvers.base import State
from sparsenmf.solvers.losses import Loss
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options, solver_class


@dataclass(frozen=True)
class Scorer:
    """A way to score each sample alone. A list in `state` has a value for each component."""

    method: str
    state: State = field(default_factory=dict)

    @classmethod
    def calibrated(cls, A: Matrix, Wt: ndarray, method: str, options: Options) -> Self:
        """Return a scorer whose scores for A keep what the method promises with these options."""
        return cls(method, solver_class(method).calibrate(A, Wt, options))

    @classmethod
    def of_version_1(cls, loss: str, beta: float) -> Self:
        """Return the scorer of a model or pickle of version 0.1, which knew only these two."""
        return cls("dur") if loss == "kl" else cls("snmf_r", {"beta": beta})

    @property
    def loss(self) -> Loss:
        """The loss that the scores minimise."""
        return solver_class(self.method).loss

    def scores(self, A: Matrix, Wt: ndarray, rough: bool = False) -> ndarray:
        """Return H for the samples of A. `rough` lets an iterative solution stop early."""
        return solver_class(self.method).score(A, Wt, self.state, rough)

    def reordered(self, order: ndarray) -> "Scorer":
        """Return the scorer for the same components in another order."""
        state = {
            name: [value[q] for q in order] if isinstance(value, list) else value
            for name, value in self.state.items()
        }
        return Scorer(self.method, state)
