"""The stage from what was given to the data that is fitted.

Only batches and rare types need the solvers, which are loaded where they are used.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.prepare.keeping import kept_part
from sparsenmf.analysis.read.feature_lists import stop_words
from sparsenmf.analysis.read.feature_names import display_names, unsplit
from sparsenmf.analysis.read.inputs import Data
from sparsenmf.analysis.read.sample_sheet import all_columns
from sparsenmf.analysis.settings.design import ladder_fitting
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Reading, Sheets, Steps
from sparsenmf.analysis.shards.files import Files, StudyFolders
from sparsenmf.analysis.shards.joining import Joining
from sparsenmf.analysis.shards.study import Study, census, opened
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.batches import batch_of_each
from sparsenmf.analysis.steps.cleaning import unique_ids
from sparsenmf.analysis.steps.preparation import Preparation, Statistics
from sparsenmf.analysis.steps.prepared import Origin, Prepared, prepare, prepared_from
from sparsenmf.analysis.steps.suitability import check_orientation, check_values, check_words
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.data.limits import require_memory
from sparsenmf.progress import announce
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.parallel import together
from sparsenmf.solvers.seeds import sample_of

if TYPE_CHECKING:
    from sparsenmf.analysis.prepare.survey_sample import CommonClusters

_FIRST_SAMPLE = 2  # times `survey_samples`
_FEWEST_OF_A_BATCH = 20
_COPIES = 3  # of the matrix, while it is prepared


def _with_filtered_out(data: Prepared, as_read: LabelledMatrix) -> Prepared:
    kept = {*data.features, *unsplit(data.names).features}
    named = zip(as_read.features, display_names(as_read), strict=True)
    filtered_out = {id_: name for id_, name in named if id_ not in kept}
    return replace(data, origin=replace(data.origin, filtered_out=filtered_out))


@dataclass(frozen=True)
class Preparing:
    """All that preparing depends on. The sheets are read only for `keep_samples` and `adjust`."""

    reading: Reading
    steps: Steps
    sheets: Sheets
    seed: int
    survey_samples: int
    shards_from: int
    rare_kinds: bool
    is_checked: bool
    threads: int = 1

    @classmethod
    def from_plain(cls, plain: Plain, threads: int = 1) -> Self:
        """Rebuild the stage from `Settings.preparing`."""
        stages = Reading(**plain["reading"]), Steps(**plain["steps"]), Sheets(**plain["sheets"])
        keys = ("seed", "survey_samples", "shards_from", "rare_kinds", "is_checked")
        return cls(*stages, threads=threads, **{key: plain[key] for key in keys})

    def open(self, data: Data, folders: StudyFolders) -> tuple[LabelledMatrix | Study, str | None]:
        """Read a matrix into memory, or a large one into shards, and digest its files."""
        files = Files(folders, self.reading, self.steps.duplicates, self.shards_from)
        return opened(data, files, Joining(self.steps.absent, self.is_checked))

    def _batch_of_each(self, names: LabelledMatrix) -> list[str]:
        is_at_hand = bool(self.sheets.keep_samples)
        columns = names.sample_columns if is_at_hand else all_columns(names, self.sheets)
        return batch_of_each(columns, self.sheets.adjust, names.samples)

    def _adjusted(
        self, matrix: LabelledMatrix, known: Statistics, batches: list[str] | None
    ) -> Prepared:
        from sparsenmf.analysis.prepare.batch_correction import adjusted, groups_are_batches

        named = unique_ids(replace(matrix, notes=[]), self.steps.duplicates)
        of_each = batches or self._batch_of_each(named)
        fitting = ladder_fitting(self.seed, self.survey_samples)
        data, were_batches = together(
            lambda: adjusted(matrix, self.steps, of_each, self.sheets.adjust, known, self.threads),
            lambda: groups_are_batches(prepare(matrix, self.steps, known), of_each, fitting),
            self.threads,
        )
        return replace(data, groups_were_batches=were_batches)

    def whole(
        self,
        matrix: LabelledMatrix,
        digest: str | None,
        known: Statistics | None = None,
        batches: list[str] | None = None,
    ) -> Prepared:
        """Check and prepare a matrix that is in memory, and adjust it for batches."""
        reading = self.reading
        check_orientation(matrix, reading)
        if matrix.are_words and self.is_checked:
            check_words(matrix)
        warnings = matrix.warnings + check_values(matrix, reading, self.steps)
        require_memory(_COPIES * entries(matrix.values).nbytes, f"Preparing {matrix.source}")
        if self.sheets.adjust:
            data = self._adjusted(matrix, known or {}, batches)
        else:
            data = prepare(matrix, self.steps, known)
        given = {key: value for key, value in vars(reading).items() if value is not None}
        if reading.stop_words:  # a model must not need the file
            given["stop_words"] = stop_words(reading.stop_words)
        return replace(
            data,
            names=replace(data.names, warnings=warnings),
            origin=Origin(digest, given),
            selection=replace(data.selection, rare_kinds=self.rare_kinds),
        )

    def _first_sample(self, study: Study, digest: str | None) -> tuple[Study, Prepared]:
        """Prepare a random sample with some of every batch.

        Its `batch_codes` are the whole study's.
        """
        study, known = census(study, self.steps)
        size = _FIRST_SAMPLE * self.survey_samples
        places = sample_of(len(study.names.samples), size, self.seed)
        if not self.sheets.adjust:
            return study, self.whole(study.matrix(places, self.threads), digest, known)
        names, codes = np.unique(self._batch_of_each(study.names), return_inverse=True)
        least = max(_FEWEST_OF_A_BATCH, size // (2 * len(names)))
        for code in np.flatnonzero(np.bincount(codes[places], minlength=len(names)) < least):
            members = np.flatnonzero(codes == code)
            places = np.union1d(places, members[sample_of(len(members), least, self.seed)])
        sample = self.whole(
            study.matrix(places, self.threads), digest, known, names[codes[places]].tolist()
        )
        return study, replace(sample, batch_codes=codes.astype(np.int32))

    def prepared(self, data: Data, folders: StudyFolders) -> Prepared:
        """Return the matrix, or its surveyed samples with the rest as shards in the folders."""
        announce("Reading and preparing the matrix")
        found, digest = self.open(data, folders)
        if self.sheets.keep_samples:
            found = kept_part(found, self.sheets, self.steps.duplicates, folders)
            found = found.or_matrix(self.shards_from) if isinstance(found, Study) else found
        if isinstance(found, LabelledMatrix):
            return _with_filtered_out(self._in_memory(found, digest), found)
        shards = Shards(*self._first_sample(found, digest), self.threads)
        shards.study.save()
        return _with_filtered_out(self._surveyed_part(shards), found.names)

    def _common_clusters(self, data: Prepared) -> "CommonClusters | None":
        """Return the fit against which rare types are looked for, if they are."""
        if not self.rare_kinds:
            return None
        from sparsenmf.analysis.prepare.survey_sample import CommonClusters

        places = sample_of(len(data.samples), _FIRST_SAMPLE * self.survey_samples, self.seed)
        return CommonClusters.fitted_to(data, places, self.seed, self.threads)

    def _in_memory(self, matrix: LabelledMatrix, digest: str | None) -> Prepared:
        data = self.whole(matrix, digest)
        fit = self._common_clusters(data) if len(data.samples) > self.survey_samples else None
        if not fit:
            return data
        misfits = fit.misfits(data.unscaled, data.totals)
        places, markers = self._enriched(fit, misfits, lambda some: data.unscaled[:, some])
        data = self._prepared_like(data, matrix, slice(None), markers)
        return replace(data, selection=replace(data.selection, surveyed_places=places))

    def _surveyed_part(self, shards: Shards) -> Prepared:
        """Return the samples to survey, prepared as the first sample of the shards was."""
        study = shards.study
        places = sample_of(len(study.names.samples), self.survey_samples, self.seed)
        markers: list[int] = []
        if fit := self._common_clusters(shards.sample):
            places, markers = self._enriched(
                fit,
                shards.end_to_end(fit),
                lambda some: (
                    shards.transformed(study.matrix(some, self.threads), some).matrix.values
                ),
            )
        sample = self._prepared_like(
            shards.sample, study.matrix(places, self.threads), places, markers
        )
        note = (
            f"The groups and the number of {SLOT.components} were found on {len(places):,} "
            f"{SLOT.samples}, and then applied to all (see `shards_from`)."
        )
        return replace(
            sample,
            names=replace(sample.names, notes=[*sample.names.notes, note]),
            selection=replace(sample.selection, places=places),
        )

    def _enriched(
        self,
        fit: "CommonClusters",
        misfits: dict[str, ndarray],
        values_at: Callable[[ndarray], Values],
    ) -> tuple[ndarray, list[int]]:
        """Return the places of the samples to survey, and those of the rare types' markers."""
        from sparsenmf.analysis.prepare.survey_sample import enriched_sample, worst_fitted

        suspects = worst_fitted(misfits, _FIRST_SAMPLE * self.survey_samples)
        found = list(fit.types_among(values_at(suspects), self.seed, self.threads))
        types = [suspects[members] for members, _ in found]
        places = enriched_sample(len(misfits["totals"]), self.survey_samples, types, self.seed)
        return places, [marker for _, markers in found for marker in markers]

    def _prepared_like(
        self, first: Prepared, matrix: LabelledMatrix, places: ndarray | slice, markers: list[int]
    ) -> Prepared:
        """Prepare the samples at `places` as `first` was, and fit the features `markers` too."""
        known = first.preparation.statistics.copy()
        known.pop("feature_scale")
        known.pop("limits", None)
        if "chosen" in known:
            known["chosen"] = known["chosen"] | {first.features[place]: 1 for place in markers}
        learnt = Preparation.learn(self.steps, matrix, first.batches(places), known)
        again = prepared_from(*learnt)
        columns = again.names.sample_columns
        return replace(
            again,
            names=replace(first.names, samples=again.samples, sample_columns=columns),
            origin=first.origin,
            selection=replace(again.selection, rare_kinds=self.rare_kinds),
            adjustment=first.adjustment,
            batch_codes=first.batch_codes,
            groups_were_batches=first.groups_were_batches,
        )
