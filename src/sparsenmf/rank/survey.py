"""The survey of the ranks: those that were given, or a search in two rounds."""

from dataclasses import dataclass, replace
from functools import partial

from sparsenmf.fits.records import Runs
from sparsenmf.fits.store import Store
from sparsenmf.rank import design
from sparsenmf.rank.choice import Recommendation, recommend, supported_ranks
from sparsenmf.rank.summary import RankSummary, summarise
from sparsenmf.settings.stages import Fitting, Survey


@dataclass(frozen=True)
class Surveyed:
    """The summaries of the surveyed ranks and of rank 1, and the recommendation from them."""

    baseline: RankSummary
    ranks: dict[int, RankSummary]
    recommendation: Recommendation


def summary_at(
    k: int, store: Store, fitting: Fitting, survey: Survey, is_whole: bool = True
) -> RankSummary:
    """Summarise all the runs at one rank, or only the first ones."""
    experiments = design.experiments_at(k, fitting, survey, is_whole)
    store.make_all(experiments)
    resamples, restarts = map(store.runs, experiments)
    is_whole = experiments == design.experiments_at(k, fitting, survey, True)
    return summarise(k, restarts, resamples, store.data, fitting, is_whole)


class Search:
    """A survey in progress, which asks for further runs only where they can change the choice.

    What it asks for follows from the runs' results alone, whatever else the store holds.
    """

    def __init__(self, store: Store, fitting: Fitting, survey: Survey) -> None:
        self._survey = survey
        self._shape = store.data.surveyed_shape(fitting)
        self._summary_at = partial(summary_at, store=store, fitting=fitting, survey=survey)
        rank_one = store.runs(design.resamples_at(1, fitting, survey))
        self._baseline = summarise(1, Runs([], []), rank_one, store.data, fitting)
        self._ranks: dict[int, RankSummary] = {}

    def _recommend(self, is_hopeful: bool) -> Recommendation:
        summaries = list(self._ranks.values())
        samples = self._shape[1]
        return recommend(self._baseline, summaries, samples, self._survey.min_gain, is_hopeful)

    def _has_passed_the_best(self) -> bool:
        """Return whether a search's last two ranks gained nothing, beyond those always tried."""
        if self._survey.ranks is not None or max(self._ranks, default=0) < design.ALWAYS_UP_TO:
            return False
        summaries = list(self._ranks.values())
        supported = supported_ranks(self._baseline, summaries, self._survey.min_gain, True)
        return not supported or supported[-1].k < sorted(self._ranks)[-2]

    def first_round(self) -> list[int]:
        """Make the first runs at the first round's ranks, and return the second round's ranks."""
        for k in design.first_ranks(self._survey, self._shape):
            if not self._has_passed_the_best():
                self._ranks[k] = self._summary_at(k, is_whole=False)
        if self._survey.ranks is not None:
            return []
        hoped = self._recommend(is_hopeful=True)
        return design.second_ranks(hoped.k, hoped.best_k, self._shape)

    def _open_rank(self) -> int | None:
        """Return a rank whose further runs could change the choice, or that the answer shows."""
        hoped, proved = (self._recommend(is_hopeful).k for is_hopeful in (True, False))
        # A rank is judged on the folds that it shares with the one before it.
        before = max((k for k in self._ranks if k < hoped), default=hoped)
        wanted = [hoped, max(proved, min(self._ranks)), before if hoped != proved else hoped]
        return next((k for k in wanted if k in self._ranks and not self._ranks[k].is_whole), None)

    def _settled_with(self, ranks: list[int]) -> Recommendation:
        """Survey these ranks too, and complete those that may be chosen."""
        new = [k for k in ranks if k not in self._ranks]
        self._ranks |= {k: self._summary_at(k, is_whole=False) for k in new}
        while k := self._open_rank():
            self._ranks[k] = self._summary_at(k)
        return self._recommend(is_hopeful=False)

    def finish(self, second_ranks: list[int]) -> Surveyed:
        """Survey the second round's ranks, and recommend a rank."""
        hoped = self._recommend(is_hopeful=True)
        found = self._settled_with(second_ranks)
        if self._survey.ranks is None and found.k != hoped.k and found.k in design.COARSE_RANKS:
            # The second round looked around another rank.
            found = self._settled_with(design.second_ranks(found.k, found.best_k, self._shape))
        if self._survey.restarts == 1 and found.evidence == "clear":  # nothing checks that one fit
            found = replace(found, evidence="weak")
        return Surveyed(self._baseline, self._ranks, found)


def survey_ranks(store: Store, fitting: Fitting, survey: Survey) -> Surveyed:
    """Fit and summarise the ranks, and recommend one."""
    search = Search(store, fitting, survey)
    return search.finish(search.first_round())
