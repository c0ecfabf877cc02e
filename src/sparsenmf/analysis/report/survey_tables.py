"""The measures and partitions at each rank, and the components by each column of the sheet."""

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.model.solution import Solution
from sparsenmf.analysis.read.categories import categories_of
from sparsenmf.analysis.settings.stages import EXCERPT
from sparsenmf.analysis.settings.thresholds import STABLE_FROM
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.analysis.survey.ranks import RankSummary
from sparsenmf.experiments.components import numbers_like
from sparsenmf.experiments.connectivity import Connectivity
from sparsenmf.experiments.factor_tables import cluster_names, component_names
from sparsenmf.experiments.scores import purity

_AGREEMENTS = [
    "cophenetic",
    "dispersion",
    "silhouette",
    "resampled_cophenetic",
    "resampled_dispersion",
]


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
    for column, cells in data.sample_columns.items():
        is_left_out = column in (EXCERPT, *untested)
        levels = None if is_left_out else categories_of(cells, column in data.categorical)
        for value, members in () if levels is None else shares.groupby(levels, observed=True):
            rows += [(column, value, len(members), *each) for each in members.mean().items()]
    return pd.DataFrame(rows, columns=["column", "level", "samples", "component", "share"])


def sheet_table(data: Prepared) -> pd.DataFrame:
    """Tabulate the sample sheet as it was matched."""
    columns = {name: cells for name, cells in data.sample_columns.items() if name != "sample"}
    return pd.DataFrame({"sample": data.samples} | columns)
