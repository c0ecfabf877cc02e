"""The survey of the ranks: those that were given, or a search in two rounds."""

from dataclasses import dataclass, replace

from sparsenmf.fits.records import Runs
from sparsenmf.fits.store import Store
from sparsenmf.rank import design
from sparsenmf.rank.choice import Recommendation, recommend
from sparsenmf.rank.summary import RankSummary, summarise
from sparsenmf.settings.stages import Fitting, Survey


@dataclass(frozen=True)
class Surveyed:
    """The summaries of the surveyed ranks and of rank 1, and the recommendation from them."""

    baseline: RankSummary
    ranks: dict[int, RankSummary]
    recommendation: Recommendation


def summary_at(k: int, store: Store, fitting: Fitting, survey: Survey) -> RankSummary:
    """Summarise the runs at one rank."""
    restarts = store.runs(design.restarts_at(k, fitting, survey))
    resamples = store.runs(design.resamples_at(k, fitting, survey))
    return summarise(k, restarts, resamples, store.data, fitting)


def _surveyed(
    ranks: list[int], known: dict[int, RankSummary], store: Store, fitting: Fitting, survey: Survey
) -> Surveyed:
    store.make_all(design.experiments_at(ranks, fitting, survey))
    rank_one = store.runs(design.resamples_at(1, fitting, survey))
    baseline = summarise(1, Runs([], []), rank_one, store.data, fitting)
    summaries = known | {k: summary_at(k, store, fitting, survey) for k in ranks}
    samples = store.data.surveyed_shape(fitting)[1]
    recommendation = recommend(baseline, list(summaries.values()), samples, survey.min_gain)
    if survey.restarts == 1 and recommendation.evidence == "clear":  # nothing checks that one fit
        recommendation = replace(recommendation, evidence="weak")
    return Surveyed(baseline, summaries, recommendation)


def first_round(store: Store, fitting: Fitting, survey: Survey) -> tuple[Surveyed, list[int]]:
    """Survey the first round's ranks, and return what it found and the second round's ranks."""
    shape = store.data.surveyed_shape(fitting)
    first = _surveyed(design.first_ranks(survey, shape), {}, store, fitting, survey)
    if survey.ranks is not None:
        return first, []
    return first, design.second_ranks(first.recommendation.k, first.recommendation.best_k, shape)


def survey_ranks(store: Store, fitting: Fitting, survey: Survey) -> Surveyed:
    """Fit and summarise the ranks, and recommend one."""
    first, further = first_round(store, fitting, survey)
    return _surveyed(further, first.ranks, store, fitting, survey) if further else first
