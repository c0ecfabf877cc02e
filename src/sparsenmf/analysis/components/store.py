"""A data set's runs: fitted in this process, or read from the blocks that other jobs wrote."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.data import storage
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import Annotations
from sparsenmf.errors import InputError
from sparsenmf.experiments.experiment import Experiment, Task, tasks_of
from sparsenmf.experiments.runs import Run, Runs
from sparsenmf.progress import announce
from sparsenmf.solvers.parallel import in_order

if TYPE_CHECKING:
    from sparsenmf.analysis.components.runner import Runner

log = logging.getLogger(__name__)
_BLOCK = "block of fits"


def _name(task: Task) -> str:
    experiment, number = task
    return f"{experiment.identity}/{number}"


class Store:
    """The runs of a data set's experiments, each of which is fitted when it is first asked for."""

    def __init__(self, data: Prepared, threads: int = 1) -> None:
        self.data = data
        self.threads = threads
        self._runs: dict[str, Run] = {}

    @cached_property
    def _runner(self) -> "Runner":
        from sparsenmf.analysis.components.runner import (
            Runner,  # the jobs that only read runs need no solver
        )

        return Runner(self.data)

    def make(self, tasks: Sequence[Task]) -> None:
        """Make those of these runs that the store lacks."""
        missing = [task for task in tasks if _name(task) not in self._runs]
        if not missing:
            return
        runner = self._runner

        def make_one(task: Task) -> None:
            run = self._runs[_name(task)] = runner.run(*task)
            outcome = run.failure or f"{run.iterations} iterations, {run.seconds:.3f} s"
            log.info("fitted %s: %s", _name(task), outcome)

        for stage, of_stage in groupby(missing, lambda task: task[0].stage):
            announce(stage)
            in_order(make_one, of_stage, self.threads)

    def make_all(self, experiments: list[Experiment]) -> None:
        """Make all the runs of these experiments that the store lacks."""
        self.make(tasks_of(experiments))

    def runs(self, experiment: Experiment) -> Runs:
        """Return an experiment's runs."""
        tasks = tasks_of([experiment])
        self.make(tasks)
        return Runs.of([self._runs[_name(task)] for task in tasks])

    def write_block(self, path: PathLike) -> None:
        """Write all the runs into one file."""
        fields = {
            f"{name}/{field}": value
            for name in sorted(self._runs)
            for field, value in vars(self._runs[name]).items()
        }
        storage.save(path, _BLOCK, fields)

    def read_block(self, path: PathLike) -> None:
        """Add the runs of a file that `write_block` wrote."""
        for key, value in storage.load(path, _BLOCK).items():
            name, _, field = key.rpartition("/")
            setattr(self._runs.setdefault(name, Run(0)), field, value)


class ReadStore(Store):
    """The runs in a job's input files. It fits nothing, so a run that they lack is an error."""

    @classmethod
    def of(
        cls,
        data_path: PathLike,
        blocks: Iterable[PathLike],
        annotations: Annotations | None = None,
        threads: int = 1,
        is_whole: bool = False,
    ) -> Self:
        """Read a prepared matrix and its blocks. Unless it `is_whole`, only what is fitted."""
        data = Prepared.load(data_path, without=[] if is_whole else UNFITTED)
        store = cls(data.annotated(annotations) if annotations else data, threads)
        for path in blocks:
            store.read_block(path)
        return store

    @classmethod
    def named(cls, name: str, inputs: Mapping[str, Any]) -> Self:
        """Read one of several data sets among a job's inputs: NAME_data and NAME_fits."""
        return cls.of(inputs[f"{name}_data"], inputs[f"{name}_fits"])

    def make(self, tasks: Sequence[Task]) -> None:
        """Refuse the runs that the blocks lack."""
        for name in (name for name in map(_name, tasks) if name not in self._runs):
            raise InputError(
                f"{self.data.source}: the fit {name} is in none of this job's input files.\n"
                "Delete results/work, and run the same command again."
            )
