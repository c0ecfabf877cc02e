"""An answer as labelled tables, with its names, its tests and its flags."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sparsenmf.analysis.findings import associations, components, flags, markers, survival
from sparsenmf.analysis.findings.components import recurrence
from sparsenmf.analysis.findings.flags import Flag
from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.groups.grouping import Grouping
from sparsenmf.analysis.model.solution import Solution
from sparsenmf.analysis.read.feature_lists import read_gene_sets
from sparsenmf.analysis.read.follow_up import censored_times
from sparsenmf.analysis.report import artefacts, group_tables
from sparsenmf.analysis.report.marker_tables import heat_table, marker_tables
from sparsenmf.analysis.report.sample_map import map_table
from sparsenmf.analysis.settings.stages import DEPTH, Sheets
from sparsenmf.analysis.signatures import naming
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.analysis.survey.ranks import RankSummary
from sparsenmf.data.labelled import some_of
from sparsenmf.experiments import scores
from sparsenmf.experiments.tables import cluster_names, factor_tables
from sparsenmf.progress import announce
from sparsenmf.solvers.parallel import together

Tables = dict[str, pd.DataFrame]
_OWNERS = {"components": "component", "group_profiles": "group"}


def _shares(result: Result) -> pd.DataFrame:
    return pd.DataFrame(result.solution.shares.T, columns=result.solution.model.names)


def add_gene_sets(tables: Tables, result: Result, scores: pd.DataFrame, notes: list[str]) -> None:
    """Add the tests of `gene_sets` on the genes with the highest `scores`, and the best sets."""
    if sets := read_gene_sets(result.answering.gene_sets, result.data.names):
        tables["gene_sets"] = markers.gene_set_table(scores, sets, result.answering.markers)
        for name, owner in _OWNERS.items():
            tables[name]["gene_set"] = markers.best_sets(tables["gene_sets"], tables[name][owner])
        notes.append(sets.note)


def names_in(tables: Tables) -> dict[str, str]:
    """Return what a reference or a gene set calls each component or group that has a name."""
    names = {}
    for table, owner in _OWNERS.items():
        for row in tables[table].to_dict("records"):
            if name := "; ".join(filter(None, map(row.get, ("name", "gene_set")))):
                names[row[owner]] = name
    return names


def add_donors(tables: Tables, result: Result, notes: list[str]) -> None:
    """Add the tests by `donor`, and the number of donors in which each component is found."""
    data = result.data
    nouns = result.nouns
    donor = result.sheets.donor
    if not donor:
        return
    groups = result.grouping.shown.groups
    names = tables["group_profiles"].group
    members = pd.DataFrame(
        (groups[:, None] == np.arange(len(names))).astype(float), columns=list(names)
    )
    donors = pd.Series(data.names.sample_columns[donor])
    columns = associations.testable_columns(data, result.sheets, groups >= 0)
    tables |= associations.donor_tables(_shares(result).join(members), donors, columns)
    counts, fitted = recurrence(data, result.solution.model, donor, result.fitting.seed)
    tables["components"]["found_in_donors"] = counts if fitted else np.nan
    tables["components"]["fitted_donors"] = fitted
    notes.append(
        f"Every test counts the {donors[donors != ''].nunique():,} donors, and not their "
        f"{nouns.samples} (`donor`). We also fitted {fitted:,} of the donors alone."
    )
    if lacking := (donors == "").sum():
        notes.append(f"{lacking:,} {nouns.samples} have no donor, and are in no test.")


def add_survival(tables: Tables, result: Result) -> None:
    """Add the curves, the log-rank tests and the Cox models of `survival`."""
    data = result.data
    if not result.sheets.survival:
        return
    partitions = group_tables.partitions(tables, data.labels)
    shares = _shares(result).set_axis(data.samples)
    tables |= survival.survival_tables(data.names.sample_columns, result.sheets, partitions, shares)


def _cluster_table(data: Prepared, solution: Solution) -> pd.DataFrame:
    table = pd.DataFrame({"sample": data.samples})
    table["cluster"] = cluster_names(solution.clusters, len(solution.H))
    table["confidence"] = solution.confidence
    if data.labels:
        table["label"] = data.labels
    return table


def _component_table(solution: Solution) -> pd.DataFrame:
    table = pd.DataFrame({"component": solution.model.names})
    table["samples"] = solution.sizes
    table["share"] = np.sum(solution.H, axis=1) / solution.H.sum()
    table["stability"] = solution.stability
    table["flags"] = ""
    return table


def _component_tables(data: Prepared, solution: Solution, sheets: Sheets) -> Tables:
    tables = factor_tables(solution.model.W, solution.H, data.features, data.samples)
    tables["clusters"] = _cluster_table(data, solution)
    tables["associations"] = associations.of_components(data, solution, sheets)
    tables["components"] = _component_table(solution)
    if data.labels:
        tables["confusion"] = group_tables.confusion(data.labels, tables["clusters"].cluster)
    return tables


def _add_topics(
    tables: Tables, data: Prepared, solution: Solution, ranks: dict[int, RankSummary]
) -> None:
    """Add the topics' coherence and typical documents to the tables, in place."""
    tables["components"]["coherence"] = components.coherence(data.unscaled, solution.model.W)
    of_surveyed = {
        k: pd.Series(components.coherence(data.values, each.pooled.Wt.T)).mean()
        for k, each in ranks.items()
        if each.pooled
    }
    by_rank = {len(solution.H): tables["components"].coherence.mean()} | of_surveyed
    tables["rank_survey"]["coherence"] = tables["rank_survey"].k.map(by_rank)
    tables["typical"] = components.typical_table(data, solution)


def _group_tables(data: Prepared, solution: Solution, grouping: Grouping, sheets: Sheets) -> Tables:
    level = grouping.shown
    tables = {
        "groups": group_tables.sample_table(data, grouping),
        "group_profiles": group_tables.profile_table(solution, grouping),
        "levels": group_tables.level_table(grouping),
        "nesting": group_tables.nesting_table(grouping),
        "group_associations": associations.of_groups(data, level.groups, sheets),
    }
    if data.labels:
        tables["group_confusion"] = group_tables.confusion(data.labels, tables["groups"].group)
    if sheets.watched:
        tables["groups_by_batch"] = group_tables.groups_by_batch(data, level, sheets.watched)
        tables["components_by_batch"] = group_tables.components_by_batch(
            data, solution, sheets.watched
        )
    return tables


def _tables(result: Result, notes: list[str], threads: int) -> Tables:
    """Return every table, with its flags still blank. `notes` is added to."""
    data = result.data
    sheets = result.sheets
    solution = result.solution
    answering = result.answering
    surveyed = data.surveyed(result.fitting)
    times = censored_times(data.names.sample_columns, sheets.survival)

    about_features, sample_map = together(
        lambda: marker_tables(result),
        lambda: map_table(data, result.grouping, result.fitting.seed),
        threads,
    )
    of_markers, priorities = about_features
    tables = _component_tables(data, solution, sheets) | of_markers
    tables["heatmap"] = heat_table(result, tables["leading_features"])
    tables["rank_survey"] = group_tables.rank_table(result)
    tables |= _group_tables(data, solution, result.grouping, sheets)
    shown = group_tables.consensus_by_rank(result)[result.k]
    tables["consensus"] = group_tables.consensus_table(data, shown, surveyed)
    tables["clusters_by_rank"] = group_tables.clusters_by_rank(
        data, solution, result.ranks, surveyed
    )
    tables["shares_by_column"] = group_tables.shares_by_column(data, solution, times)
    tables["samples"] = group_tables.sheet_table(data)
    tables["map"] = sample_map
    if result.kind == "topics":
        _add_topics(tables, data, solution, result.ranks)
    if answering.reference is not None:
        named, described, about_reference = naming.match(
            data, solution.model, answering, result.fitting.seed
        )
        tables |= named
        tables["components"] = tables["components"].join(described)
        notes += about_reference
    add_gene_sets(tables, result, priorities, notes)
    add_donors(tables, result, notes)
    add_survival(tables, result)
    return tables


def _flags(result: Result, tables: Tables) -> tuple[list[Flag], list[str]]:
    """Return the flags of the groups and the components, and the warnings about batches."""
    sheets = result.sheets
    depth = [DEPTH] if result.depth_is_technical else []
    origins = list(dict.fromkeys(filter(None, [*sheets.watched, sheets.donor])))
    counts = group_tables.groups_by_batch(result.data, result.grouping.shown, origins)
    shares = group_tables.components_by_batch(result.data, result.solution, origins)
    of_groups, of_batches = flags.by_batch(counts, sheets.adjust)
    of_batches = [flag for flag in of_batches if flag.column in sheets.watched]
    of_components = tables["associations"].query("of == 'component'")
    found = [
        *of_groups,
        *flags.following(tables["group_associations"], depth, sheets),
        *flags.following(of_components, depth + sheets.watched, sheets),
        *flags.in_one_batch(shares),
        *flags.lopsided(result.solution, result.data.samples),
    ]
    if result.kind == "genes":
        markers = tables["group_markers"].query("is_marker")
        found += flags.by_symbols(markers, "group")
        found += flags.by_symbols(tables["leading_features"], "component")
    warnings = artefacts.batch_warnings(found, sheets)
    return found, warnings + artefacts.confounding_warnings(of_batches, sheets.adjust)


def _warnings(result: Result) -> list[str]:
    data = result.data
    warnings = data.names.warnings + result.solution.problems
    if data.adjustment and data.groups_were_batches and result.grouping.recommended.count == 1:
        columns = some_of(data.adjustment.columns)
        warnings.append(
            f"No groups are left after `adjust`. If the batches of {columns} are your "
            "classes, their real differences cannot be told from batch effects: leave `adjust` out."
        )
    times = censored_times(data.names.sample_columns, result.sheets.survival)
    if times and not result.sheets.survival:
        warnings.append(
            f"{some_of(times)} looks like a survival time, and was not tested, since a plain test "
            "ignores censoring. To test it, set `survival: {time: COLUMN, event: COLUMN}`."
        )
    return warnings


def tabulated(result: Result, threads: int) -> Result:
    """Return the result with its tables, flags, notes, warnings and problems."""
    announce("Making the tables")
    solution = result.solution
    nouns = result.nouns
    notes = list(result.data.names.notes)
    tables = _tables(result, notes, threads)
    found, about_batches = _flags(result, tables)
    texts = artefacts.flag_texts(found, nouns, result.sheets)
    for table in (tables["components"], tables["group_profiles"]):
        table["flags"] = [texts.get(owner, "") for owner in table.iloc[:, 0]]
    warnings = _warnings(result)
    problems = [problem for each in result.ranks.values() for problem in each.problems]
    empty = scores.empty_cluster_notes(solution.H, solution.clusters, nouns.sample, nouns.component)
    # At a rank that we chose, an empty cluster is no fault.
    if result.answering.k or len(result.ranks) == 1 or not solution.H.any(axis=1).all():
        warnings += empty
    else:
        problems += empty
    warnings = [*map(nouns.filled, warnings), *about_batches]
    return replace(
        result,
        tables=tables,
        flags=found,
        names=names_in(tables),
        notes=list(map(nouns.filled, notes)),
        warnings=warnings,
        problems=[*problems, *warnings],
    )
