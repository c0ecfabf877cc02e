"""The factors at one rank, for every sample and feature, and how sure each sample's cluster is."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.components.choice import reaching
from sparsenmf.analysis.components.overfit import Overfit
from sparsenmf.analysis.components.rough import in_own_order
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read.feature_names import naming_columns
from sparsenmf.analysis.read.sources import ending
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import REFINEMENTS, Answering
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.preparation import fitted_part
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.data.storage import Stored
from sparsenmf.experiments.connectivity import DRAWN_SAMPLES, Connectivity, connectivity
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.experiments.scores import cluster_sizes, cluster_weights, largest_component
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.base import State
from sparsenmf.solvers.factors import (
    row_lengths,
    scale_to_unit_length,
    scale_to_unit_sum,
    unit_rows,
)
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import in_order
from sparsenmf.solvers.registry import method_named, solver_class
from sparsenmf.solvers.scoring import Scorer

_FLOOR = 0.01  # of the mean weight
_ROUGH = 1e-5  # the tolerance of the fits that vote


@dataclass(frozen=True)
class Refining(Stored):
    """One pass that improves W. `Wt` has every feature, but only the last pass moves unfitted ones.

    `totals` are H's rows' in the pass before.
    """

    FORMAT = "refining"

    Wt: ndarray
    method: str
    scoring: State
    totals: ndarray
    number: int = 1

    @property
    def name(self) -> str:
        """What this pass's results are called."""
        return f"refining{self.number}"

    @property
    def scorer(self) -> Scorer:
        """The way in which the samples get their H."""
        return Scorer(self.method, self.scoring)

    def _moving(self, shards: Shards) -> ndarray:
        return np.flatnonzero((shards.sample.feature_scale > 0) | (self.number == REFINEMENTS))

    def of_shard(self, shards: Shards, number: int) -> dict[str, ndarray]:
        """Return what one shard adds to the next W."""
        scale = shards.sample.feature_scale
        Wt = np.ascontiguousarray(fitted_part(self.Wt.T, scale).T)
        # Copies of a text are told by all their words.
        only_fitted = self.number < REFINEMENTS and not shards.sample.names.are_words
        values = shards.sample.as_fitted(shards.prepared(number, only_fitted)[0])
        fitted = fitted_part(values, scale[scale > 0] if only_fitted else scale)
        H = self.scorer.scores(Matrix.from_values(fitted), Wt, rough=True)
        moving = self._moving(shards)
        A = Matrix.from_values(values if len(moving) == values.shape[0] else values[moving])
        sums = self.scorer.loss.sums_for_basis(A, np.ascontiguousarray(self.Wt[:, moving]), H)
        return {"sums": sums, "gram": H @ H.T, "totals": H.sum(axis=1)}

    def next(self, shards: Shards) -> "Refining":
        """Add up the shards' results into the next W."""
        found: dict[str, ndarray] = {}
        for result in shards.results(self):
            found = {name: found.get(name, 0) + part for name, part in result.items()}
        Wt = self.Wt.copy()
        is_used = found["totals"] > 0
        Wt[np.ix_(is_used, self._moving(shards))] = self.scorer.loss.basis_from(**found)[is_used]
        return replace(self, Wt=Wt, totals=found["totals"], number=self.number + 1)

    def after(self, passes: int, shards: Shards) -> "Refining":
        """Return the refinement after so many further passes."""
        return self.next(shards).after(passes - 1, shards) if passes else self


def refitted_bases(
    values: Values, Wt: ndarray, fitting: Fitting, is_unseen: ndarray, threads: int
) -> ndarray:
    """Fit each part of the samples from Wᵀ on, and return their Wᵀ at the same lengths."""
    rough = Matrix.from_values(values).at_unit_norm().values

    def refitted(unseen: ndarray) -> ndarray:
        part = Matrix.from_values(rough[:, ~unseen])
        H = solver_class(fitting.method).loss.refit(part, Wt, rough=True)
        if len(Wt) > min(part.shape) or not H.any():
            return Wt
        return fit_once(part, fitting, len(Wt), init=(Wt.T, H))[0].W.T

    bases = in_order(refitted, is_unseen.reshape(-1, values.shape[1]), threads)
    return unit_rows(np.array(bases, float)) * row_lengths(Wt)[:, None]


def votes(A: Matrix, weights: ndarray, bases: ndarray, scorer: Scorer) -> ndarray:
    """Return the samples' clusters under each of the resamples' `bases`, as resamples × samples.

    `weights` scale the rows of H before the largest is taken.
    """
    scores = (scorer.scores(A, basis, rough=True) for basis in bases)
    return np.array([largest_component(H, weights) for H in scores])


def confidence(clusters: ndarray, votes: ndarray) -> ndarray:
    """Return the share of the votes that are for each sample's cluster, or NaN if it has none."""
    return np.where(clusters >= 0, (votes == clusters).mean(axis=0), np.nan)


@dataclass(frozen=True)
class Solution:
    """The factors at one rank, with each sample's cluster and how stable all of it is.

    `origin` says which W the model holds.
    `resampled_bases` has each resample's Wᵀ, matched to the model's, and `consensus` is that of
    their clusters.
    """

    model: Model
    H: ndarray
    clusters: ndarray
    confidence: ndarray
    stability: ndarray
    resampled_bases: ndarray
    resample_scorer: Scorer
    consensus: Connectivity
    explained: float
    origin: str
    problems: list[str]

    @cached_property
    def shares(self) -> ndarray:
        """Each sample's make-up, as shares of the components that sum to 1."""
        return self.H * matrices.reciprocal(self.H.sum(axis=0))

    @property
    def sizes(self) -> ndarray:
        """The number of samples in each cluster."""
        return cluster_sizes(self.clusters, len(self.H))


@dataclass(frozen=True)
class _Basis:
    """Wᵀ of the fitted features, and the settings that made it."""

    Wt: ndarray
    fitting: Fitting
    origin: str
    problems: list[str]

    def scorer(self, A: Matrix) -> Scorer:
        """Return the scorer that keeps the method's promises on A."""
        return Scorer.calibrated(A, self.Wt, self.fitting.method, self.fitting.options)

    def continued(self, A: Matrix, fitting: Fitting, what: str) -> "_Basis":
        """Go on from this basis with these settings. `what` describes the new fit."""
        H = np.array(self.scorer(A).scores(A, self.Wt, rough=True), float)
        W = self.Wt.T * scale_to_unit_length(H)  # SNMF/PGD takes H's rows to have unit length
        fit, run = fit_once(A, fitting, len(H), init=(W, H))
        problems = (
            []
            if run.converged
            else ["The final fit stopped at `max_iter` before it converged. Raise `max_iter`."]
        )
        origin = f"{what}. That started from {self.origin}"
        return _Basis(fit.W.T, fitting, origin, self.problems + problems)


def _final_basis(
    data: Prepared, A: Matrix, overfit: Overfit, k: int, fitting: Fitting, answering: Answering
) -> _Basis:
    # Multiplicative updates cannot raise a zero, and no method can use a component of zeros.
    Wt = unit_rows(overfit.merged(k)[0])
    Wt = unit_rows(Wt + _FLOOR * Wt.mean())
    merged = _Basis(Wt, Fitting(overfit.method), f"the merged {SLOT.components}", [])
    samples = (
        f"all the {SLOT.samples}"
        if data.selection.places is None
        else f"the surveyed {SLOT.samples}"
    )
    basis = merged.continued(A, fitting, f"a fit to {samples}")
    if method := answering.final_method:
        basis = basis.continued(
            A, replace(fitting, method=method, options={}), f"a fit by `{method}`"
        )
    if nonzero := answering.nonzero:
        method = "budget_kl" if method_named(basis.fitting.method).loss == "kl" else "budget"
        budget = replace(fitting, method=method, options={"nonzero": nonzero}, stop="tolerance")
        basis = basis.continued(A, budget, f"a fit with at most {nonzero:.0%} of H non-zero")
    return basis


def _for_all_features(data: Prepared, basis: _Basis, H: ndarray) -> ndarray:
    """Undo the features' scaling, and regress those that were not fitted on H."""
    fitted = data.feature_scale > 0
    if fitted.all():
        return basis.Wt / data.feature_scale
    solver = solver_class(basis.fitting.method)
    whole = solver.extend(Matrix.from_values(data.all_values), H, basis.fitting.options)
    whole[:, fitted] = basis.Wt / data.feature_scale[fitted]
    return whole


@dataclass(frozen=True)
class FitInMemory:
    """The fit to the samples in memory, which is final unless shards refine it.

    `refining` is the first task for the shards, and holds W for every feature.
    """

    data: Prepared
    A: Matrix
    basis: _Basis
    H: ndarray
    refining: Refining
    overfit: Overfit

    @classmethod
    def from_overfit(
        cls,
        data: Prepared,
        overfit: Overfit,
        k: int,
        fitting: Fitting,
        answering: Answering,
        threads: int = 1,
    ) -> Self:
        """Merge the rough fit down to k components, and continue from there."""
        overfit = reaching(k, overfit, data, fitting, threads)
        A = Matrix.from_values(data.values, threads)
        values = data.as_fitted(data.values)
        is_whole = values is data.values or values.shape[1] < k
        fitted = A if is_whole else Matrix.from_values(values, threads)
        basis = _final_basis(data, fitted, overfit, k, fitting, answering)
        scorer = basis.scorer(A)
        H = scorer.scores(A, basis.Wt)
        whole = np.ascontiguousarray(_for_all_features(data, basis, H))
        refining = Refining(whole, scorer.method, scorer.state, H.sum(axis=1))
        return cls(data, A, basis, H, refining, overfit)

    @property
    def can_be_refined(self) -> bool:
        """Whether shards may refine W, which would undo a penalty or a constraint on it."""
        return not solver_class(self.refining.method).shapes_basis


def solve(
    in_memory: FitInMemory, shards: Shards | None, fitting: Fitting, answering: Answering
) -> Solution:
    """Finish the fit, and give it as a model. With `shards`, only W comes from all the samples."""
    data = in_memory.data
    A = in_memory.A
    basis = in_memory.basis
    H = in_memory.H
    found = in_memory.refining
    scorer = found.scorer
    if shards and in_memory.can_be_refined:
        found = found.after(REFINEMENTS, shards)
        Wt = np.ascontiguousarray(fitted_part(found.Wt.T, data.feature_scale).T)
        passes = f"{REFINEMENTS} passes over all the {SLOT.samples}"
        basis = replace(basis, Wt=Wt, origin=f"{passes}. They started from {basis.origin}")
        scorer = basis.scorer(A)
        H = scorer.scores(A, Wt)
    explained = 1 - A.squared_error(np.ascontiguousarray(basis.Wt, A.dtype), H) / A.squared_norm

    whole = found.Wt
    sums = scale_to_unit_sum(whole)
    H = H * sums[:, None]
    order = np.argsort(-found.totals * sums, kind="stable")
    whole = whole[order]
    H = H[order]
    # Unit sums are those of W.tsv; unit lengths are those of the features as they were fitted.
    scaled = whole
    if fitting.cluster_scaling != "sum":
        scaled = fitted_part(whole.T, data.feature_scale).T
    model = Model(
        features=data.features,
        W=whole.T,
        feature_scale=data.feature_scale,
        scorer=scorer.reordered(order),
        cluster_weights=cluster_weights(scaled, H, fitting.cluster_scaling),
        preparation=data.preparation,
        reading=data.origin.reading,
        ending=ending(Path(data.names.source)),
        adjustment=data.adjustment,
        feature_columns=naming_columns(data.names),
    ).without_private_parts()
    clusters = model.clusters(H)
    fitted = model.fitted_basis
    overfit = in_memory.overfit
    distinct = in_own_order(data.distinct_values(fitting))
    rough = Fitting(overfit.method, tol=_ROUGH)
    bases = refitted_bases(distinct, fitted, rough, overfit.is_unseen, A.threads)
    # The parts' components suit no other loss than that of `method`.
    scorer = model.scorer
    if answering.final_method or scorer.method == "budget_kl":
        scorer = Scorer.calibrated(A, fitted, fitting.method, fitting.options)
    cast = votes(A, model.cluster_weights, bases, scorer)
    of_surveyed = cast[:, data.surveyed(fitting)] if data.selection.places is None else cast
    return Solution(
        model=model,
        H=H / data.sample_scale,
        clusters=clusters,
        confidence=confidence(clusters, cast),
        resampled_bases=bases,
        resample_scorer=scorer,
        consensus=connectivity(of_surveyed, fitting.seed, DRAWN_SAMPLES),
        stability=overfit.agreement_of(distinct, fitted),
        explained=explained,
        origin=basis.origin,
        problems=basis.problems,
    )
