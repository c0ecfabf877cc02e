"""The stage that turns a survey into the result at one rank."""

from dataclasses import dataclass, replace

import numpy as np

from sparsenmf.fits.scores import empty_cluster_notes
from sparsenmf.fits.store import Store
from sparsenmf.groups.design import ladders_for
from sparsenmf.groups.grouping import Grouping, find_groups
from sparsenmf.groups.sample_map import map_table
from sparsenmf.model.saved_model import Model
from sparsenmf.model.solution import Solution, solve
from sparsenmf.prepare import kinds
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.rank.choice import Recommendation
from sparsenmf.rank.summary import RankSummary, has_doubtful_component
from sparsenmf.rank.survey import Surveyed, summary_at
from sparsenmf.report import survey_tables
from sparsenmf.report import tables as made
from sparsenmf.settings.stages import Answering, Fitting, Sheets, Survey
from sparsenmf.shards.scoring import scored_study
from sparsenmf.signatures import naming
from sparsenmf.statistics import survival
from sparsenmf.statistics.associations import DEPTH


@dataclass(frozen=True)
class Result:
    """`ranks` has the surveyed ranks, and the shown one if that is another.

    `found_groups` shows the recommended level, and `grouping` the one that `groups` asks for.
    `warnings` are about what is shown, and `problems` has those of the survey's runs as well.
    """

    data: Prepared
    fitting: Fitting
    answering: Answering
    watched: list[str]
    kind: kinds.Kind
    recommendation: Recommendation
    ranks: list[RankSummary]
    solution: Solution
    found_groups: Grouping
    grouping: Grouping
    tables: made.Tables
    warnings: list[str]
    problems: list[str]
    settings_digest: str = ""

    @property
    def k(self) -> int:
        return len(self.solution.H)

    @property
    def model(self) -> Model:
        """With the groups."""
        levels = (self.grouping.shown, *self.grouping.others)
        groups = np.array([level.surveyed for level in levels])
        return replace(self.solution.model, atlas=self.grouping.atlas, surveyed_groups=groups)

    @property
    def lead(self) -> str:
        """What the report starts with: "groups" or "components"."""
        return self.answering.subject or ("groups" if self.kind == "genes" else "components")

    @property
    def evidence(self) -> str:
        """For the rank where the components lead, and else for the groups; for texts, those too."""
        is_about_texts = self.kind == "topics" and self.answering.subject is None
        if self.lead == "components" and not is_about_texts:
            return self.recommendation.evidence
        if self.grouping.recommended.count == 1:
            return "none"
        return "clear" if self.grouping.recommended.evidence.is_clear else "weak"


def _tables(result: Result, baseline: RankSummary, sheets: Sheets) -> tuple[made.Tables, list[str]]:
    """And the warnings that follow from them."""
    data = result.data
    solution = result.solution
    answering = result.answering
    level = result.grouping.shown
    surveyed = data.surveyed(result.fitting)
    untested = (
        [answering.survival[role] for role in ("time", "event")] if answering.survival else []
    )
    # The total of a tumour, a spectrum or an image is its own, and not how deeply it was read.
    artefacts = [DEPTH, *sheets.watched] if result.kind in ("genes", "topics") else sheets.watched

    tables = made.component_tables(data, solution, sheets.watched, untested, artefacts)
    tables |= made.marker_tables(data, solution, level, answering.markers)
    labels = data.surveyed_labels(result.fitting)
    tables["rank_survey"] = made.survey_table(baseline, result.ranks, labels)
    about_groups, warnings = made.group_tables(
        data, solution, result.grouping, sheets, untested, tables["components"]
    )
    tables |= about_groups
    [shown] = (each for each in result.ranks if each.k == result.k)
    tables["consensus"] = survey_tables.consensus_table(data, shown, surveyed)
    tables["clusters_by_rank"] = survey_tables.clusters_by_rank(
        data, solution, result.ranks, surveyed
    )
    tables["shares_by_column"] = survey_tables.shares_by_column(data, solution)
    tables["samples"] = survey_tables.sheet_table(data)
    tables["map"] = map_table(data, result.grouping, result.fitting.seed)
    if result.kind == "topics":
        made.add_topics(tables, data, solution, result.ranks)
    if answering.survival:
        partitions = {"group": tables["groups"].group, "cluster": tables["clusters"].cluster}
        partitions |= {"label": data.labels} if data.labels else {}
        arrays = {by: np.asarray(names, str) for by, names in partitions.items()}
        tables |= survival.survival_tables(data.sample_columns, answering.survival, arrays)
    else:
        warnings += survival.unnamed_times(data.sample_columns)
    if answering.reference is not None:
        tables |= naming.match(data, solution.model, answering.reference, result.fitting.seed)
        parts = tables["reference_mixes"].groupby("component", sort=False).reference
        tables["components"]["name"] = list(parts.agg(" + ".join))
    return tables, warnings


def ranks_shown(
    store: Store, surveyed: Surveyed, fitting: Fitting, survey: Survey, answering: Answering
) -> tuple[int, dict[int, RankSummary]]:
    """The answer's rank, and the surveyed ones with it."""
    ranks = dict(surveyed.ranks)
    # With no structure there is still something to look at: the smallest rank.
    k = answering.k or max(surveyed.recommendation.k, min(ranks))
    if k not in ranks:
        ranks[k] = summary_at(k, store, fitting, survey)
    return k, ranks


def conclude(
    store: Store,
    surveyed: Surveyed,
    fitting: Fitting,
    survey: Survey,
    answering: Answering,
    sheets: Sheets,
    earlier: Result | None = None,
) -> Result:
    """`earlier` is a result that differs only in `k` or `groups`, whose work is used again."""
    data = store.data
    kind = kinds.kind_of(data, kinds.image_shape_of(data, answering.image_shape))
    k, ranks = ranks_shown(store, surveyed, fitting, survey, answering)
    summaries = [ranks[each] for each in sorted(ranks)]
    if earlier and earlier.k == k and not store.shards:
        solution = earlier.solution
    else:
        solution = solve(data, ranks[k], fitting, survey, answering, store.threads, store.shards)
    if store.shards:
        data, solution = scored_study(store.shards, data, solution)
    recommendation = surveyed.recommendation
    if k == recommendation.k:  # the last fit can lose what the survey's fits had
        is_doubtful = has_doubtful_component(solution.H, solution.stability)
        recommendation = recommendation.doubting(is_doubtful)
    has_structure = recommendation.grounds != "no structure"
    ladders = ladders_for(fitting, survey, answering)
    found = earlier.found_groups if earlier else find_groups(store, ladders, has_structure)
    result = Result(
        data=data,
        fitting=fitting,
        answering=answering,
        watched=sheets.watched,
        kind=kind,
        recommendation=recommendation,
        ranks=summaries,
        solution=solution,
        found_groups=found,
        grouping=found.showing(answering.groups, data.source),
        tables={},
        warnings=[],
        problems=[],
    )
    tables, warnings = _tables(result, surveyed.baseline, sheets)
    warnings = data.warnings + solution.problems + warnings
    problems = [problem for each in (surveyed.baseline, *summaries) for problem in each.problems]
    empty = empty_cluster_notes(solution.H, solution.clusters)
    # At a rank that the survey chose, a component that is no sample's largest is no fault.
    if answering.k or len(ranks) == 1 or not solution.H.any(axis=1).all():
        warnings += empty
    else:
        problems += empty
    return replace(result, tables=tables, warnings=warnings, problems=problems + warnings)
