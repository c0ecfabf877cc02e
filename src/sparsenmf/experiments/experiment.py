"""An experiment: so many runs of one method at one rank. This is light to import."""

import hashlib
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

from sparsenmf.analysis.settings.keys import Plain
from sparsenmf.analysis.settings.stages import Fitting

if TYPE_CHECKING:
    from sparsenmf.analysis.components.runner import Runner
    from sparsenmf.experiments.runs import Run

# A restart keeps its W, and a rough one is the survey's. A resample holds data out. A trial is a
# timed restart that keeps only its measures and its clusters as fitted. A front's run is one
# search, with a seed of its own.
RunType = Literal["restarts", "rough_restarts", "resamples", "trials", "fronts", "ladders"]


def largest_rank(shape: tuple[int, int]) -> int:
    """Return the largest rank that a search tries: half the samples, or half the features."""
    return min(max(2, min(shape) // 2), *shape)


@dataclass(frozen=True)
class Experiment:
    """A number of runs of one method, at the rank `k`."""

    fitting: Fitting
    k: int
    runs: int
    run_type: RunType = "restarts"

    @classmethod
    def from_plain(cls, plain: Plain) -> Self:
        """Rebuild an experiment from what `asdict` made of it."""
        return cls(Fitting(**plain["fitting"]), plain["k"], plain["runs"], plain["run_type"])

    def make_run(self, runner: "Runner", number: int) -> "Run":
        """Make the run of this number. A subclass may have a way of its own."""
        return runner.fit(self, number)

    @property
    def stage(self) -> str:
        """What a user is told while these runs are made."""
        if self.run_type == "ladders":
            return "Making the fits that the groups are based on"
        is_surveyed = self.run_type in ("rough_restarts", "resamples")
        return f"{'Trying' if is_surveyed else 'Running the experiments at'} k = {self.k}"

    @cached_property
    def identity(self) -> str:
        """A name for the settings that a run depends on, besides its number."""
        settings = asdict(self.fitting)
        settings["options"] = sorted(settings["options"].items())
        digest = hashlib.sha256(str(settings).encode()).hexdigest()[:16]
        return f"{self.fitting.method}-k{self.k}-{self.run_type}-{digest}"


Task = tuple[Experiment, int]  # and the run's number


def tasks_of(experiments: list[Experiment]) -> list[Task]:
    """List every run once, though several experiments may share it."""
    tasks = {
        (experiment.identity, number): (experiment, number)
        for experiment in experiments
        for number in range(experiment.runs)
    }
    return list(tasks.values())
