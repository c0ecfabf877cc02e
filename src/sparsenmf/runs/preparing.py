"""The stage from what was given to the data that is fitted."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from sparsenmf.data.batches import batch_of_each
from sparsenmf.data.feature_lists import stop_words
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.data.preparation import Statistics
from sparsenmf.data.prepared import Prepared, prepare
from sparsenmf.data.sample_sheet import annotations
from sparsenmf.data.study.census import census
from sparsenmf.data.study.files import Files
from sparsenmf.data.study.study import Study, opened
from sparsenmf.data.suitability import check_orientation, check_values
from sparsenmf.runs.passes import FILES, Shards
from sparsenmf.settings.stages import Reading, Sheets, Steps
from sparsenmf.solvers.seeds import sample_of

_FIRST_SAMPLE = 2  # times `survey_samples`
_FEWEST_OF_A_BATCH = 20


@dataclass(frozen=True)
class Preparing:
    """All that the stage depends on. The sheets are read only for the columns of `adjust`."""

    reading: Reading
    steps: Steps
    sheets: Sheets
    seed: int
    survey_samples: int
    shards_from: int
    rare_kinds: bool

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        stages = Reading(**plain["reading"]), Steps(**plain["steps"]), Sheets(**plain["sheets"])
        keys = ("seed", "survey_samples", "shards_from", "rare_kinds")
        return cls(*stages, *(plain[key] for key in keys))

    def files(self, folder: Path) -> Files:
        most = max(self.shards_from, self.survey_samples)
        return Files(folder / FILES, self.reading, self.steps.duplicates, most)

    def open(self, data: Any, folder: Path) -> tuple[LabelledMatrix | Study, str | None]:
        return opened(data, self.files(folder), fills=self.steps.absent == "zero")

    def _batch_of_each(self, names: LabelledMatrix | Prepared) -> list[str]:
        columns = annotations(names, self.sheets)["sample_columns"]
        return batch_of_each(columns, self.sheets.adjust, names.samples)

    def whole(
        self,
        matrix: LabelledMatrix,
        digest: str | None,
        known: Statistics | None = None,
        batches: list[str] | None = None,
    ) -> Prepared:
        reading = self.reading
        check_orientation(matrix, reading)
        warnings = matrix.warnings + check_values(matrix, reading, self.steps)
        data = prepare(matrix, self.steps, digest, known)
        if adjust := self.sheets.adjust:
            from sparsenmf.runs.adjustment import adjusted  # only this needs the solvers

            batches = batches or self._batch_of_each(data)
            data = adjusted(matrix, data, batches, adjust, self.seed, known or {})
        given = {key: value for key, value in vars(reading).items() if value is not None}
        if reading.stop_words:  # a model must not need the file
            given["stop_words"] = stop_words(reading.stop_words)
        return replace(data, warnings=warnings, reading=given)

    def first_sample(self, study: Study, digest: str | None) -> tuple[Study, Prepared]:
        """A random one, with some of every batch. Its `batch_codes` are the whole study's."""
        study, known = census(study, self.steps)
        size = _FIRST_SAMPLE * self.survey_samples
        places = sample_of(len(study.names.samples), size, self.seed)
        if not self.sheets.adjust:
            return study, self.whole(study.matrix(places), digest, known)
        names, codes = np.unique(self._batch_of_each(study.names), return_inverse=True)
        least = max(_FEWEST_OF_A_BATCH, size // (2 * len(names)))
        for code in np.flatnonzero(np.bincount(codes[places], minlength=len(names)) < least):
            members = np.flatnonzero(codes == code)
            places = np.union1d(places, members[sample_of(len(members), least, self.seed)])
        sample = self.whole(study.matrix(places), digest, known, names[codes[places]].tolist())
        return study, replace(sample, batch_codes=codes.astype(np.int32))

    def prepared(self, data: Any, folder: Path, threads: int = 1) -> Prepared:
        """The matrix, or a sample that covers it, with the rest as shards in `folder`."""
        found, digest = self.open(data, folder)
        if isinstance(found, LabelledMatrix):
            return self._with_islands(self.whole(found, digest))
        from sparsenmf.runs.covering import Scout

        shards = Shards(*self.first_sample(found, digest), folder, threads)
        shards.keep()
        return self.covering(shards, Scout.of(shards.sample, self.seed))

    def covering(self, shards: Shards, scout: Any) -> Prepared:
        from sparsenmf.runs.covering import covering_sample

        sample = covering_sample(shards, scout, self.survey_samples, self.seed, self.rare_kinds)
        return self._with_islands(sample)

    def _with_islands(self, data: Prepared) -> Prepared:
        if not self.rare_kinds:
            return data
        from sparsenmf.runs.islands import with_islands

        return with_islands(data, self.seed)
