"""A saved model, which scores new samples as the first ones were scored."""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.groups.positions import Atlas
from sparsenmf.analysis.model import old_formats
from sparsenmf.analysis.model.first_cohort import FirstCohort
from sparsenmf.analysis.read import feature_names, words
from sparsenmf.analysis.steps.batches import Adjustment
from sparsenmf.analysis.steps.preparation import Preparation, Statistics, Transformed, fitted_part
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import Columns
from sparsenmf.data.storage import Stored
from sparsenmf.errors import InputError
from sparsenmf.experiments.scores import largest_component
from sparsenmf.experiments.tables import component_names
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.scoring import Scorer

_BY_FEATURE_AS_READ = ("means", "kept")  # the statistics from before any feature is dropped
_LISTS = ("include_features", "exclude_features", "stop_words")  # `kept` has what they did


@dataclass(frozen=True)
class Model(Stored):
    """All that is needed to score new samples, as model.npz holds it.

    W is features × k, with columns that sum to 1. `feature_scale` says how each was fitted.
    H's rows are multiplied by `cluster_weights` before a sample's largest is taken.
    `feature_columns` has the features' other ids and their symbols.
    `reading` has the keys with which the first file was read, and `ending` is that file's.

    `atlas` finds a sample's nearest surveyed samples, and `surveyed_groups` is levels × those
    samples, with the shown level first. An older model has neither, and no `first_cohort`.
    """

    FORMAT = "model"
    VERSION = 4

    features: list[str]
    W: ndarray
    feature_scale: ndarray
    cluster_weights: ndarray
    scorer: Scorer
    preparation: Preparation
    feature_columns: Columns = field(default_factory=dict)
    reading: Plain = field(default_factory=dict)
    ending: str = ""
    adjustment: Adjustment | None = None
    atlas: Atlas | None = None
    surveyed_groups: ndarray | None = None
    first_cohort: FirstCohort | None = None
    format_2: old_formats.Format2 | None = None

    @classmethod
    def migrate(cls, fields: Plain, version: int) -> Plain:
        """Convert the fields of an earlier model to today's."""
        return old_formats.migrated(fields, version)

    def with_steps(self, **changes: Any) -> "Model":
        """Return the model with some keys of its preparation changed."""
        steps = replace(self.preparation.steps, **changes)
        return replace(self, preparation=replace(self.preparation, steps=steps))

    def without_private_parts(self) -> "Model":
        """Return the model without the dropped features and the paths, which no score needs."""
        needed = {*self.features, *feature_names.unsplit(self).features}
        statistics: Plain = dict(self.preparation.statistics)
        for key in statistics.keys() & _BY_FEATURE_AS_READ:
            statistics[key] = {n: value for n, value in statistics[key].items() if n in needed}
        reading = dict(self.reading)
        if reading.get("stop_words") and reading.get("ngrams", 1) == 1:
            # Only a stop word of several parts, or one within an n-gram, changes other counts.
            reading["stop_words"] = words.compounds(reading["stop_words"])
        preparation = Preparation(self.preparation.steps, cast(Statistics, statistics))
        model = replace(self, preparation=preparation, reading=reading)
        return model.with_steps(**dict.fromkeys(_LISTS))

    @property
    def names(self) -> list[str]:
        """The components' names."""
        return component_names(self.W.shape[1])

    @property
    def fitted_basis(self) -> ndarray:
        """Wᵀ in the units in which it was fitted."""
        return np.ascontiguousarray(fitted_part(self.W, self.feature_scale).T)

    def places(self, done: Transformed) -> ndarray:
        """Return the place of each of a prepared matrix's features among the model's."""
        return pd.Index(self.features).get_indexer(done.matrix.features)

    def fitted_places(self, done: Transformed) -> ndarray:
        """Return the place of each of its fitted features among the model's fitted ones."""
        return (np.cumsum(self.feature_scale > 0) - 1)[self.places(done)[done.feature_scale > 0]]

    def scores(self, done: Transformed) -> ndarray:
        """Return H in the units of a prepared matrix."""
        if not done.feature_scale.any():
            raise InputError(
                f"{done.matrix.source}: none of its features is one that the model was fitted on. "
                "Check the ids."
            )
        values = fitted_part(done.matrix.values, done.feature_scale)
        Wt = fitted_part(self.W[self.places(done)], done.feature_scale).T
        return self.scorer.scores(Matrix.from_values(values), Wt)

    def clusters(self, H: ndarray) -> ndarray:
        """Return each sample's largest component."""
        return largest_component(H, self.cluster_weights)

    @property
    def level_counts(self) -> list[int]:
        """The number of groups at each level."""
        if self.surveyed_groups is None:
            return list(map(len, self.format_2.centres)) if self.format_2 else []
        return (self.surveyed_groups.max(axis=1) + 1).tolist()
