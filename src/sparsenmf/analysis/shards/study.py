"""A study: its names in memory, its values in shards, and the statistics over all of them."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.read import inputs, mutation_lists, sources
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Reading, Steps
from sparsenmf.analysis.shards.files import Files, StudyFolders, read_shard, shard_name
from sparsenmf.analysis.shards.joining import Joining, Listing, joined, listing
from sparsenmf.analysis.steps import cleaning
from sparsenmf.analysis.steps.preparation import Preparation, Statistics
from sparsenmf.analysis.steps.selection import Occurrence
from sparsenmf.data import matrices, storage
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.data.limits import MAX_SIDE
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse
from sparsenmf.solvers.parallel import in_order

_NAMES = "study.npz"
_FIELDS = ("sources", "shards", "rows", "columns")


@dataclass(frozen=True)
class Study:
    """A matrix whose names are in memory, and whose values are in shards.

    `shards` has each one's file, its number in that file, and its number of samples.
    `rows` is files × features: a feature's row in each file, or -1 where it counts as zero.
    `columns` has each sample's column in its shard, if some samples are left out.
    """

    folders: StudyFolders
    names: LabelledMatrix
    sources: list[str]
    shards: list[list[int]]
    rows: ndarray
    columns: ndarray | None = None

    @cached_property
    def spans(self) -> list[slice]:
        """Each shard's range of samples."""
        ends = np.cumsum([size for _, _, size in self.shards]).tolist()
        return list(map(slice, [0, *ends], ends))

    def _values(self, number: int, columns: ndarray | None = None) -> Values:
        file, place, _ = self.shards[number]
        values, _ = read_shard(self.folders.path(shard_name(file, place)))
        if self.columns is not None:
            values = values[:, self.columns[self.spans[number]]]
        values = values if columns is None else values[:, columns]
        rows = self.rows[file]
        if np.array_equal(rows, np.arange(values.shape[0])):
            return values
        values = values[rows.clip(0)]
        if (rows < 0).any():
            values = matrices.scaled(values, rows=(rows >= 0).astype(float))
        if is_sparse(values):
            values.eliminate_zeros()
            values.sort_indices()
        return values

    def shard(self, number: int) -> LabelledMatrix:
        """Read one shard, with the study's features."""
        return replace(
            self.names,
            values=self._values(number),
            samples=self.names.samples[self.spans[number]],
            sample_columns={},
            notes=[],
            source=self.sources[self.shards[number][0]],
        )

    def each_shard(self) -> Iterator[LabelledMatrix]:
        """Read the shards one at a time."""
        return map(self.shard, range(len(self.shards)))

    def matrix(self, places: ndarray, threads: int = 1) -> LabelledMatrix:
        """Read the samples at these sorted places."""
        wanted = {}
        for number, span in enumerate(self.spans):
            own = places[slice(*np.searchsorted(places, [span.start, span.stop]))]
            if len(own):
                wanted[number] = own - span.start
        parts = in_order(lambda number: self._values(number, wanted[number]), wanted, threads)
        return replace(self.names.with_samples(places), values=matrices.side_by_side(parts))

    def with_features(self, kept: ndarray) -> "Study":
        """Return the study with only the features of a mask."""
        return replace(self, names=self.names.with_features(kept), rows=self.rows[:, kept])

    def with_samples(self, names: LabelledMatrix) -> "Study":
        """Return a whole study with only the samples that `names` has."""
        kept = np.isin(self.names.samples, names.samples)
        columns = [np.flatnonzero(kept[span]) for span in self.spans]
        shards = [[*shard[:2], len(own)] for shard, own in zip(self.shards, columns, strict=True)]
        return replace(
            self,
            names=names,
            shards=[shard for shard in shards if shard[2]],
            columns=np.concatenate(columns),
        )

    def or_matrix(self, most: int) -> "Study | LabelledMatrix":
        """Return the study, or its matrix in memory if it has at most so many samples."""
        samples = len(self.names.samples)
        return self if samples > most else self.matrix(np.arange(samples))

    def save(self) -> None:
        """Write all but the values, which stay in the shards."""
        own = {key: getattr(self, key) for key in _FIELDS}
        storage.save(self.folders.new(_NAMES), "study", vars(self.names) | own)

    @classmethod
    def load(cls, folders: StudyFolders) -> Self:
        """Read the study that was saved in these folders."""
        fields = storage.load(folders.path(_NAMES), "study")
        own = {key: fields.pop(key) for key in _FIELDS}
        return cls(folders, LabelledMatrix(**fields), **own)


def _study(
    files: Files, listed: Listing | None, joining: Joining
) -> tuple[Study, list[str | None]]:
    """Join stored files into a study, and return it with the files' digests."""
    stored = list(map(files.load, range(len(listed.paths) if listed else 1)))
    names = stored[0].names
    rows = np.arange(len(names.features))[None]
    if listed:
        names, rows = joined(stored, listed, joining)
    else:
        del names.notes[:1]  # the size of its first chunk
    size = f"{len(names.features):,} {SLOT.features} and {len(names.samples):,} {SLOT.samples}"
    names.notes.insert(0, f"We read {size} from {names.source}.")
    if len(set(names.samples)) < len(names.samples):
        if files.duplicates == "sum":
            raise InputError(
                f"{names.source}: samples in different shards have one name, and cannot be added "
                "up. Set `duplicates: rename`, or raise `shards_from`."
            )
        names = cleaning.unique_ids(names, files.duplicates)
    shards = [
        [file, place, size]
        for file, each in enumerate(stored)
        for place, size in enumerate(each.sizes)
    ]
    origins = list(map(str, listed.paths)) if listed else [names.source]
    return Study(files.folders, names, origins, shards, rows), [f.digest for f in stored]


def opened(
    data: inputs.Data, files: Files, joining: Joining
) -> tuple[LabelledMatrix | Study, str | None]:
    """Return a matrix, or a study if it has over `files.most` samples, and its files' digest."""
    digest = None
    if not inputs.are_paths(data):
        matrix = inputs.read(data, files.reading)
        if len(matrix.samples) <= files.most:
            return matrix, None
        files.store(0, [matrix], None)
        study, _ = _study(files, None, joining)
    elif listed := listing(data, files.reading):
        files.read(listed.paths)
        study, digests = _study(files, listed, joining)
        known = {path: each for path, each in zip(listed.paths, digests, strict=True) if each}
        digest = sources.input_digest(data, known)
    else:
        [path] = sources.expanded(data)
        if not files.has(0):
            parts = iter(files.chunks(path))
            start = [next(parts), *filter(None, [next(parts, None)])]
            if len(start) == 1 and len(start[0].samples) <= files.most:
                mutation_lists.refuse_placeholders(start[0])
                return start[0], sources.input_digest(data)
            files.store(0, chain(start, parts), path)
        study, [own] = _study(files, None, joining)
        digest = sources.input_digest(data, {path: own or ""})
    return study.or_matrix(files.most), digest


def whole_matrix(
    data: inputs.Data, reading: Reading, steps: Steps, is_checked: bool
) -> LabelledMatrix:
    """Read any input into memory, and join it if it is several files."""
    if not inputs.are_paths(data):
        return inputs.read(data, reading)
    listed = listing(data, reading)
    if not listed:
        return inputs.read(sources.expanded(data)[0], reading)
    with tempfile.TemporaryDirectory(prefix="sparsenmf-") as scratch:
        files = Files(StudyFolders(scratch), reading, steps.duplicates, MAX_SIDE)
        files.read(listed.paths)
        study, _ = _study(files, listed, Joining(steps.absent, is_checked))
        return study.matrix(np.arange(len(study.names.samples)))


def _with_gaps_known(study: Study, steps: Steps) -> tuple[Study, Statistics]:
    sums = np.zeros(len(study.names.features))
    counts = np.zeros_like(sums)
    for shard in study.each_shard():
        measured = len(shard.samples) - cleaning.gaps_by_feature(shard.values)
        sums += cleaning.feature_means(shard.values) * measured
        counts += measured
    means = dict(zip(study.names.features, (sums / counts.clip(1)).tolist(), strict=True))
    whole = counts == len(study.names.samples)
    if steps.missing == "drop" and not whole.all():
        study.names.notes.append(cleaning.dropped_note(whole))
        study = study.with_features(whole)
    return study, {"means": means}


def census(study: Study, steps: Steps) -> tuple[Study, Statistics]:
    """Return the study, less any features that are dropped for their gaps, and its statistics."""
    known: Statistics = {}
    if steps.missing in ("drop", "impute"):
        study, known = _with_gaps_known(study, steps)
    if steps.variation or steps.min_df or steps.max_df or steps.tfidf:
        cleaned = map(Preparation(steps, known).clean, study.each_shard())
        first = next(cleaned)
        others = (Occurrence.counted(each, steps) for each in cleaned)
        found = reduce(Occurrence.joined, others, Occurrence.counted(first, steps))
        known |= Preparation(steps, known).filters(replace(first, notes=study.names.notes), found)
    return study, known
