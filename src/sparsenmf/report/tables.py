"""An answer as labelled tables."""

import numpy as np
import pandas as pd

from sparsenmf.fits import scores
from sparsenmf.fits.factor_tables import cluster_names, factor_tables
from sparsenmf.groups.grouping import Grouping, Level
from sparsenmf.groups.names import group_names
from sparsenmf.model.solution import Solution
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.rank.summary import RankSummary
from sparsenmf.report import group_tables as groups
from sparsenmf.settings.stages import Sheets
from sparsenmf.statistics import associations, markers, topics

Tables = dict[str, pd.DataFrame]


def survey_table(
    baseline: RankSummary, summaries: list[RankSummary], labels: list[str] | None
) -> pd.DataFrame:
    rows = []
    for each in summaries:
        row = {"k": each.k, "held_out_error": each.relative_to(baseline), **each.measures}
        if labels and each.pooled:
            row["purity"] = scores.purity(each.pooled.clusters, labels)
        rows.append(row)
    table = pd.DataFrame(rows)
    if "stable_share" in table:  # after the released columns, which keep their places
        table["stable_share"] = table.pop("stable_share")
    return table


def _cluster_table(data: Prepared, solution: Solution) -> pd.DataFrame:
    table = pd.DataFrame({"sample": data.samples})
    table["cluster"] = cluster_names(solution.clusters, len(solution.H))
    table["confidence"] = solution.confidence
    if data.labels:
        table["label"] = data.labels
    return table


def _component_table(solution: Solution, flags: list[str]) -> pd.DataFrame:
    table = pd.DataFrame({"component": solution.model.names})
    table["samples"] = solution.sizes
    table["share"] = np.sum(solution.H, axis=1) / solution.H.sum()
    table["stability"] = solution.stability
    table["flags"] = flags
    return table


def _confusion(labels: list[str], names: pd.Series) -> pd.DataFrame:
    known = pd.Series(labels, name="label")
    return pd.crosstab(known[known != ""], names[known != ""].replace("", "none"))


def component_tables(
    data: Prepared, solution: Solution, batch: list[str], untested: list[str], artefacts: list[str]
) -> Tables:
    """A component that follows one of the columns `artefacts` is flagged."""
    links = associations.of_components(data, solution, batch, untested)
    tables = factor_tables(solution.model.W, solution.H, data.features, data.samples)
    tables["clusters"] = _cluster_table(data, solution)
    tables["associations"] = links
    flags = associations.flags(data, solution, links, artefacts)
    tables["components"] = _component_table(solution, flags)
    if data.labels:
        tables["confusion"] = _confusion(data.labels, tables["clusters"].cluster)
    return tables


def marker_tables(data: Prepared, solution: Solution, level: Level, count: int) -> Tables:
    model = solution.model
    of_components, of_groups = markers.effects(data, solution.shares, level.groups)
    names = group_names(np.arange(of_groups.shape[1])).tolist()
    both = np.hstack([of_components, of_groups])
    return {
        "markers": markers.marker_table(data, model, of_components, count),
        "group_markers": markers.group_marker_table(data, names, of_groups, count),
        "effects": markers.effect_table(data, model.names + names, both),
    }


def add_topics(
    tables: Tables, data: Prepared, solution: Solution, ranks: list[RankSummary]
) -> None:
    """Coherence joins the components and the survey, in place."""
    tables["components"]["coherence"] = topics.coherence(data.unscaled, solution.model.W)
    tables["rank_survey"]["coherence"] = [
        pd.Series(topics.coherence(data.values, each.pooled.Wt.T)).mean() if each.pooled else np.nan
        for each in ranks
    ]
    tables["typical"] = topics.typical_table(data, solution)


def group_tables(
    data: Prepared,
    solution: Solution,
    grouping: Grouping,
    sheets: Sheets,
    untested: list[str],
    components: pd.DataFrame,
) -> tuple[Tables, list[str]]:
    """And the warnings about batches."""
    level = grouping.shown
    by_batch = groups.groups_by_batch(data, level, sheets.watched)
    flags, warnings = groups.batch_findings(by_batch, sheets.adjust)
    if data.groups_were_batches and grouping.recommended.count == 1:
        warnings.append(
            f"`adjust` left no groups. If the batches of {' and '.join(data.adjust)} are your "
            "classes, their real differences cannot be told from batch effects: leave `adjust` out."
        )
    for column in (name for name in sheets.batch if name not in sheets.adjust):
        following = components["flags"].str.contains(f"batch column {column} (", regex=False)
        if following.any():
            warnings.append(
                f"{', '.join(components.component[following])}: mostly explained by {column}. If "
                f"that is no subject of yours, set `adjust: [{column}]`."
            )
    tables = {
        "groups": groups.sample_table(data, grouping),
        "group_profiles": groups.profile_table(solution, grouping, flags),
        "levels": groups.level_table(grouping),
        "nesting": groups.nesting_table(grouping),
        "group_associations": associations.of_groups(data, level.groups, sheets.watched, untested),
    }
    if data.labels:
        tables["group_confusion"] = _confusion(data.labels, tables["groups"].group)
    if sheets.watched:
        tables["groups_by_batch"] = by_batch
        tables["components_by_batch"] = groups.components_by_batch(data, solution, sheets.watched)
    return tables, warnings
