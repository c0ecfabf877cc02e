"""Test the markers of each component and group for an excess of each set's genes."""

import pandas as pd
from scipy import stats

from sparsenmf.analysis.read import feature_names
from sparsenmf.analysis.read.gene_set_files import GeneSets
from sparsenmf.analysis.settings.thresholds import NAMED_BELOW

_MOST_LISTED = 50  # sets for each component or group


def gene_set_table(scores: pd.DataFrame, sets: GeneSets, count: int) -> pd.DataFrame:
    """Test the `count` leading genes of each column of `scores`, by the hypergeometric law.

    The background is the genes that were measured, each counted once however many probes it has.
    """
    genes = pd.Series(sets.genes, scores.index)
    is_down = [feature_names.direction_of(name) == " (down)" for name in scores.index]
    genes = genes[genes != ""].drop(scores.index[is_down], errors="ignore")
    rows = []
    for owner, column in scores.loc[genes.index].items():
        raised = column[column > 0].sort_values(ascending=False, kind="stable")
        markers = set(genes[raised.index].unique()[:count])
        for name, members in sets.members.items():
            shared = sorted(markers & members)
            rows.append((owner, name, len(shared), len(members), len(markers), " ".join(shared)))
    table = pd.DataFrame(rows, columns=["component", "set", "overlap", "size", "markers", "genes"])
    cases = ["overlap", "size", "markers"]
    distinct = table[cases].drop_duplicates()  # a large collection repeats them many times
    tails = stats.hypergeom.sf(
        distinct.overlap - 1, genes.nunique(), distinct["size"], distinct.markers
    )
    p_values = table[cases].merge(distinct.assign(tail=tails), how="left")["tail"].clip(0, 1)
    table.insert(3, "p_value", p_values)
    table.insert(4, "fdr", stats.false_discovery_control(p_values))
    best = (
        rows.nsmallest(_MOST_LISTED, "p_value")
        for _, rows in table.groupby("component", sort=False)
    )
    return pd.concat(best, ignore_index=True)


def best_sets(table: pd.DataFrame, owners: pd.Series) -> pd.Series:
    """Return the set that names each of the `owners`, or an empty text if none is significant."""
    best = table[table.fdr < NAMED_BELOW].drop_duplicates("component")
    names = dict(zip(best.component, best["set"], strict=True))
    return owners.map(lambda owner: names.get(owner, "")).astype(str)
