"""The groups and the clusters at each rank as tables, and how they lie across the sheet."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.groups.grouping import Grouping, Level, crossed, group_columns, group_names
from sparsenmf.analysis.model.solution import Solution
from sparsenmf.analysis.read.sheet_cells import categories_of
from sparsenmf.analysis.settings.stages import EXCERPT
from sparsenmf.analysis.settings.thresholds import PRESENT_FROM, STABLE_FROM
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.analysis.survey.ranks import RankSummary
from sparsenmf.data.labelled import natural_order
from sparsenmf.experiments.components import numbers_like
from sparsenmf.experiments.connectivity import Connectivity
from sparsenmf.experiments.scores import cluster_sizes, purity
from sparsenmf.experiments.tables import cluster_names, component_names

_AGREEMENTS = [
    "cophenetic",
    "dispersion",
    "silhouette",
    "resampled_cophenetic",
    "resampled_dispersion",
]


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
        measures = level.silhouette, level.replication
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
    batches = pd.Series(data.names.sample_columns[column], name="batch")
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


def _of_the_rule(result: Result, k: int) -> dict[str, float]:
    """Return what decided at rank k, as far as the rough fits reached it."""
    overfit = result.overfit
    row = {}
    if k <= overfit.errors.shape[1]:
        row["svd_error"] = row["held_out_error"] = overfit.errors[:, k - 1].mean()
    if k <= overfit.rank:
        Wt, agreement = overfit.merged(k)
        row["stability"] = agreement.min()
        row["stable_share"] = Wt[agreement >= STABLE_FROM].sum() / Wt.sum()
    return row


def rank_table(result: Result) -> pd.DataFrame:
    """Tabulate the surveyed ranks, or without a survey, those that the merging passed."""
    labels = result.data.surveyed_labels(result.fitting)
    rows = []
    for k in result.ranks or sorted({*range(2, result.overfit.rank + 1), result.k}):
        row = {"k": k, "restarts": 0, "resamples": 0} | _of_the_rule(result, k)
        if surveyed := result.ranks.get(k):
            row |= surveyed.measures
            if labels and surveyed.pooled:
                row["purity"] = purity(surveyed.pooled.clusters, labels)
        rows.append(row)
    columns = ["k", "held_out_error", *_AGREEMENTS, "stability", *(["purity"] if labels else [])]
    return pd.DataFrame(
        rows, columns=[*columns, "stable_share", "restarts", "resamples", "svd_error"]
    )


def consensus_by_rank(result: Result) -> dict[int, Connectivity]:
    """Return each surveyed rank's consensus, or that of the parts' fits at the answer's rank."""
    surveyed = {k: each.pooled.drawn for k, each in result.ranks.items() if each.pooled}
    return dict(sorted(({result.k: result.solution.consensus} | surveyed).items()))


def clusters_by_rank(
    data: Prepared, solution: Solution, ranks: dict[int, RankSummary], surveyed: ndarray
) -> pd.DataFrame:
    """Tabulate each surveyed sample's cluster at the answer's rank, and every surveyed one.

    At every rank, a cluster has the name of the answer's component that its own matches.
    """
    table = pd.DataFrame({"sample": [data.samples[place] for place in surveyed]})
    k = len(solution.H)
    for rank in sorted({k, *ranks}):
        if rank == k:
            table[f"k{k}"] = cluster_names(solution.clusters[surveyed], k)
        elif pooled := ranks[rank].pooled:
            numbers = numbers_like(solution.model.fitted_basis, pooled.Wt)
            names = np.array(component_names(max(k, rank)))[numbers]
            table[f"k{rank}"] = np.append(names, "")[pooled.clusters]
    return table


def consensus_table(data: Prepared, consensus: Connectivity, surveyed: ndarray) -> pd.DataFrame:
    """Label a rank's consensus matrix with its samples' names."""
    names = [data.samples[place] for place in surveyed[consensus.places]]
    return pd.DataFrame(consensus.matrix, pd.Index(names, name="sample"), names)


def shares_by_column(data: Prepared, solution: Solution, untested: list[str]) -> pd.DataFrame:
    """Tabulate each component's mean share by the values of each of the sheet's columns."""
    shares = pd.DataFrame(solution.shares.T, columns=solution.model.names)
    rows = []
    for column, cells in data.names.sample_columns.items():
        is_left_out = column in (EXCERPT, *untested)
        levels = None if is_left_out else categories_of(cells, column in data.names.categorical)
        for value, members in () if levels is None else shares.groupby(levels, observed=True):
            rows += [(column, value, len(members), *each) for each in members.mean().items()]
    return pd.DataFrame(rows, columns=["column", "level", "samples", "component", "share"])


def sheet_table(data: Prepared) -> pd.DataFrame:
    """Tabulate the sample sheet as it was matched."""
    columns = {name: cells for name, cells in data.names.sample_columns.items() if name != "sample"}
    return pd.DataFrame({"sample": data.samples} | columns)
