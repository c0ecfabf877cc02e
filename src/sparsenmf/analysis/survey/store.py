"""A data set's runs: fitted in this process, or read from the files that other jobs wrote."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Self

from sparsenmf.analysis.settings.design import Task, tasks_of
from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import Annotations
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.experiments.runs import Run, Runs, load_runs, save_runs
from sparsenmf.progress import announce
from sparsenmf.solvers.parallel import in_order

if TYPE_CHECKING:
    from sparsenmf.experiments.fitting import Runner


def _stage(task: Task) -> str:
    """Return what a user is told while a run is made."""
    experiment, _ = task
    if experiment.run_type == "ladders":
        return "Making the fits that the groups are based on"
    is_surveyed = experiment.run_type in ("rough_restarts", "resamples")
    return f"{'Trying' if is_surveyed else 'Running the experiments at'} k = {experiment.k}"


class Store:
    """The runs of a data set's experiments, each of which is fitted when it is first asked for."""

    def __init__(self, data: Prepared, threads: int = 1) -> None:
        self.data = data
        self.threads = threads
        self._experiments: dict[str, Experiment] = {}
        self._runs: dict[str, dict[int, Run]] = defaultdict(dict)  # by identity, and by number
        self._runners: dict[tuple[int, int], Runner] = {}

    def _runner(self, fitting: Fitting) -> "Runner":
        from sparsenmf.analysis.survey.runner import SurveyRunner  # reading needs no solver

        surveyed = (fitting.survey_samples, fitting.seed)
        if surveyed not in self._runners:
            self._runners[surveyed] = SurveyRunner(self.data, fitting)
        return self._runners[surveyed]

    def _add(self, experiment: Experiment, run: Run) -> None:
        self._experiments[experiment.identity] = experiment
        self._runs[experiment.identity][run.number] = run

    def _missing(self, tasks: Sequence[Task]) -> list[Task]:
        return [(each, number) for each, number in tasks if number not in self._runs[each.identity]]

    def make(self, tasks: Sequence[Task]) -> None:
        """Make those of these runs that the store lacks."""
        for stage, of_stage in groupby(self._missing(tasks), _stage):
            announce(stage)
            work = [(self._runner(each.fitting), each, number) for each, number in of_stage]
            # A user's function may use NumPy's global random numbers.
            threads = 1 if any(each.function for _, each, _ in work) else self.threads
            runs = in_order(lambda task: task[0].run(*task[1:]), work, threads)
            for (_, experiment, _), run in zip(work, runs, strict=True):
                self._add(experiment, run)

    def make_all(self, experiments: list[Experiment]) -> None:
        """Make all the runs of these experiments that the store lacks."""
        self.make(tasks_of(experiments))

    def runs(self, experiment: Experiment) -> Runs:
        """Return an experiment's runs."""
        self.make(tasks_of([experiment]))
        made = self._runs[experiment.identity]
        return Runs(experiment, [made[number] for number in range(experiment.runs)])

    def write(self, path: PathLike) -> None:
        """Write all the runs into one file."""
        known = sorted(self._experiments.items())
        save_runs(path, (Runs(each, list(self._runs[name].values())) for name, each in known))

    def read(self, paths: Iterable[PathLike]) -> None:
        """Add the runs in these files."""
        for runs in load_runs(paths):
            for run in runs.all:
                self._add(runs.experiment, run)


class ReadStore(Store):
    """The runs in a job's input files. It fits nothing, so a run that they lack is an error."""

    @classmethod
    def from_files(
        cls,
        data_path: PathLike,
        fits: Iterable[PathLike],
        annotations: Annotations | None = None,
        threads: int = 1,
        is_whole: bool = False,
    ) -> Self:
        """Read a prepared matrix and its runs. Unless it `is_whole`, only what is fitted."""
        data = Prepared.load(data_path, without=[] if is_whole else UNFITTED)
        store = cls(data.annotated(annotations) if annotations else data, threads)
        store.read(fits)
        return store

    def make(self, tasks: Sequence[Task]) -> None:
        """Refuse the runs that the files lack."""
        for experiment, number in self._missing(tasks):
            raise InputError(
                f"{self.data.names.source}: the fit {experiment.identity}/{number} is in none of "
                "this job's input files.\nDelete results/work, and run the same command again."
            )
