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
    """Scores each sample alone. `state` is plain values; a list has one for each component."""

    method: str
    state: State = field(default_factory=dict)

    @classmethod
    def calibrated(cls, A: Matrix, Wt: ndarray, method: str, options: Options) -> Self:
        """One whose scores for A keep what the method promises with these options."""
        return cls(method, solver_class(method).calibrate(A, Wt, options))

    @classmethod
    def of_version_1(cls, loss: str, beta: float) -> Self:
        """Models of that version knew two ways to score, which are those of these methods."""
        return cls("dur") if loss == "kl" else cls("snmf_r", {"beta": beta})

    @property
    def loss(self) -> Loss:
        return solver_class(self.method).loss

    def scores(self, A: Matrix, Wt: ndarray, rough: bool = False) -> ndarray:
        return solver_class(self.method).score(A, Wt, self.state, rough)

    def reordered(self, order: ndarray) -> "Scorer":
        state = {
            name: [value[q] for q in order] if isinstance(value, list) else value
            for name, value in self.state.items()
        }
        return Scorer(self.method, state)
