"""The survey that a user may ask for: each rank's consensus and held-out error."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.settings import design
from sparsenmf.analysis.settings.stages import Survey
from sparsenmf.analysis.survey.store import Store
from sparsenmf.experiments import components
from sparsenmf.experiments.connectivity import DRAWN_SAMPLES, Connectivity, connectivity
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.runs import Runs


@dataclass(frozen=True)
class Pooled:
    """The consensus of a rank's restarts, and what resampling made of their clusters."""

    Wt: ndarray
    clusters: ndarray
    drawn: Connectivity


@dataclass(frozen=True)
class RankSummary:
    """What the survey found at one rank. `pooled` is None where no restart ended well."""

    problems: list[str]
    measures: dict[str, float]
    pooled: Pooled | None = None


def _relative_error(resamples: Runs, of_rank_one: Runs) -> float:
    """Return the held-out loss as a share of rank 1's, averaged over the folds of both."""
    baseline = {run.number: run.held_out for run in of_rank_one.done if run.held_out > 0}
    paired = [run for run in resamples.done if run.number in baseline]
    shares = [run.held_out / baseline[run.number] for run in paired]
    return float(np.mean(shares)) if shares else np.nan


def summary_at(k: int, store: Store, fitting: Fitting, survey: Survey) -> RankSummary:
    """Measure the consensus and the held-out error of one surveyed rank."""
    resamples, restarts = map(store.runs, design.experiments_at(k, fitting, survey))
    of_rank_one = store.runs(design.resamples_at(1, fitting, survey))
    problems = [f"k = {k}, resamples: {each}" for each in resamples.problems()]
    problems += [f"k = {k}, restarts: {each}" for each in restarts.problems()]
    measures = {
        "held_out_error": _relative_error(resamples, of_rank_one),
        "restarts": len(restarts.done),
        "resamples": len(resamples.done),
    }
    if not restarts.done:
        return RankSummary(problems, measures)
    Wt, clusters = components.pool(restarts)
    has_several = len(restarts.done) > 1  # one can only agree with itself
    is_recounted = fitting.resampling == "counts" and has_several
    perturbed = restarts if is_recounted or not resamples.done else resamples
    resampled = connectivity(perturbed.clusters, fitting.seed, DRAWN_SAMPLES)
    measures["resampled_cophenetic"] = resampled.cophenetic
    measures["resampled_dispersion"] = resampled.dispersion
    if has_several:
        plain = connectivity(restarts.clusters, fitting.seed, DRAWN_SAMPLES)
        measures["cophenetic"] = plain.cophenetic
        measures["dispersion"] = plain.dispersion
        measures["silhouette"] = plain.silhouette(clusters)
    return RankSummary(problems, measures, Pooled(Wt, clusters, resampled))


def survey_ranks(store: Store, fitting: Fitting, survey: Survey, further: list[int]) -> list[int]:
    """Fit the surveyed ranks and the `further` ones, if a survey is asked for, and list them."""
    if not survey.is_asked_for:
        return []
    shape = store.data.values.shape[0], min(len(store.data.samples), fitting.survey_samples)
    ranks = sorted({*design.surveyed_ranks(survey, shape), *further})
    rank_one = design.resamples_at(1, fitting, survey)
    for k in ranks:
        store.make_all([*design.experiments_at(k, fitting, survey), rank_one])
    return ranks
