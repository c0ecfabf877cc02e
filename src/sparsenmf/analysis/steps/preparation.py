"""The steps from a file's matrix to the one that is factorized, repeatable on any samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self, TypedDict, TypeVar, cast

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.read import feature_lists
from sparsenmf.analysis.read.words import normalised
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.steps import cleaning, selection
from sparsenmf.analysis.steps.batches import Batches
from sparsenmf.analysis.steps.suitability import Scale
from sparsenmf.data import matrices
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import LabelledMatrix, entries, some_of
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values

_SMALL_QUANTILE = 0.1
Measured = TypeVar("Measured")
ByFeature = dict[str, float]


class Statistics(TypedDict, total=False):
    """What the steps learnt from the first matrix. Each is present only if its step applied."""

    scale: Plain
    means: ByFeature
    kept: ByFeature
    batch_scale: Plain
    cap: float
    library_size: float
    library_shares: ByFeature
    log_unit: float
    idf: ByFeature
    chosen: ByFeature
    baseline: ByFeature
    feature_scale: ByFeature
    limits: ByFeature


@dataclass(frozen=True)
class Transformed:
    """A matrix after the steps, with the scalings that were applied to it.

    What is fitted is `matrix` times `feature_scale`, less the rows where that is zero.
    `totals` are the samples' before any scaling, and `sample_scale` is what each was multiplied
    by, as far as that can be undone. `cleaned` is the matrix before any scaling, and
    `before_baseline` has the values from which any baseline was subtracted.
    """

    cleaned: LabelledMatrix
    matrix: LabelledMatrix
    totals: ndarray
    sample_scale: ndarray
    feature_scale: ndarray
    before_baseline: Values


@dataclass(frozen=True)
class Preparation:
    """The steps, and what they learnt from the first matrix. Neither method changes its matrix."""

    steps: Steps
    statistics: Statistics

    @classmethod
    def learn(
        cls,
        steps: Steps,
        matrix: LabelledMatrix,
        batches: Batches | None = None,
        known: Statistics | None = None,
    ) -> tuple[Self, Transformed]:
        """Prepare the first matrix, and measure those statistics that are not `known`."""
        first = _StepRunner(steps, known.copy() if known else {}, batches, learning=True)
        transformed = first.run(matrix)
        return cls(steps, first.statistics), transformed

    def apply(self, matrix: LabelledMatrix, batches: Batches | None = None) -> Transformed:
        """Prepare other samples, each from its own values, its batch and the statistics alone."""
        return _StepRunner(self.steps, self.statistics.copy(), batches, learning=False).run(matrix)

    def clean(self, matrix: LabelledMatrix) -> LabelledMatrix:
        """Apply only the first steps, which handle ids, gaps, logarithms, limits and signs."""
        return _StepRunner(self.steps, self.statistics.copy(), None, learning=False).clean(matrix)

    def filters(self, names: LabelledMatrix, found: selection.Occurrence) -> Statistics:
        """Return the statistics that follow from how often features occur. Notes go to `names`."""
        kept = _StepRunner(self.steps, {}, None, learning=True).passing(names, found)
        statistics: Statistics = {"kept": _by_name(names, kept)}
        if self.steps.tfidf:
            statistics["idf"] = dict(compress(_by_name(names, found.idf).items(), kept))
        if found.repeated:
            names.notes.append(
                f"{found.repeated:,} {SLOT.samples} have exactly the same {SLOT.features} as some "
                "other. Each set of identical ones counts once in the fit."
            )
        return statistics


@dataclass
class _StepRunner:
    """One matrix on its way through the steps. A statistic is measured only if it is not known."""

    steps: Steps
    statistics: Statistics
    batches: Batches | None
    learning: bool

    def _statistic(self, key: str, measure: Callable[[], Measured]) -> Measured:
        known = cast(dict[str, Measured], self.statistics)
        if key not in known:
            known[key] = measure()
        return known[key]

    def _by_feature(
        self, key: str, matrix: LabelledMatrix, measure: Callable[[], ndarray]
    ) -> ndarray:
        """Return a statistic for each feature, or zero for one that the first matrix lacked."""
        return _of_features(self._statistic(key, lambda: _by_name(matrix, measure())), matrix)

    def run(self, matrix: LabelledMatrix) -> Transformed:
        """Apply all the steps, in their order."""
        cleaned = self._filter(self.clean(replace(matrix, notes=list(matrix.notes))))
        are_logarithms = self.steps.log == "given"
        matrix = self.batches.divide(cleaned, are_logarithms) if self.batches else cleaned
        totals = matrices.sums(matrix.values, 0)
        if self.learning and not totals.any():
            raise InputError(f"{matrix.source}: every value is zero, so there is nothing to fit.")
        sample_scale = np.ones(len(totals))
        if self.steps.library_size == "cap":
            cap = self._statistic("cap", lambda: _fence(totals[totals > 0], len(matrix.features)))
            sample_scale = cap / np.maximum(totals, cap)
            matrix = matrix.with_values(
                matrices.scaled(matrix.values, columns=sample_scale),
                f"We scaled {SLOT.counted(int((totals > cap).sum()), 'sample')} down to a total "
                f"of {cap:,.0f}, so that no {SLOT.sample} dominates the fit (`library_size: cap`).",
            )
        elif self.steps.library_size:
            target = self._statistic("library_size", lambda: float(np.median(totals[totals > 0])))
            target *= self._share_of_the_library(matrix, totals)
            sample_scale = target * matrices.reciprocal(totals)
            matrix = matrix.with_values(
                matrices.scaled(matrix.values, columns=sample_scale),
                f"Each {SLOT.sample} was scaled to a total of {target:,.6g} (`library_size`).",
            )
        linear = matrix
        if self.steps.log and not are_logarithms:
            matrix = self._logarithms(matrix)
        if self.steps.tfidf:
            matrix = self._weigh_terms(matrix)
        if self.steps.log or self.steps.tfidf:
            sample_scale = np.ones(len(totals))
        present = (totals > 0) | are_logarithms
        scale = np.ones(len(matrix.features))
        if self.learning and self.steps.top_features:
            scale = self._choose(matrix, linear)
        before_baseline = matrix.values
        if self.steps.baseline:
            matrix = self._without_baseline(matrix, present)
        scale = self._by_feature("feature_scale", matrix, lambda: self._scaled(matrix, scale))
        if most := self.steps.max_deviations:
            limits = self._by_feature("limits", matrix, lambda: _limits(matrix, most))
            limits = np.where(scale > 0, limits, np.inf)
            note = (
                f"Values were capped at no more than {most:g} standard deviations "
                "(`max_deviations`)."
            )
            matrix = matrix.with_values(matrices.at_most(matrix.values, limits), note)
        totals = matrices.sums(cleaned.values, 0)
        before_baseline = before_baseline if self.steps.baseline else matrix.values
        return Transformed(cleaned, matrix, totals, sample_scale, scale, before_baseline)

    def _logarithms(self, matrix: LabelledMatrix) -> LabelledMatrix:
        unit = 1.0
        note = "Each value was replaced by log2(1 + value) (`log`)."
        if self.steps.log == "relative":
            unit = self._statistic("log_unit", lambda: small_value(matrix.values))
            note = (
                f"Each value was replaced by log2(1 + value / {unit:.3g}), where {unit:.3g} is a "
                "typical small value of this data (`log`)."
            )
        logarithms = np.log2(1 + entries(matrix.values) / unit)
        return matrix.with_values(matrices.with_entries(matrix.values, logarithms), note)

    def _share_of_the_library(self, matrix: LabelledMatrix, totals: ndarray) -> float:
        """Return the share of the first matrix's totals that these features held, for a panel."""

        def measure() -> ndarray:
            return matrix.values @ matrices.reciprocal(totals) / np.count_nonzero(totals)

        if not self.learning and "library_shares" not in self.statistics:
            return 1.0
        shares = self._by_feature("library_shares", matrix, measure)
        is_whole = len(shares) == len(self.statistics["library_shares"])
        return 1.0 if is_whole else float(shares.sum())

    def clean(self, matrix: LabelledMatrix) -> LabelledMatrix:
        """Handle repeated ids, gaps, logarithms, limits and negative values."""
        steps = self.steps
        matrix = cleaning.unique_ids(matrix, steps.duplicates)
        if self.learning:
            self._statistic("scale", lambda: vars(Scale.measured(matrix.values)))
        means = None
        if self.learning or "means" in self.statistics:
            means = self._by_feature("means", matrix, lambda: cleaning.feature_means(matrix.values))
        elif steps.missing == "impute" and np.isnan(entries(matrix.values)).any():
            raise InputError(
                f"{matrix.source}: this model was saved without its features' means, so it cannot "
                "impute. Set `missing: drop` or `missing: zero`, or fit the model again."
            )
        filling = means if steps.missing == "impute" else None
        matrix = cleaning.without_gaps(matrix, steps.missing, filling)
        if steps.log_base:
            matrix = cleaning.unlogged(matrix, steps.log_base)
        if steps.multiply is not None:
            note = f"Every value was multiplied by {steps.multiply:g} (`multiply`)."
            matrix = matrix.with_values(matrix.values * steps.multiply, note)
        if steps.clip:
            matrix = cleaning.clipped(matrix, *steps.clip)
        if steps.log == "given" and steps.baseline and not steps.negatives:
            # The baseline removes the negative values, and can raise the zeros beside them.
            has_negatives = (entries(matrix.values) < 0).any()
            return (
                replace(matrix, values=matrices.dense(matrix.values)) if has_negatives else matrix
            )
        return cleaning.without_negatives(matrix, steps.negatives)

    def _named(self, matrix: LabelledMatrix) -> ndarray:
        kept = np.ones(len(matrix.features), bool)
        for key, keeps in (("include_features", True), ("exclude_features", False)):
            choice = getattr(self.steps, key)
            if choice is not None:
                found, note = feature_lists.matching(matrix, key, feature_lists.listed(choice))
                kept &= found == keeps
                matrix.notes.append(note)
        if self.steps.stop_words:
            words = set(feature_lists.stop_words(self.steps.stop_words))
            found = np.array([normalised(name) in words for name in matrix.features])
            kept &= ~found
            matrix.notes.append(f"We left out {found.sum():,} stop words (`stop_words`).")
        return kept

    def passing(self, matrix: LabelledMatrix, found: selection.Occurrence) -> ndarray:
        """Return a mask of the features that pass the lists and the filters."""
        steps = self.steps
        kept = self._named(matrix)
        if steps.variation:
            kept &= found.varying(**steps.variation)
            limits = ", ".join(f"{key}: {value:g}" for key, value in steps.variation.items())
            matrix.notes.append(
                f"We kept the {kept.sum():,} {SLOT.features} that vary enough (`variation: "
                f"{{{limits}}}`)."
            )
        if steps.min_df:
            kept &= found.counts >= steps.min_df
            matrix.notes.append(
                f"We kept the {kept.sum():,} {SLOT.features} that occur in {steps.min_df} or more "
                f"{SLOT.samples} (`min_df`)."
            )
        if steps.max_df:
            most = steps.max_df * found.samples if steps.max_df <= 1 else steps.max_df
            common = found.counts > most
            kept &= ~common
            matrix.notes.append(
                f"We left out {SLOT.counted(int(common.sum()), 'feature')} for occurring in too "
                f"many {SLOT.samples} (`max_df`)."
            )
        return kept

    def _filter(self, matrix: LabelledMatrix) -> LabelledMatrix:
        if "kept" not in self.statistics:
            found = selection.Occurrence.counted(matrix, self.steps)
            self.statistics |= Preparation(self.steps, {}).filters(matrix, found)
        kept = _of_features(self.statistics["kept"], matrix) > 0
        if kept.any():
            return matrix.with_features(kept)
        if self.learning:
            raise InputError(
                f"{matrix.source}: no feature is left. Loosen `variation`, `min_df`, `missing` or "
                "`include_features`."
            )
        raise InputError(
            f"{matrix.source}: none of its features ({some_of(matrix.features, 3)}) is in the "
            f"model ({some_of(list(self.statistics['kept']), 3)}). Check the ids, and "
            "`orientation`."
        )

    def _weigh_terms(self, matrix: LabelledMatrix) -> LabelledMatrix:
        idf = _of_features(self.statistics["idf"], matrix)
        tf = "(1 + ln tf)" if self.steps.tfidf == "log" else "tf"
        return matrix.with_values(
            matrices.weighed_terms(matrix.values, idf, logged=self.steps.tfidf == "log"),
            f"Words were weighted by {tf} · ln(n / df), and each document was scaled to unit "
            "length (`tfidf`).",
        )

    def _choose(self, matrix: LabelledMatrix, linear: LabelledMatrix) -> ndarray:
        """Return a mask of the most variable features. Overdispersion is taken before any `log`."""
        is_of_counts = self.steps.top_by == "overdispersion" and self.steps.log
        values = linear.values if is_of_counts else matrix.values

        def measure() -> ndarray:
            members = self.batches.members if self.batches else None
            count = self.steps.top_features or 0
            return selection.most_variable(values, count, self.steps.top_by, members)

        chosen = self._by_feature("chosen", matrix, measure)
        within = " within the batches" if self.batches else ""
        matrix.notes.append(
            f"We fitted the {int(chosen.sum()):,} {SLOT.features} with the highest "
            f"{self.steps.top_by}{within} (`top_features`). The others got their weights "
            "afterwards."
        )
        return chosen

    def _without_baseline(self, matrix: LabelledMatrix, present: ndarray) -> LabelledMatrix:
        share = self.steps.baseline or 0
        levels = self._by_feature(
            "baseline", matrix, lambda: matrices.quantiles(matrix.values[:, present], share)
        )
        level = "median" if share == 0.5 else f"{share:g} quantile"
        return matrix.with_values(
            matrices.above(matrix.values, levels),
            f"Each {SLOT.feature}'s {level} was subtracted from it, and negative values became "
            "zero (`baseline`).",
        )

    def _scaled(self, matrix: LabelledMatrix, scale: ndarray) -> ndarray:
        if self.steps.unit_variance:
            variances = matrices.means_and_variances(matrix.values)[1]
            scale = np.where(variances > 0, scale * matrices.reciprocal(np.sqrt(variances)), 0)
            matrix.notes.append(
                f"Each {SLOT.feature} was divided by its standard deviation (`unit_variance`)."
            )
        return scale


def _by_name(matrix: LabelledMatrix, numbers: ndarray) -> ByFeature:
    return dict(zip(matrix.features, numbers.tolist(), strict=True))


def _of_features(known: ByFeature, matrix: LabelledMatrix) -> ndarray:
    return np.array([known.get(name, 0) for name in matrix.features], float)


def _limits(matrix: LabelledMatrix, deviations: float) -> ndarray:
    """Return each feature's upper limit. No sample keeps over a quarter of a variance."""
    means, variances = matrices.means_and_variances(matrix.values)
    deviations = min(deviations, np.sqrt(len(matrix.samples)) / 2)
    return means + deviations * np.sqrt(variances)


def small_value(values: Values) -> float:
    """Return a low quantile of the values above zero: about one count, in whatever units."""
    numbers = entries(values)
    numbers = numbers[numbers > 0]
    place, between = divmod(_SMALL_QUANTILE * (len(numbers) - 1), 1)
    numbers.partition(int(place))  # several times quicker than `quantile`
    low, higher = numbers[int(place)], numbers[int(place) + 1 :]
    return float(low + between * (higher.min() - low) if between else low)


def _fence(totals: ndarray, features: int) -> float:
    """Return Tukey's limit for outlying totals, but no fewer than ten counts for each feature."""
    low, high = np.quantile(totals, [0.25, 0.75])
    return float(max(high + 1.5 * (high - low), 10 * features))


def fitted_part(values: Values, feature_scale: ndarray) -> Values:
    """Return the rows that are fitted, each times its scale."""
    if (feature_scale == 1).all():
        return values
    rows = np.flatnonzero(feature_scale)
    return matrices.scaled(values[rows], rows=feature_scale[rows])
