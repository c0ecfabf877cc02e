"""The survey's partitions and consensus, and the components by each column of the sheet."""

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.data.categories import categories_of
from sparsenmf.fits.components import numbers_like
from sparsenmf.fits.factor_tables import cluster_names, component_names
from sparsenmf.model.solution import Solution
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.rank.summary import RankSummary
from sparsenmf.settings.stages import EXCERPT


def clusters_by_rank(
    data: Prepared, solution: Solution, ranks: list[RankSummary], surveyed: ndarray
) -> pd.DataFrame:
    """Tabulate each surveyed sample's cluster at every rank.

    At every rank, a cluster has the name of the answer's component that its own matches.
    """
    table = pd.DataFrame({"sample": [data.samples[place] for place in surveyed]})
    k = len(solution.H)
    for each in ranks:
        if each.k == k:
            table[f"k{k}"] = cluster_names(solution.clusters[surveyed], k)
        elif each.pooled:
            numbers = numbers_like(solution.model.fitted_basis, each.pooled.Wt)
            names = np.array(component_names(max(k, each.k)))[numbers]
            table[f"k{each.k}"] = np.append(names, "")[each.pooled.clusters]
    return table


def consensus_table(data: Prepared, summary: RankSummary, surveyed: ndarray) -> pd.DataFrame:
    """Label a rank's consensus matrix with its samples' names."""
    assert summary.pooled
    names = [data.samples[place] for place in surveyed[summary.pooled.drawn.places]]
    return pd.DataFrame(summary.pooled.drawn.matrix, pd.Index(names, name="sample"), names)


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
