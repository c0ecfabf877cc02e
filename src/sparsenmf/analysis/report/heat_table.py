"""The table behind the heat map: some samples, sorted by cluster, with the leading features."""

import numpy as np
import pandas as pd

from sparsenmf.analysis.findings.result import Result
from sparsenmf.solvers.seeds import sample_of

MOST_SAMPLES = 600
_MOST_FEATURES = 48


def heat_features(leading: pd.DataFrame, k: int) -> pd.DataFrame:
    """Return the rows of the table of leading features that the heat map has room for."""
    return leading.groupby("component").head(max(1, _MOST_FEATURES // k))


def drawn_samples(result: Result) -> np.ndarray:
    """Pick some of the assigned samples, and sort them by cluster with the purest first."""
    solution = result.solution
    assigned = np.flatnonzero(solution.clusters >= 0)
    shown = assigned[sample_of(len(assigned), MOST_SAMPLES, 0)]
    clusters = solution.clusters[shown]
    return shown[np.lexsort((-solution.shares[clusters, shown], clusters))]


def heat_table(result: Result, leading: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the prepared values that the heat map draws, in its order of rows and columns."""
    data = result.data
    shown = drawn_samples(result)
    features = list(heat_features(leading, result.k).feature) or data.features[:1]
    values = data.part(pd.Index(data.features).get_indexer(features), shown)
    samples = [data.samples[place] for place in shown]
    return pd.DataFrame(values, pd.Index(features, name="feature"), samples)
