"""The groups as labelled tables, and how groups and components lie across batches."""

from itertools import pairwise

import numpy as np
import pandas as pd

from sparsenmf.analysis.groups.evidence import crossed
from sparsenmf.analysis.groups.grouping import Grouping, Level
from sparsenmf.analysis.groups.names import group_columns, group_names
from sparsenmf.analysis.model.solution import Solution
from sparsenmf.analysis.settings.thresholds import PRESENT_FROM
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data.labelled import natural_order
from sparsenmf.experiments.scores import cluster_sizes


def sample_table(data: Prepared, grouping: Grouping) -> pd.DataFrame:
    """Tabulate each sample's group and confidence, and its group at the other levels."""
    levels = {each.count: each.groups for each in (grouping.shown, *grouping.others)}
    table = pd.DataFrame({"sample": data.samples, **group_columns(levels)})
    table.insert(2, "confidence", grouping.confidence)
    return table


def _counts(rows: pd.Series, columns: pd.Series) -> pd.DataFrame:
    counts = pd.crosstab(rows, columns)
    return counts.loc[sorted(counts.index, key=natural_order), sorted(counts, key=natural_order)]


def confusion(labels: list[str], names: pd.Series) -> pd.DataFrame:
    """Count the labelled samples by their label, and by their group's or cluster's name."""
    known = pd.Series(labels, name="label")
    return _counts(known[known != ""], names[known != ""].replace("", "none"))


def partitions(tables: dict[str, pd.DataFrame], labels: list[str] | None) -> pd.DataFrame:
    """Gather each sample's group, its cluster and any label."""
    names = {"group": tables["groups"].group, "cluster": tables["clusters"].cluster}
    return pd.DataFrame(names | ({"label": labels} if labels else {}))


def level_table(grouping: Grouping) -> pd.DataFrame:
    """Tabulate the support for each number of groups."""
    rows = []
    for count, level in sorted(grouping.levels.items())[1:]:
        measures = level.silhouette, level.evidence.replication
        rows.append((count, *measures, level.is_supported, level is grouping.recommended))
    headings = ["groups", "silhouette", "replication", "supported", "recommended"]
    table = pd.DataFrame(rows, columns=headings)
    return table.assign(
        candidate_silhouette=table.groups.map(grouping.source.partitions.candidates),
        best_separated=table.groups == grouping.best_count,
    )


def nesting_table(grouping: Grouping) -> pd.DataFrame:
    """Tabulate each shown level's groups, with the coarser group that holds most of each."""
    levels = sorted([grouping.shown, *grouping.others], key=lambda each: each.count)
    rows = []
    for coarse, fine in pairwise(levels):
        for group, shared in enumerate(crossed(fine.groups, coarse.groups)):
            share = shared.max() / max(shared.sum(), 1)
            within = f"G{shared.argmax() + 1}"
            rows.append(
                (fine.count, f"G{group + 1}", int(shared.sum()), coarse.count, within, share)
            )
    headings = ["level", "group", "samples", "coarser_level", "within", "share"]
    return pd.DataFrame(rows, columns=headings)


def _batches(data: Prepared, column: str) -> pd.Series:
    batches = pd.Series(data.sample_columns[column], name="batch")
    return batches[batches != ""]


def groups_by_batch(data: Prepared, level: Level, watched: list[str]) -> pd.DataFrame:
    """Count each group's samples in each batch of the `watched` columns."""
    names = pd.Series(group_names(level.groups))
    rows = []
    for column in watched:
        batches = _batches(data, column)
        counts = _counts(names[batches.index], batches).drop(index="", errors="ignore")
        rows += [(column, *key, count) for key, count in counts.stack().items()]
    return pd.DataFrame(rows, columns=["column", "group", "batch", "samples"])


def components_by_batch(data: Prepared, solution: Solution, watched: list[str]) -> pd.DataFrame:
    """Tabulate each component's mean share in each batch, and whether it is present in all."""
    shares = pd.DataFrame(solution.shares.T, columns=solution.model.names)
    rows = []
    for column in watched:
        batches = _batches(data, column)
        for component, means in shares.loc[batches.index].groupby(batches).mean().items():
            recurs = bool(means.min() >= PRESENT_FROM * means.max() > 0)
            rows += [(column, component, batch, share, recurs) for batch, share in means.items()]
    return pd.DataFrame(rows, columns=["column", "component", "batch", "share", "recurs"])


def profile_table(solution: Solution, grouping: Grouping) -> pd.DataFrame:
    """Return each group's size, mean confidence, make-up and evidence, with room for flags."""
    level = grouping.shown
    names = group_names(np.arange(level.count))
    members = pd.DataFrame(solution.shares.T, columns=solution.model.names)
    members.insert(0, "confidence", grouping.confidence)
    table = members.groupby(level.groups).mean().reindex(range(level.count))
    table.insert(0, "group", names)
    table.insert(1, "samples", cluster_sizes(level.groups, level.count))
    table.insert(3, "flags", "")
    table["recovery"] = level.evidence.recovery
    table["separation"] = level.evidence.separation
    table["solid"] = level.evidence.is_solid
    table["mixes_with"] = group_names(level.evidence.mixes_with)
    table["rare"] = grouping.is_rare
    return table
