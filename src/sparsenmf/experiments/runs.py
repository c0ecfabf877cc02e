"""What an experiment is run on, and what is kept of its runs."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace

import numpy as np
from numpy import ndarray

from sparsenmf.data import storage
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.keys import Plain
from sparsenmf.experiments.design import Experiment
from sparsenmf.solvers.arrays import Values

_FORMAT = "runs"


@dataclass(frozen=True)
class FittedMatrix(storage.Stored):
    """The values that experiments fit, with what their tables and figures say of them.

    `names` are the features as readers see them. The rows and columns of the data were multiplied
    by `feature_scale` and `sample_scale`. No page or figure may hold labels that `are_hidden`.
    """

    FORMAT = "fitted matrix"

    values: Values
    source: str
    features: list[str]
    names: list[str]
    samples: list[str]
    labels: list[str] | None
    feature_scale: ndarray
    sample_scale: ndarray
    are_hidden: bool = False

    @property
    def shown_labels(self) -> list[str] | None:
        """The samples' labels, if a page may hold them."""
        return None if self.are_hidden else self.labels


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
    """An experiment's runs, in the order of their numbers."""

    experiment: Experiment
    all: list[Run]

    @property
    def done(self) -> list[Run]:
        """The runs that ended well."""
        return [run for run in self.all if not run.failure]

    @property
    def failed(self) -> list[Run]:
        """The runs that found no fit."""
        return [run for run in self.all if run.failure]

    def first(self, count: int) -> "Runs":
        """Return the first so many runs."""
        return Runs(replace(self.experiment, runs=count), self.all[:count])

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
        return f"{len(self.failed)} of {len(self.all)} runs failed: {self.failed[0].failure}"

    def problems(self) -> list[str]:
        """Return what the user should hear about these runs."""
        found = [self.failure] if self.failed else []
        if late := sum(not run.converged for run in self.done):
            total = len(self.all)
            found.append(f"{late} of {total} runs stopped at `max_iter` before they converged.")
        return found + [note for run in self.done for note in run.notes][:1]

    def problems_of_a_function(self) -> list[str]:
        """Return the problems of a user's own method, each under its name. Ours have none here."""
        problems = self.problems() if self.experiment.function else []
        return [f"{self.experiment.fitting.method}: {each}" for each in problems]


def save_runs(path: PathLike, several: Iterable[Runs]) -> None:
    """Write the runs of some experiments into one file, with those experiments' settings."""
    contents = []
    fields: Plain = {}
    for place, runs in enumerate(several):
        contents.append([asdict(runs.experiment), [run.number for run in runs.all]])
        for run in runs.all:
            fields |= {f"{place}/{run.number}/{name}": value for name, value in vars(run).items()}
    storage.save(path, _FORMAT, fields | {"contents": contents})


def load_runs(paths: Iterable[PathLike]) -> list[Runs]:
    """Read every experiment in these files of `save_runs`."""
    several = []
    names = vars(Run(0))
    for path in paths:
        fields = storage.load(path, _FORMAT)
        for place, (experiment, numbers) in enumerate(fields["contents"]):
            runs = [Run(**{name: fields[f"{place}/{n}/{name}"] for name in names}) for n in numbers]
            several.append(Runs(Experiment.from_plain(experiment), runs))
    return several
