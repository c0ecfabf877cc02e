"""What a method is: how it iterates, and how it scores samples once it has finished."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.factors import gram, multiply, scale_to_unit_length
from sparsenmf.solvers.losses import DIVERGENCE, FROBENIUS, Loss
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options

State = dict[str, Any]  # what a method remembers for scoring, as JSON holds it
_FLOOR_INTERVAL = 10
_EXACT_STEPS = 10


@dataclass
class Solver(ABC):
    """A fit in progress. A subclass's own fields are the method's options."""

    A: Matrix
    Wt: ndarray
    H: ndarray
    rng: np.random.Generator

    loss: ClassVar[Loss] = FROBENIUS
    test_interval: ClassVar[int] = 5
    # Multiplicative updates only approach zero, so an entry below this counts as one.
    zero_below: ClassVar[float] = 0.0
    shapes_basis: ClassVar[bool] = False  # whether W has a penalty or a constraint of its own

    def __post_init__(self) -> None:
        self.iteration = 0
        self.start()

    def start(self) -> None:  # noqa: B027 (most methods need no set-up)
        """Check the options and set up."""

    @abstractmethod
    def step(self) -> None:
        """Update both factors once."""

    def objective(self) -> float:
        """Return the value that the tolerance rule watches."""
        return self.loss.value(self.A, self.Wt, self.H)

    def has_stalled(self, margin: float) -> bool:
        """Return whether small steps hide a fall of `margin` that is still to be had."""
        return False

    def finish(self) -> None:  # noqa: B027
        """Put the factors in their final form."""

    def notes(self) -> list[str]:
        """Return what the user should know about how the fit went."""
        return []

    @classmethod
    def constrain(cls, Wt: ndarray, options: Options) -> ndarray:
        """Return the nearest Wᵀ that the method allows, for one that was pooled from many fits."""
        return Wt

    @classmethod
    def calibrate(cls, A: Matrix, Wt: ndarray, options: Options) -> State:
        """Return what `score` must remember of the samples that were fitted together."""
        return {}

    @classmethod
    def score(cls, A: Matrix, Wt: ndarray, state: State, rough: bool) -> ndarray:
        """Return H in A's units. A column depends on no other, and WH not on how W is scaled."""
        return cls.loss.refit(A, Wt, rough)

    @classmethod
    def extend(cls, A: Matrix, H: ndarray, options: Options) -> ndarray:
        """Return Wᵀ for features that took no part in the fit."""
        return cls.loss.refit(A.T, H)


class MultiplicativeSolver(Solver):
    """A method whose updates multiply the factors, and so only approach zero."""

    zero_below = 1e-8

    def lift_tiny_entries(self) -> None:
        """Raise tiny entries, since subnormal numbers are slow and a zero can never return."""
        if self.iteration % _FLOOR_INTERVAL == 0:
            for factor in (self.Wt, self.H):
                floor = np.finfo(np.float64).eps * min(1.0, float(factor.max()))
                np.maximum(factor, floor, out=factor)


class DivergenceSolver(MultiplicativeSolver):
    """A multiplicative method for the Kullback–Leibler divergence."""

    loss = DIVERGENCE
    test_interval = 20  # the logarithms cost several iterations


def exact_steps(A: Matrix, H: ndarray) -> tuple[ndarray, ndarray]:
    """Take a few rounds of alternating least squares, which no spread of scales slows down."""
    for _ in range(_EXACT_STEPS):
        Wt = FROBENIUS.refit(A.T, H)
        scale_to_unit_length(Wt)
        H = FROBENIUS.refit(A, Wt)
    return Wt, H


def euclidean_step(A: Matrix, fixed: ndarray, X: ndarray, ridge: float = 0.0) -> None:
    """Apply Lee and Seung's Euclidean update to X in A ≈ fixedᵀ·X, with Pauca et al.'s ridge."""
    numerator = A.project(fixed)
    denominator = multiply(gram(fixed), X)
    if ridge:
        numerator -= ridge * X
    X *= numerator
    X /= np.maximum(denominator, A.storage.tiny, out=denominator)
