"""A sample that covers a study: its small clusters, and what a first fit does not explain."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy import ndarray

from sparsenmf.data import margins
from sparsenmf.data.labelled import entries
from sparsenmf.data.preparation import Preparation, fitted_part
from sparsenmf.data.prepared import Prepared, prepared_from
from sparsenmf.runs.fitting import fit_once
from sparsenmf.runs.passes import Shards
from sparsenmf.runs.scores import cluster_sizes, largest_component
from sparsenmf.settings.stages import Fitting
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.loop import Fit
from sparsenmf.solvers.losses import FROBENIUS
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import generator, sample_of
from sparsenmf.storage import Stored

_COMPONENTS = 20
_COMMON_FROM = 0.02  # of the samples
_FULLY_WEIGHED = 500  # features: those that vary less count for less
_DEPTH_BANDS = 10
_SUSPECTS = 2  # times the sample's size
_RESIDUAL_FEATURES = 1500
STANDS_OUT = 5  # standard deviations
_APART = 7  # those of the median one, for a kind: the tail of the noise lies just past the limit
_MOST_A_FEATURE = 4  # so that a kind needs several: one count of a rare gene makes none
SMALLEST_KIND = 10  # samples
FEATURES_A_KIND = 50


def _rough_fit(values: Any, seed: int) -> Fit:
    A = Matrix.of(values)
    k = min(_COMPONENTS, max(1, min(A.shape) // 2))
    return fit_once(A, Fitting("hals", tol=1e-5, seed=seed), k, init="nndsvd")[0]


@dataclass(frozen=True)
class Scout(Stored):
    """A rough fit to every feature, against which the samples that stand out are found."""

    KIND = "scout"

    Wt: ndarray
    feature_scale: ndarray
    weights: ndarray
    are_counts: bool

    @classmethod
    def of(cls, data: Prepared, seed: int) -> Self:
        fit = _rough_fit(data.values.astype(float, copy=False), seed)
        # What is rare must stay in the residuals, where it is looked for.
        sizes = cluster_sizes(largest_component(fit.H, fit.W.sum(axis=0)), len(fit.H))
        common = sizes >= min(_COMMON_FROM * sizes.sum(), sizes.max())
        H = FROBENIUS.refit(Matrix.of(data.values.astype(float, copy=False)), fit.W.T[common])
        values = data.unscaled.astype(float, copy=False)
        _, variances = margins.means_and_variances(values)
        floor = np.sort(variances)[-min(_FULLY_WEIGHED, (len(variances) + 1) // 2)]
        return cls(
            Wt=FROBENIUS.refit(Matrix.of(values).T, H),
            feature_scale=data.feature_scale,
            weights=margins.reciprocal(variances + floor),
            are_counts=data.statistics["scale"]["is_whole"],
        )

    def scores(self, values: Any) -> ndarray:
        fitted = Matrix.of(fitted_part(values, self.feature_scale))
        return FROBENIUS.refit(fitted, fitted_part(self.Wt.T, self.feature_scale).T)

    def of_shard(self, shards: Shards, number: int) -> dict[str, Any]:
        """`excess` is a sample's weighted squared residual, beyond the noise of counting."""
        done = shards.transformed(shards.study.shard(number), shards.study.spans[number])
        values = done.matrix.values
        H = self.scores(values)
        squares = entries(values) ** 2
        if self.are_counts:  # x(x − 1) estimates the square of a Poisson mean
            squares *= 1 - margins.reciprocal(entries(done.cleaned.values))
        weighed = self.Wt * self.weights
        excess = self.weights @ margins.with_entries(values, squares)
        excess += (H * (weighed @ self.Wt.T @ H - 2 * (weighed @ values))).sum(axis=0)
        clusters = largest_component(H, self.Wt.sum(axis=1))
        return {"excess": excess, "totals": done.totals, "clusters": clusters}


def _in_turn(kinds: ndarray, priority: ndarray, count: int) -> ndarray:
    """So many places, taken from each kind in turn, by falling priority."""
    order = np.lexsort((-priority, kinds))
    standing = np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])
    return np.sort(order[np.argsort(standing, kind="stable")[:count]])


def _unexplained(
    shards: Shards, suspects: ndarray, scout: Scout, seed: int
) -> Iterator[tuple[ndarray, ndarray]]:
    """Kinds of sample whose residuals are alike, each with the features that it has in surplus.

    One sample's residual hardly shows above the noise, but a direction that many share does.
    """
    values = shards.transformed(shards.study.matrix(suspects), suspects).matrix.values
    H = scout.scores(values)
    _, variances = margins.means_and_variances(values)
    rows = np.argsort(-variances, kind="stable")[:_RESIDUAL_FEATURES]
    residuals = margins.dense(values[rows]) - scout.Wt[:, rows].T @ H
    if residuals.max() < 1e-6 * entries(values).max():
        return
    residuals *= margins.reciprocal(np.sqrt((residuals**2).mean(axis=1)))[:, None]
    residuals.clip(-_MOST_A_FEATURE, _MOST_A_FEATURE, out=residuals)
    W = _rough_fit(residuals.clip(0), seed).W
    for along in unit_rows((W - W.mean(axis=0)).clip(0).T) @ residuals:
        along -= np.median(along)
        members = np.flatnonzero(along > STANDS_OUT)
        if len(members) >= SMALLEST_KIND and np.median(along[members]) >= _APART:
            members = members[along[members] > np.median(along[members]) / 2]
            surplus = margins.sums(values[:, members], 1) - H[:, members].sum(axis=1) @ scout.Wt
            surplus *= np.sqrt(scout.weights)
            yield members, np.argsort(-surplus, kind="stable")[:FEATURES_A_KIND]


def covering_sample(shards: Shards, scout: Scout, size: int, seed: int, rare: bool) -> Prepared:
    """`shards.sample` is a random one, and `scout` is its fit. `rare` looks for kinds."""
    first = shards.sample
    steps = first.preparation.steps
    found = shards.end_to_end(scout)
    everyone = len(found["totals"])
    # Shallow samples are the noisiest, so each competes with those of its own depth and cluster.
    bands = np.argsort(np.argsort(found["totals"], kind="stable")) * _DEPTH_BANDS // everyone
    suspects = _in_turn(bands + _DEPTH_BANDS * found["clusters"], found["excess"], _SUSPECTS * size)
    kinds = list(_unexplained(shards, suspects, scout, seed)) if rare else []

    luck = generator(seed, everyone, size).random(everyone)
    is_taken = np.zeros(everyone, bool)
    is_taken[_in_turn(found["clusters"], luck, size // 4)] = True
    known = {key: value for key, value in first.statistics.items() if key != "feature_scale"}
    most = size // (2 * _COMPONENTS)
    for members, features in kinds:
        is_taken[suspects[members[sample_of(len(members), most, seed)]]] = True
        if steps.top_features:
            known["chosen"] = known["chosen"] | {first.features[place]: 1 for place in features}
    places = np.sort(np.argsort(-(luck + is_taken), kind="stable")[:size])

    matrix = shards.study.matrix(places)
    sample = prepared_from(*Preparation.learn(steps, matrix, shards.batches(places), known), None)
    kept = [np.flatnonzero(np.isin(places, suspects[members])).tolist() for members, _ in kinds]
    further = np.count_nonzero(sample.feature_scale[first.feature_scale == 0])
    note = (
        f"Ranks and groups were learnt on {size:,} samples that cover the study (see "
        "`shards_from`). They favour small clusters."
    )
    if kinds:
        note += (
            f" A first fit did not explain {len(kinds)} kinds of sample, which they favour too, "
            f"and for which {further:,} more features were fitted."
        )
    own = ["values", "all_values", "samples", "sample_columns", "totals", "sample_scale"]
    own += ["feature_scale", "statistics", "fingerprint"]
    changes = {name: getattr(sample, name) for name in own}
    return replace(first, **changes, notes=[*first.notes, note], places=places, unexplained=kept)
