"""An answer as labelled tables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sparsenmf.data.follow_up import censored_times
from sparsenmf.data.labelled import some_of
from sparsenmf.fits import scores
from sparsenmf.fits.factor_tables import cluster_names, factor_tables
from sparsenmf.groups.grouping import Grouping, Level
from sparsenmf.groups.names import group_names
from sparsenmf.groups.sample_map import map_table
from sparsenmf.model.result import Result
from sparsenmf.model.solution import Solution
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.progress import announce
from sparsenmf.rank.summary import RankSummary
from sparsenmf.report import finding_tables, group_tables, survey_tables
from sparsenmf.settings.stages import Sheets
from sparsenmf.signatures import naming
from sparsenmf.statistics import associations, markers, topics

Tables = dict[str, pd.DataFrame]


def _survey_table(
    baseline: RankSummary, summaries: list[RankSummary], labels: list[str] | None
) -> pd.DataFrame:
    rows = []
    baseline = baseline.on_folds_of(*summaries)
    for each in summaries:
        row = {"k": each.k, "held_out_error": each.relative_to(baseline), **each.measures}
        if labels and each.pooled:
            row["purity"] = scores.purity(each.pooled.clusters, labels)
        rows.append(row)
    table = pd.DataFrame(rows)
    for name in ("stable_share", "restarts", "resamples"):  # the released columns keep their places
        if name in table:
            table[name] = table.pop(name)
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


def _component_tables(
    data: Prepared, solution: Solution, sheets: Sheets, artefacts: list[str]
) -> Tables:
    """Tabulate the components, and flag any that follows one of the columns `artefacts`."""
    links = associations.of_components(data, solution, sheets)
    tables = factor_tables(solution.model.W, solution.H, data.features, data.samples)
    tables["clusters"] = _cluster_table(data, solution)
    tables["associations"] = links
    flags = associations.flags(data, solution, links, artefacts, sheets)
    tables["components"] = _component_table(solution, flags)
    if data.labels:
        tables["confusion"] = group_tables.confusion(data.labels, tables["clusters"].cluster)
    return tables


def _marker_tables(data: Prepared, solution: Solution, level: Level, count: int) -> Tables:
    model = solution.model
    of_components, of_groups = markers.effects(data, solution.shares, level.groups)
    names = group_names(np.arange(of_groups.shape[1])).tolist()
    both = np.hstack([of_components, of_groups])
    return {
        "markers": markers.marker_table(data, model, of_components, count),
        "group_markers": markers.group_marker_table(data, names, of_groups, count),
        "effects": markers.effect_table(data, model.names + names, both),
    }


def _add_topics(
    tables: Tables, data: Prepared, solution: Solution, ranks: list[RankSummary]
) -> None:
    """Add the topics' coherence and typical documents to the tables, in place."""
    tables["components"]["coherence"] = topics.coherence(data.unscaled, solution.model.W)
    tables["rank_survey"]["coherence"] = [
        pd.Series(topics.coherence(data.values, each.pooled.Wt.T)).mean() if each.pooled else np.nan
        for each in ranks
    ]
    tables["typical"] = topics.typical_table(data, solution)


def _about_groups(
    data: Prepared,
    solution: Solution,
    grouping: Grouping,
    sheets: Sheets,
    components: pd.DataFrame,
) -> tuple[Tables, list[str]]:
    """Return the tables of the groups, and the warnings about batches."""
    level = grouping.shown
    by_batch = group_tables.groups_by_batch(data, level, sheets.watched)
    flags, warnings = group_tables.batch_findings(by_batch, sheets.adjust)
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
        "groups": group_tables.sample_table(data, grouping),
        "group_profiles": group_tables.profile_table(solution, grouping, flags),
        "levels": group_tables.level_table(grouping),
        "nesting": group_tables.nesting_table(grouping),
        "group_associations": associations.of_groups(data, level.groups, sheets),
    }
    if data.labels:
        tables["group_confusion"] = group_tables.confusion(data.labels, tables["groups"].group)
    if sheets.watched:
        tables["groups_by_batch"] = by_batch
        tables["components_by_batch"] = group_tables.components_by_batch(
            data, solution, sheets.watched
        )
    return tables, warnings


def _tables(result: Result, notes: list[str]) -> tuple[Tables, list[str]]:
    """Return every table, and the warnings that follow from them. `notes` is added to."""
    data = result.data
    sheets = result.sheets
    solution = result.solution
    answering = result.answering
    level = result.grouping.shown
    surveyed = data.surveyed(result.fitting)
    times = censored_times(data.sample_columns, sheets.survival)
    # The total of a tumour, a spectrum or an image is its own, and not how deeply it was read.
    artefacts = (
        [associations.DEPTH, *sheets.watched]
        if result.kind in ("genes", "topics")
        else sheets.watched
    )

    tables = _component_tables(data, solution, sheets, artefacts)
    tables |= _marker_tables(data, solution, level, answering.markers)
    labels = data.surveyed_labels(result.fitting)
    tables["rank_survey"] = _survey_table(result.baseline, result.ranks, labels)
    about_groups, warnings = _about_groups(
        data, solution, result.grouping, sheets, tables["components"]
    )
    tables |= about_groups
    [shown] = (each for each in result.ranks if each.k == result.k)
    tables["consensus"] = survey_tables.consensus_table(data, shown, surveyed)
    tables["clusters_by_rank"] = survey_tables.clusters_by_rank(
        data, solution, result.ranks, surveyed
    )
    tables["shares_by_column"] = survey_tables.shares_by_column(data, solution, times)
    tables["samples"] = survey_tables.sheet_table(data)
    tables["map"] = map_table(data, result.grouping, result.fitting.seed)
    if result.kind == "topics":
        _add_topics(tables, data, solution, result.ranks)
    if times and not sheets.survival:
        warnings.append(
            f"{some_of(times)} looks like a survival time, and was not tested, since a plain test "
            "ignores censoring. To test it, set `survival: {time: COLUMN, event: COLUMN}`."
        )
    if answering.reference is not None:
        named, described, about_reference = naming.match(
            data, solution.model, answering, result.fitting.seed
        )
        tables |= named
        tables["components"] = tables["components"].join(described)
        notes += about_reference
    finding_tables.add_gene_sets(tables, result, notes)
    finding_tables.add_donors(tables, result, notes)
    finding_tables.add_survival(tables, result)
    return tables, warnings


def tabulated(result: Result) -> Result:
    """Return the result with its tables, its notes, its warnings and its problems."""
    announce("Making the tables")
    solution = result.solution
    notes = list(result.data.notes)
    tables, warnings = _tables(result, notes)
    warnings = result.data.warnings + solution.problems + warnings
    problems = [problem for each in (result.baseline, *result.ranks) for problem in each.problems]
    empty = scores.empty_cluster_notes(solution.H, solution.clusters)
    # At a rank that the survey chose, a component that is no sample's largest is no fault.
    if result.answering.k or len(result.ranks) == 1 or not solution.H.any(axis=1).all():
        warnings += empty
    else:
        problems += empty
    problems += warnings
    names = finding_tables.names_in(tables)
    return replace(
        result, tables=tables, names=names, notes=notes, warnings=warnings, problems=problems
    )
