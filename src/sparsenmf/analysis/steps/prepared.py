"""A data set as every later stage reads it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TypeVar

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.read.feature_names import display_names
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.steps.batches import Adjustment, Batches
from sparsenmf.analysis.steps.preparation import Preparation, Statistics, Transformed, fitted_part
from sparsenmf.analysis.steps.selection import without_copies
from sparsenmf.data import matrices, storage
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import Annotations, LabelledMatrix, entries
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.runs import FittedMatrix
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.seeds import sample_of

Found = TypeVar("Found")
UNFITTED = ["all_values", "before_baseline"]  # the large fields that no fit reads


@dataclass(frozen=True)
class Origin:
    """How a matrix was read. `digest` is its files', and `reading` has the keys that were set.

    `filtered_out` maps the id of each feature that was read but not kept to its symbol.
    """

    digest: str | None
    reading: Plain = field(default_factory=dict)
    filtered_out: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Selection:
    """What decides which samples are surveyed. Identical ones share their number in `copy_codes`.

    If these are only a sample of a study, `places` says where they are in it.
    `surveyed_places` are set where the samples to survey are not a random choice.
    """

    copy_codes: ndarray
    places: ndarray | None = None
    surveyed_places: ndarray | None = None
    rare_kinds: bool = False


@dataclass(frozen=True)
class Prepared(storage.Stored):
    """A prepared matrix, with its `names` and all that was done to it.

    `values` is what is fitted; `all_values` has every feature, unscaled, where that differs.
    `before_baseline` has the fitted features, unscaled, before any `baseline` was subtracted.
    With an `adjustment`, `batch_codes` are the whole study's.
    No page or figure may hold the values of the `hidden_columns`, which no key names.
    """

    FORMAT = "prepared"
    VERSION = 11

    values: Values
    all_values: Values | None
    before_baseline: Values | None
    names: LabelledMatrix
    totals: ndarray
    sample_scale: ndarray
    feature_scale: ndarray
    preparation: Preparation
    origin: Origin
    selection: Selection
    label_column: str | None
    hidden_columns: list[str] = field(default_factory=list)
    adjustment: Adjustment | None = None
    batch_codes: ndarray | None = None
    groups_were_batches: bool = False

    @property
    def features(self) -> list[str]:
        """The ids of the features that passed the filters."""
        return self.names.features

    @property
    def samples(self) -> list[str]:
        """The samples' names."""
        return self.names.samples

    @property
    def labels(self) -> list[str] | None:
        """Each sample's known class, if there are any."""
        return None if self.label_column is None else self.names.sample_columns[self.label_column]

    @property
    def unscaled(self) -> Values:
        """The values of every feature, before each was scaled."""
        return self.values if self.all_values is None else self.all_values

    def as_fitted(self, values: Values) -> Values:
        """Return some samples' values, less the copies of any text."""
        return without_copies(values)[0] if self.names.are_words else values

    def annotated(self, annotations: Annotations) -> "Prepared":
        """Return this with the labels and the sheet's columns, which cover the whole study."""
        columns = annotations["sample_columns"]
        if (places := self.selection.places) is not None:
            columns = {name: [cells[p] for p in places] for name, cells in columns.items()}
        names = replace(
            self.names,
            sample_columns=columns,
            categorical=annotations["categorical"],
            notes=self.names.notes + annotations["notes"],
        )
        return replace(
            self,
            names=names,
            label_column=annotations["label_column"],
            hidden_columns=[name for name in columns if name not in annotations["shown_columns"]],
        )

    def batches(self, places: ndarray | slice) -> Batches | None:
        """Return the factors for the samples at these places in the study, if it is adjusted."""
        if self.batch_codes is None or self.adjustment is None:
            return None
        return Batches(self.batch_codes[places], self.features, self.adjustment.factors)

    def by_piece(self, work: Callable[[slice, Values], Found]) -> Iterator[Found]:
        """Yield what `work` makes of ranges of the samples, each with its unscaled values."""
        yield work(slice(0, len(self.samples)), self.unscaled.astype(float, copy=False))

    def moments(self, weights: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """Return each feature's sums under rows of samples' weights, its mean and deviation."""

        def sums_of(span: slice, values: Values) -> ndarray:
            powers = (matrices.sums(values, 1, power) for power in (1, 2))
            return np.column_stack([*powers, values @ weights[:, span].T])

        sums = reduce(np.add, self.by_piece(sums_of))
        means, variances = matrices.from_sums(sums[:, 0], sums[:, 1], len(self.samples))
        return sums[:, 2:], means, np.sqrt(variances)

    def part(self, features: ndarray, samples: ndarray) -> ndarray:
        """Return the unscaled values at these features and samples, as a dense array."""

        def inside(span: slice, values: Values) -> tuple[ndarray, ndarray]:
            is_inside = (span.start <= samples) & (samples < span.stop)
            return is_inside, matrices.dense(values[:, samples[is_inside] - span.start][features])

        found = np.zeros((len(features), len(samples)))
        for is_inside, values in self.by_piece(inside):
            found[:, is_inside] = values
        return found

    def surveyed(self, fitting: Fitting) -> ndarray:
        """Return the places of the samples that experiments are run on."""
        if self.selection.surveyed_places is not None:
            return self.selection.surveyed_places
        return sample_of(len(self.samples), fitting.survey_samples, fitting.seed)

    def surveyed_values(self, fitting: Fitting) -> Values:
        """Return the fitted values of the surveyed samples."""
        is_whole = len(self.samples) <= fitting.survey_samples
        return self.values if is_whole else self.values[:, self.surveyed(fitting)]

    def distinct(self, fitting: Fitting) -> ndarray:
        """Return the surveyed columns of `values`, less the empty ones and any copies."""
        is_of_a_study = self.selection.places is not None  # then `values` has no other samples
        surveyed = np.arange(self.values.shape[1]) if is_of_a_study else self.surveyed(fitting)
        _, firsts = np.unique(self.selection.copy_codes[surveyed], return_index=True)
        return np.intersect1d(surveyed[firsts], np.flatnonzero(self.values.sum(axis=0)))

    def distinct_values(self, fitting: Fitting) -> Values:
        """Return the fitted values of the distinct surveyed samples."""
        places = self.distinct(fitting)
        return self.values if len(places) == self.values.shape[1] else self.values[:, places]

    def surveyed_labels(self, fitting: Fitting) -> list[str] | None:
        """Return the surveyed samples' labels, or None if none of them has one."""
        labels = [self.labels[place] for place in self.surveyed(fitting)] if self.labels else []
        return labels if any(labels) else None

    def shown_labels(self, fitting: Fitting) -> list[str] | None:
        """Return the surveyed samples' labels, if a page may hold them."""
        return None if self.label_column in self.hidden_columns else self.surveyed_labels(fitting)

    def for_experiments(self, fitting: Fitting) -> FittedMatrix:
        """Return the surveyed samples and the fitted features, for the papers' experiments."""
        places = self.surveyed(fitting)
        fitted = np.flatnonzero(self.feature_scale)
        names = display_names(self.names)
        return FittedMatrix(
            values=self.surveyed_values(fitting),
            source=self.names.source,
            features=[self.features[place] for place in fitted],
            names=[names[place] for place in fitted],
            samples=[self.samples[place] for place in places],
            labels=self.surveyed_labels(fitting),
            feature_scale=self.feature_scale[fitted],
            sample_scale=self.sample_scale[places],
            are_hidden=self.label_column in self.hidden_columns,
        )


def prepare(matrix: LabelledMatrix, steps: Steps, known: Statistics | None = None) -> Prepared:
    """Apply the steps to a matrix."""
    return prepared_from(*Preparation.learn(steps, matrix, known=known))


def prepared_from(preparation: Preparation, done: Transformed) -> Prepared:
    """Gather what the steps made of a matrix."""
    steps = preparation.steps
    matrix = done.matrix
    values = fitted_part(matrix.values, done.feature_scale)
    all_values = None if values is matrix.values else matrix.values
    if not entries(values).any():
        raise InputError(f"{matrix.source}: after preparing, every value is zero. Check the steps.")
    if empty := int((matrices.sums(values, 0) == 0).sum()):
        matrix.notes.append(
            f"{empty:,} {SLOT.samples} are zero in every fitted {SLOT.feature}, so they get no "
            "group."
        )
    if isinstance(values, ndarray):
        values = np.asarray(values, steps.dtype, "C")
    else:
        values = values.astype(steps.dtype, copy=False)
    return Prepared(
        values=values,
        all_values=all_values,
        before_baseline=done.before_baseline[done.feature_scale > 0] if steps.baseline else None,
        names=replace(matrix, values=None),
        totals=done.totals,
        sample_scale=done.sample_scale,
        feature_scale=done.feature_scale,
        preparation=preparation,
        origin=Origin(None),
        selection=Selection(matrices.copy_codes(done.cleaned.values)),
        label_column="label" if "label" in matrix.sample_columns else None,
    )
