"""Run a task on each of a study's shards. Each shard's result is made once, and kept."""

import logging
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import getfile
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy import ndarray

from sparsenmf.data import storage
from sparsenmf.data.labelled import Annotations, LabelledMatrix
from sparsenmf.fits.code_digests import code_digest
from sparsenmf.prepare.preparation import Transformed
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.shards.shard_file import read_shard, write_shard
from sparsenmf.shards.study import Study
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.parallel import in_order

log = logging.getLogger(__name__)
ALL = slice(None)
# What jobs hand on to each other, in the data set's folder.
FILES = "files"
FIRST_SAMPLE = "first.npz"
ROUGH_FIT = "rough_fit.npz"
_STUDY = "study.npz"
_TASKS = "tasks"


class ShardTask(Protocol):
    """Work on one shard. It is a dataclass whose fields are all else that the result depends on."""

    def of_shard(self, shards: "Shards", number: int) -> dict[str, ndarray]:
        """Return the result for the shard of this number."""


@dataclass(frozen=True)
class Shards:
    """A study, and a sample of it that has learnt how to prepare the rest.

    As with runs, whatever is asked for and absent is made there and then. The workflow's jobs only
    fill the folder beforehand.
    """

    study: Study
    sample: Prepared
    root: Path
    threads: int = 1

    @classmethod
    def kept_in(cls, root: Path, sample: Prepared, threads: int = 1) -> "Shards":
        """Open the study that `keep` saved in `root`."""
        return cls(Study.load(root / _STUDY, root / FILES), sample, root, threads)

    @classmethod
    def of(cls, data: Prepared, root: Path, threads: int = 1) -> "Shards | None":
        """Open the shards of the study that `data` is a sample of. A whole matrix has none."""
        return None if data.places is None else cls.kept_in(root, data, threads)

    def annotated(self, annotations: Annotations) -> "Shards":
        """Return these shards with the labels and the sheet's columns for every sample."""
        names = replace(self.study.names, sample_columns=annotations["sample_columns"])
        return replace(self, study=replace(self.study, names=names))

    def keep(self) -> None:
        """Save the study, so that other jobs can open it."""
        self.study.save(self.root / _STUDY)

    @cached_property
    def folder(self) -> Path:
        """The folder of the results, whose name digests the study and how it is prepared."""
        sample = self.sample
        learnt = [sample.steps, sample.statistics, sample.batch_factors, sample.batch_codes]
        name = storage.digest(
            [self.study.keys, self.study.rows, *learnt, code_digest(Path(__file__))]
        )
        return self.root / _TASKS / name

    def drop_other_results(self) -> None:
        """Free the space of the results for earlier versions of the study."""
        for folder in self.folder.parent.glob("*/"):
            if folder != self.folder:
                shutil.rmtree(folder, ignore_errors=True)

    def transformed(self, matrix: LabelledMatrix, places: ndarray | slice) -> Transformed:
        """Prepare the samples at these places in the study, as the first sample was prepared."""
        return self.sample.preparation.apply(matrix, self.sample.batches(places))

    def prepared(self, number: int) -> tuple[Values, ndarray, ndarray]:
        """Return a shard's values for every feature, its samples' totals, and their scale."""
        path = self.folder / "prepared" / f"{number}.h5"
        if not path.exists():
            done = self.transformed(self.study.shard(number), self.study.spans[number])
            write_shard(path, done.matrix.values, totals=done.totals, scale=done.sample_scale)
        values, (totals, scale) = read_shard(path, "totals", "scale")
        return values, totals, scale

    def make(self, task: ShardTask, share: slice = ALL) -> list[Path]:
        """Make a task's missing results for a share of the shards, and return all their paths."""
        task_class = type(task)
        name = storage.digest([vars(task), code_digest(Path(getfile(task_class)))])
        folder = self.folder / f"{task_class.__name__.lower()}-{name}"
        paths = [folder / f"{number}.npz" for number in range(len(self.study.shards))]

        def make_one(number: int) -> None:
            storage.save(paths[number], "shard result", task.of_shard(self, number))
            log.info("made %s of shard %d", folder.name, number)

        missing = [n for n in range(len(paths))[share] if not paths[n].exists()]
        in_order(make_one, missing, self.threads)
        return paths

    def results(self, task: ShardTask) -> Iterator[dict[str, ndarray]]:
        """Yield a task's results in the shards' order, so that their sum has the same bits."""
        return (storage.load(path, "shard result") for path in self.make(task))

    def end_to_end(self, task: ShardTask) -> dict[str, ndarray]:
        """Join a task's results along their last axis, which is the samples."""
        found: dict[str, ndarray] = {}
        for span, result in zip(self.study.spans, self.results(task), strict=True):
            for name, part in result.items():
                shape = (*part.shape[:-1], len(self.study.names.samples))
                if name not in found:
                    found[name] = np.empty(shape, part.dtype)
                found[name][..., span] = part
        return found
