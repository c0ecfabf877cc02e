"""What is kept of each run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy import ndarray


@dataclass
class Run:
    """What is kept of one fit, or of one search for a front.

    A run that failed has only its `failure`. The zeros are shares, and `error` is ‖A − WH‖.
    A front's run has `nonzero`, `distance`, `one_topic` (the share of samples with a single
    component) and `clusters` for each point. The first stacks their factors in `Wt` and `H`.
    """

    number: int
    failure: str = ""
    iterations: int = 0
    converged: bool = True
    seconds: float = 0.0
    notes: list[str] = field(default_factory=list)
    error: float = np.nan
    loss: float = np.nan
    held_out: float = np.nan
    zeros_W: float = np.nan
    zeros_H: float = np.nan
    clusters: ndarray = field(default_factory=lambda: np.zeros(0))
    Wt: ndarray = field(default_factory=lambda: np.zeros(0))
    H: ndarray = field(default_factory=lambda: np.zeros(0))
    nonzero: list[float] = field(default_factory=list)
    distance: list[float] = field(default_factory=list)
    one_topic: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Runs:
    """An experiment's runs, parted into those that ended well and the others."""

    done: list[Run]
    failed: list[Run]

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "Runs":
        """Part runs by whether they failed."""
        return cls([run for run in runs if not run.failure], [run for run in runs if run.failure])

    @property
    def bases(self) -> ndarray:
        """The finished runs' Wᵀ, as runs × k × features."""
        return np.array([run.Wt for run in self.done])

    @property
    def clusters(self) -> ndarray:
        """The finished runs' clusters, as runs × samples."""
        return np.array([run.clusters for run in self.done])

    @property
    def losses(self) -> ndarray:
        """The finished runs' losses."""
        return np.array([run.loss for run in self.done])

    @property
    def failure(self) -> str:
        """A sentence on the runs that failed, or an empty text."""
        if not self.failed:
            return ""
        total = len(self.done) + len(self.failed)
        return f"{len(self.failed)} of {total} runs failed: {self.failed[0].failure}"

    def problems(self) -> list[str]:
        """Return what the user should hear about these runs."""
        found = [self.failure] if self.failed else []
        if late := sum(not run.converged for run in self.done):
            total = len(self.done) + len(self.failed)
            found.append(f"{late} of {total} runs stopped at `max_iter` before they converged.")
        return found + [note for run in self.done for note in run.notes][:1]
