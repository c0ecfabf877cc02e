"""The samples to survey where there are too many: a random choice, enriched for rare types.

A rare type is a set of samples that all exceed their common cluster's mean in the same features.
This only gets such samples and features into the survey. It gives none of them a group.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.groups.graph import FEWEST_OF_A_RARE_TYPE, LARGEST_RARE_SHARE
from sparsenmf.analysis.settings.thresholds import largest_rank
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.preparation import fitted_part
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.data.labelled import entries
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.experiments.scores import cluster_sizes, largest_component
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.losses import FROBENIUS
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import generator, sample_of

_COMPONENTS = 20
_FULLY_WEIGHED = 100  # features: those that vary less count for less
_DEPTH_BANDS = 10
_RESIDUAL_FEATURES = 1500
_MOST_A_FEATURE = 4  # standard deviations, so that a type needs several features
_STANDS_OUT = 5  # standard deviations
_MARKERS = 50


def _basis(values: Values, seed: int, threads: int) -> ndarray:
    A = Matrix.from_values(values.astype(float, copy=False), threads)
    k = min(_COMPONENTS, largest_rank(A.shape))
    return fit_once(A, Fitting("hals", tol=1e-5, seed=seed), k, init="nndsvd")[0].W.T


def _clusters(fitted: Values, Wt: ndarray) -> ndarray:
    H = FROBENIUS.refit(Matrix.from_values(fitted.astype(float, copy=False)), Wt)
    return largest_component(H, Wt.sum(axis=1))


def _linear(values: Values, is_logged: bool) -> Values:
    """Undo logarithms, which would shrink the few high counts by which a rare type stands out."""
    values = values.astype(float, copy=False)
    return matrices.with_entries(values, 2 ** entries(values) - 1) if is_logged else values


@dataclass(frozen=True)
class CommonClusters:
    """The common clusters of a random sample: their components, and each feature's `means`."""

    name = "common clusters"

    Wt: ndarray
    feature_scale: ndarray
    is_logged: bool
    means: ndarray
    deviations: ndarray

    @classmethod
    def fitted_to(cls, data: Prepared, places: ndarray, seed: int, threads: int) -> Self:
        """Fit the samples at `places`."""
        fitted = data.values[:, places]
        Wt = _basis(fitted, seed, threads)
        sizes = cluster_sizes(_clusters(fitted, Wt), len(Wt))
        Wt = Wt[sizes >= LARGEST_RARE_SHARE * len(places)]  # what is rare must stay unexplained
        members = _clusters(fitted, Wt)[:, None] == np.arange(len(Wt))
        is_logged = bool(data.preparation.steps.log) and not data.preparation.steps.baseline
        values = _linear(data.unscaled[:, places], is_logged)
        means = (values @ (members * matrices.reciprocal(members.sum(axis=0)))).T
        _, variances = matrices.means_and_variances(values)
        floor = np.sort(variances)[-min(_FULLY_WEIGHED, (len(variances) + 1) // 2)]
        return cls(Wt, data.feature_scale, is_logged, means, np.sqrt(variances + floor))

    def _clusters(self, values: Values) -> ndarray:
        return _clusters(fitted_part(values, self.feature_scale), self.Wt)

    def misfits(self, values: Values, totals: ndarray) -> dict[str, ndarray]:
        """Return each sample's cluster, total, and excess over its cluster's usual values."""
        clusters = self._clusters(values)
        misfit = np.zeros(len(totals))
        for cluster, mean in enumerate(self.means):
            members = np.flatnonzero(clusters == cluster)
            linear = _linear(values[:, members], self.is_logged)
            excess = matrices.above(linear, mean + self.deviations)
            misfit[members] = matrices.reciprocal(self.deviations) @ excess
        return {"misfit": misfit, "clusters": clusters, "totals": totals}

    def of_shard(self, shards: Shards, number: int) -> dict[str, ndarray]:
        """Return the misfits of one shard's samples."""
        done = shards.transformed(shards.study.shard(number), shards.study.spans[number])
        return self.misfits(done.matrix.values, done.totals)

    def types_among(
        self, values: Values, seed: int, threads: int
    ) -> Iterator[tuple[ndarray, ndarray]]:
        """Yield the members and the raised features of each set of samples with like residuals.

        One sample's residual hardly shows above the noise, but a direction that many share does.
        """
        clusters = self._clusters(values)
        values = _linear(values, self.is_logged)
        _, variances = matrices.means_and_variances(values)
        rows = np.argsort(-variances, kind="stable")[:_RESIDUAL_FEATURES]
        residuals = matrices.dense(values[rows]) - self.means[:, rows][clusters].T
        if not (residuals > 0).any():
            return
        residuals *= matrices.reciprocal(np.sqrt((residuals**2).mean(axis=1)))[:, None]
        residuals.clip(-_MOST_A_FEATURE, _MOST_A_FEATURE, out=residuals)
        Wt = _basis(residuals.clip(0), seed, threads)
        for direction in unit_rows((Wt - Wt.mean(axis=1, keepdims=True)).clip(0)):
            along = direction @ residuals
            members = np.flatnonzero(along > np.median(along) + _STANDS_OUT)
            if len(members) >= FEWEST_OF_A_RARE_TYPE:
                yield members, rows[np.argsort(-direction, kind="stable")[:_MARKERS]]


def worst_fitted(found: dict[str, ndarray], count: int) -> ndarray:
    """Return the sorted places of the samples with the highest misfits in their clusters.

    Shallow samples are the noisiest, so each competes only with those of its own depth.
    """
    table = pd.DataFrame(found)
    bands = table.totals.rank(method="first") * _DEPTH_BANDS // (len(table) + 1)
    standing = table.misfit.groupby([table.clusters, bands]).rank(pct=True)
    return np.sort(np.argsort(-standing.to_numpy(), kind="stable")[:count])


def enriched_sample(samples: int, size: int, types: list[ndarray], seed: int) -> ndarray:
    """Return `size` sorted places: some of each type's members, and the rest at random."""
    priority = generator(seed, samples, size).random(samples)
    for members in types:
        most = int(size * LARGEST_RARE_SHARE / 2)  # which leaves room for those drawn at random
        priority[members[sample_of(len(members), most, seed)]] += 1
    return np.sort(np.argsort(-priority, kind="stable")[:size])
