"""A saved model, which scores new samples as the first ones were scored."""

from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import cast

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.groups.placement import Atlas
from sparsenmf.analysis.model import old_formats
from sparsenmf.analysis.model.first_cohort import FirstCohort
from sparsenmf.analysis.read import feature_names, words
from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.steps.batches import Profiles
from sparsenmf.analysis.steps.preparation import Preparation, Statistics, Transformed, fitted_part
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import Columns
from sparsenmf.data.storage import Stored
from sparsenmf.errors import InputError
from sparsenmf.experiments.factor_tables import component_names
from sparsenmf.experiments.scores import largest_component
from sparsenmf.solvers.base import State
from sparsenmf.solvers.factors import row_lengths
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
    samples, with the shown level first. With `adjust`, `batch_factors` is features ×
    `batch_names`, and a new batch is moved onto `batch_reference`.

    A model of format 2 has `centres` in the place of the atlas, and `anchors` in that of the
    reference. It has no `first_cohort`.
    """

    FORMAT = "model"
    VERSION = 3
    PARTS = MappingProxyType(
        {"atlas": Atlas, "batch_reference": Profiles, "first_cohort": FirstCohort}
    )

    features: list[str]
    W: ndarray
    feature_scale: ndarray
    method: str
    scoring: State
    cluster_weights: ndarray
    steps: Plain
    statistics: Statistics
    atlas: Atlas | None = None
    surveyed_groups: ndarray | None = None
    reading: Plain = field(default_factory=dict)
    ending: str = ""
    adjust: list[str] = field(default_factory=list)
    batch_names: list[str] = field(default_factory=list)
    batch_factors: ndarray | None = None
    batch_reference: Profiles | None = None
    centres: list[list[list[float]]] = field(default_factory=list)
    anchors: ndarray | None = None
    feature_columns: Columns = field(default_factory=dict)
    first_cohort: FirstCohort | None = None

    @classmethod
    def migrate(cls, fields: Plain, version: int) -> Plain:
        """Convert the fields of a model of format 1 or 2 to today's."""
        if version == 2:
            return fields | {"reading": old_formats.reading(fields.get("reading", {}))}
        scorer = Scorer.of_version_1(fields.pop("loss"), fields.pop("support_penalty"))
        fields["method"] = scorer.method
        fields["scoring"] = scorer.state
        if fields.pop("cluster_scaling") == "sum":
            fields["cluster_weights"] = fields["W"].sum(axis=0)
        else:
            fitted = fitted_part(fields["W"], fields["feature_scale"])
            fields["cluster_weights"] = row_lengths(fitted.T)
        fields["statistics"] = fields.pop("learned")
        return fields

    def without_private_parts(self) -> "Model":
        """Return the model without the dropped features and the paths, which no score needs."""
        needed = {*self.features, *feature_names.unsplit(self).features}
        statistics: Plain = dict(self.statistics)
        for key in statistics.keys() & _BY_FEATURE_AS_READ:
            statistics[key] = {n: value for n, value in statistics[key].items() if n in needed}
        reading = dict(self.reading)
        if reading.get("stop_words") and reading.get("ngrams", 1) == 1:
            # Only a stop word of several parts, or one within an n-gram, changes other counts.
            reading["stop_words"] = words.compounds(reading["stop_words"])
        return replace(
            self,
            steps=self.steps | dict.fromkeys(_LISTS),
            statistics=cast(Statistics, statistics),
            reading=reading,
        )

    @property
    def names(self) -> list[str]:
        """The components' names."""
        return component_names(self.W.shape[1])

    @property
    def preparation(self) -> Preparation:
        """The steps that prepare new samples as the first ones were prepared."""
        return Preparation(Steps(**self.steps), self.statistics)

    @property
    def scorer(self) -> Scorer:
        """The way in which samples get their H."""
        return Scorer(self.method, self.scoring)

    @property
    def fitted_basis(self) -> ndarray:
        """Wᵀ in the units in which it was fitted."""
        return np.ascontiguousarray(fitted_part(self.W, self.feature_scale).T)

    @property
    def fitted_sums(self) -> ndarray:
        """The sum of each component's weights, in the units in which it was fitted."""
        return self.fitted_basis.sum(axis=1)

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
        return self.scorer.scores(Matrix.of(values), Wt)

    def clusters(self, H: ndarray) -> ndarray:
        """Return each sample's largest component."""
        return largest_component(H, self.cluster_weights)

    @property
    def level_counts(self) -> list[int]:
        """The number of groups at each level."""
        if self.surveyed_groups is None:
            return list(map(len, self.centres))
        return (self.surveyed_groups.max(axis=1) + 1).tolist()
