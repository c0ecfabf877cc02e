"""A data set's runs, each made once: kept in memory, or in a folder that jobs share."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from tqdm.auto import tqdm

from sparsenmf.data.labelled import Annotations
from sparsenmf.errors import InputError
from sparsenmf.fits.experiment import Experiment, Task, tasks_of
from sparsenmf.fits.records import Run, Runs
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.solvers.parallel import in_order

log = logging.getLogger(__name__)


class Store:
    """The runs of a data set's experiments, each of which is made once.

    A run's name says all that it depends on, so a stored run is never out of date.
    Whatever is asked for and absent is fitted there and then. The workflow's `fit` jobs only
    fill the folder beforehand, which is how the work spreads over a cluster.
    """

    def __init__(
        self, data: Prepared, folder: Path | None = None, threads: int = 1, progress: bool = False
    ) -> None:
        self.data = data
        self.folder = folder / data.fingerprint if folder else None
        self.threads = threads
        self.progress = progress
        self._in_memory: dict[tuple[str, int], Run] = {}

    @classmethod
    def beside(
        cls,
        path: str,
        annotations: Annotations | None = None,
        threads: int = 1,
        is_whole: bool = False,
    ) -> "Store":
        """Open the workflow's store for the prepared matrix at `path`.

        Unless it `is_whole`, only what is fitted is read.
        """
        data = Prepared.load(path, without=[] if is_whole else ["all_values"])
        if annotations:
            data = data.annotated(annotations)
        return cls(data, Path(path).parent / "runs", threads)

    def _path(self, task: Task) -> Path:
        assert self.folder
        experiment, number = task
        return self.folder / experiment.identity / f"{number}.npz"

    def _has(self, task: Task) -> bool:
        if self.folder:
            return self._path(task).exists()
        return (task[0].identity, task[1]) in self._in_memory

    def _keep(self, task: Task, run: Run) -> None:
        if self.folder:
            run.save(self._path(task), durable=False)
        else:
            self._in_memory[task[0].identity, task[1]] = run

    def _recall(self, task: Task) -> Run:
        if not self.folder:
            return self._in_memory[task[0].identity, task[1]]
        try:
            return Run.load(self._path(task))
        except InputError:
            log.warning("%s is damaged, and is made again", self._path(task))
            self._path(task).unlink(missing_ok=True)
            self.make([task])
            return Run.load(self._path(task))

    def make(self, tasks: Sequence[Task]) -> None:
        """Make those of these runs that are not stored yet."""
        missing = [task for task in tasks if not self._has(task)]
        if not missing:
            return
        from sparsenmf.fits.runner import Runner  # most jobs that read runs need no solver

        runner = Runner(self.data)
        with tqdm(total=len(missing), unit="fit", leave=False, disable=not self.progress) as bar:

            def make_one(task: Task) -> None:
                run = runner.run(*task)
                self._keep(task, run)
                outcome = run.failure or f"{run.iterations} iterations, {run.seconds:.3f} s"
                log.info("fitted %s, run %d: %s", task[0].identity, run.number, outcome)
                bar.update()

            in_order(make_one, missing, self.threads)

    def make_all(self, experiments: list[Experiment]) -> None:
        """Make all the runs of these experiments that are not stored yet."""
        self.make(tasks_of(experiments))

    def runs(self, experiment: Experiment) -> Runs:
        """Return an experiment's runs, and make any that are absent."""
        tasks = tasks_of([experiment])
        self.make(tasks)
        return Runs.of([self._recall(task) for task in tasks])

    def drop_other_data(self) -> None:
        """Free the space of the runs on earlier versions of the matrix."""
        assert self.folder
        for folder in self.folder.parent.glob("*/"):
            if folder != self.folder:
                shutil.rmtree(folder, ignore_errors=True)
