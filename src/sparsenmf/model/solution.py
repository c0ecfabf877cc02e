"""The factors at one rank, for every sample and feature, in the data's units."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.data import margins
from sparsenmf.data.feature_names import naming_columns
from sparsenmf.data.fingerprints import ending
from sparsenmf.errors import InputError
from sparsenmf.fits import components
from sparsenmf.fits.fitting import fit_once
from sparsenmf.fits.rough import ends_at_the_sketch
from sparsenmf.fits.scores import cluster_sizes, cluster_weights
from sparsenmf.fits.store import Store
from sparsenmf.model.confidence import confidence
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare.preparation import fitted_part
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.rank.design import survey_tolerance
from sparsenmf.rank.summary import RankSummary
from sparsenmf.settings.stages import REFINEMENTS, Answering, Fitting, Survey
from sparsenmf.shards.refining import Refining
from sparsenmf.shards.tasks import Shards
from sparsenmf.solvers.factors import (
    row_lengths,
    scale_to_unit_length,
    scale_to_unit_sum,
    unit_rows,
)
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import method_named, solver_class
from sparsenmf.solvers.scoring import Scorer


@dataclass(frozen=True)
class Solution:
    """The factors at one rank, with each sample's cluster and how stable all of it is.

    `origin` says which W the model holds.
    `resampled_bases` has each resample's Wᵀ, matched to the model's.
    """

    model: Model
    H: ndarray
    clusters: ndarray
    confidence: ndarray
    stability: ndarray
    resampled_bases: ndarray
    resample_scorer: Scorer
    explained: float
    origin: str
    problems: list[str]

    @cached_property
    def shares(self) -> ndarray:
        """Each sample's make-up, as shares of the components that sum to 1."""
        return self.H * margins.reciprocal(self.H.sum(axis=0))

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
        """Go on from this basis with other settings. `what` describes the new fit."""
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
    data: Prepared,
    A: Matrix,
    summary: RankSummary,
    fitting: Fitting,
    survey: Survey,
    answering: Answering,
) -> _Basis:
    if summary.pooled is None:
        raise InputError(
            f"{data.source}: no fit ended well. {summary.problems[-1]} Change `ranks` or `k`."
        )
    Wt = solver_class(fitting.method).constrain(summary.pooled.Wt, fitting.options)
    basis = _Basis(Wt, fitting, "the consensus of the restarts", [])
    tolerance = survey_tolerance(fitting, survey)
    is_rough = tolerance > fitting.tol or ends_at_the_sketch(replace(fitting, tol=tolerance))
    if (is_rough and fitting.stop == "tolerance") or A.shape[1] > fitting.survey_samples:
        samples = "all the samples" if data.places is None else "the surveyed samples"
        basis = basis.continued(A, fitting, f"a fit to {samples}")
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
    whole = solver.extend(Matrix.of(data.all_values), H, basis.fitting.options)
    whole[:, fitted] = basis.Wt / data.feature_scale[fitted]
    return whole


def _matched(model: Model, bases: ndarray) -> ndarray:
    """Return each resample's components, in the order of the model's and at their lengths."""
    reference = model.fitted_basis
    matched = [unit_rows(basis[components.matching(reference, basis)]) for basis in bases]
    return np.array(matched) * row_lengths(reference)[:, None]


@dataclass(frozen=True)
class Start:
    """The fit to the samples in memory, which is final unless shards refine it.

    `refining` is the first task for the shards, and holds W for every feature.
    """

    data: Prepared
    A: Matrix
    basis: _Basis
    H: ndarray
    refining: Refining
    resampled_bases: ndarray

    @classmethod
    def of(
        cls,
        store: Store,
        summary: RankSummary,
        fitting: Fitting,
        survey: Survey,
        answering: Answering,
    ) -> Self:
        """Continue the survey's fit at the rank that `summary` describes."""
        data = store.data
        A = Matrix.of(data.values, store.threads)
        basis = _final_basis(data, A, summary, fitting, survey, answering)
        scorer = basis.scorer(A)
        H = scorer.scores(A, basis.Wt)
        whole = np.ascontiguousarray(_for_all_features(data, basis, H))
        refining = Refining(whole, scorer.method, scorer.state, H.sum(axis=1))
        assert summary.pooled
        return cls(data, A, basis, H, refining, summary.pooled.perturbed_bases)

    @property
    def can_be_refined(self) -> bool:
        """Whether shards may refine W, which would undo a penalty or a constraint on it."""
        return not solver_class(self.refining.method).shapes_basis


def solve(start: Start, shards: Shards | None, fitting: Fitting, answering: Answering) -> Solution:
    """Finish the fit, and give it as a model. With `shards`, only W comes from all the samples."""
    data = start.data
    A = start.A
    basis = start.basis
    H = start.H
    found = start.refining
    scorer = found.scorer
    if shards and start.can_be_refined:
        found = found.after(REFINEMENTS, shards)
        Wt = np.ascontiguousarray(fitted_part(found.Wt.T, data.feature_scale).T)
        passes = f"{REFINEMENTS} passes over all the samples"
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
        method=scorer.method,
        scoring=scorer.reordered(order).state,
        cluster_weights=cluster_weights(scaled, H, fitting.cluster_scaling),
        steps=data.steps,
        statistics=data.statistics,
        reading=data.reading,
        ending=ending(Path(data.source)),
        adjust=data.adjust,
        batch_names=data.batch_names,
        batch_factors=data.batch_factors,
        batch_reference=data.batch_reference,
        feature_columns=naming_columns(data),
    ).without_private_parts()
    clusters = model.clusters(H)
    bases = start.resampled_bases
    # The resamples' components are the survey's method's, and suit no other loss.
    scorer = model.scorer
    if answering.final_method or model.method == "budget_kl":
        scorer = Scorer.calibrated(A, model.fitted_basis, fitting.method, fitting.options)
    matched = _matched(model, bases)
    return Solution(
        model=model,
        H=H / data.sample_scale,
        clusters=clusters,
        confidence=confidence(A, clusters, model.cluster_weights, matched, scorer),
        resampled_bases=matched,
        resample_scorer=scorer,
        stability=components.stability(model.fitted_basis, bases),
        explained=explained,
        origin=basis.origin,
        problems=basis.problems,
    )
