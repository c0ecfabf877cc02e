"""Run a task on each of a study's shards."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.shards.files import StudyFolders, read_shard, write_shard
from sparsenmf.analysis.shards.study import Study
from sparsenmf.analysis.steps.preparation import Transformed, fitted_part
from sparsenmf.analysis.steps.prepared import Found, Prepared
from sparsenmf.data import storage
from sparsenmf.data.labelled import Annotations, LabelledMatrix
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.parallel import in_order

log = logging.getLogger(__name__)
_RESULT = "shard result"


class ShardTask(Protocol):
    """Work on one shard."""

    @property
    def name(self) -> str:
        """What its results are called in the folders."""

    def of_shard(self, shards: "Shards", number: int) -> dict[str, ndarray]:
        """Return the result for the shard of this number."""


@dataclass(frozen=True)
class Shards:
    """A study, and a sample of it that has learnt how to prepare the rest.

    If it `is_spread`, other jobs have run the tasks, and their results are read from the folders.
    """

    study: Study
    sample: Prepared
    threads: int = 1
    is_spread: bool = False

    @classmethod
    def if_stored(
        cls, data: Prepared, folders: StudyFolders, threads: int = 1, is_spread: bool = False
    ) -> Self | None:
        """Open the shards of the study that `data` is a sample of. A whole matrix has none."""
        return (
            None
            if data.selection.places is None
            else cls(Study.load(folders), data, threads, is_spread)
        )

    @property
    def _numbers(self) -> range:
        return range(len(self.study.shards))

    def annotated(self, annotations: Annotations) -> "Shards":
        """Return these shards with the labels and the sheet's columns for every sample."""
        names = replace(self.study.names, sample_columns=annotations["sample_columns"])
        return replace(self, study=replace(self.study, names=names))

    def transformed(self, matrix: LabelledMatrix, places: ndarray | slice) -> Transformed:
        """Prepare the samples at these places in the study, as the first sample was prepared."""
        return self.sample.preparation.apply(matrix, self.sample.batches(places))

    def write_prepared(self, share: slice = slice(None)) -> None:
        """Prepare a share of the shards, and put them in the folders."""
        is_fitted = self.sample.feature_scale > 0

        def write(number: int) -> None:
            done = self.transformed(self.study.shard(number), self.study.spans[number])
            parts = {"prepared": done.matrix.values}
            if not is_fitted.all():  # most passes need no others, and so read far less
                parts["fitted"] = done.matrix.values[np.flatnonzero(is_fitted)]
            for name, values in parts.items():
                path = self.study.folders.new(f"{name}/{number}.h5")
                write_shard(path, values, totals=done.totals, scale=done.sample_scale)

        in_order(write, self._numbers[share], self.threads)

    def prepared(self, number: int, only_fitted: bool = False) -> tuple[Values, ndarray, ndarray]:
        """Return a shard's unscaled values, its samples' totals, and their scale."""
        name = "fitted" if only_fitted and not self.sample.feature_scale.all() else "prepared"
        path = self.study.folders.path(f"{name}/{number}.h5")
        values, (totals, scale) = read_shard(path, "totals", "scale")
        return values, totals, scale

    def fitted(self, number: int) -> tuple[Values, ndarray, ndarray]:
        """Return the same for the fitted features alone, scaled as they are fitted."""
        values, totals, scale = self.prepared(number, only_fitted=True)
        by_feature = self.sample.feature_scale
        return fitted_part(values, by_feature[by_feature > 0]), totals, scale

    def each(self, work: Callable[[int], Found]) -> Iterator[Found]:
        """Yield what `work` makes of each shard's number, in order."""
        for start in self._numbers[:: self.threads]:  # a few at a time, to bound the memory
            yield from in_order(work, self._numbers[start : start + self.threads], self.threads)

    def _run(self, task: ShardTask, number: int) -> dict[str, ndarray]:
        log.info("running %s on shard %d", task.name, number)
        return task.of_shard(self, number)

    def write_results(self, task: ShardTask, share: slice) -> None:
        """Run a task on a share of the shards, and put the results in the folders."""
        for number in self._numbers[share]:
            path = self.study.folders.new(f"{task.name}/{number}.npz")
            storage.save(path, _RESULT, self._run(task, number))

    def results(self, task: ShardTask) -> Iterator[dict[str, ndarray]]:
        """Yield a task's results in the shards' order, so that their sum has the same bits."""
        if self.is_spread:
            paths = (self.study.folders.path(f"{task.name}/{n}.npz") for n in self._numbers)
            return (storage.load(path, _RESULT) for path in paths)
        return self.each(partial(self._run, task))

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
