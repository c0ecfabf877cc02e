"""What a reader of topics needs: their coherence, and their most typical documents."""

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import sparse

from sparsenmf.analysis.model.solution import Solution
from sparsenmf.analysis.settings.stages import EXCERPT
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.experiments.components import top_markers
from sparsenmf.solvers.arrays import Values

LEADING_TERMS = 10
_TYPICAL = 5


def npmi(values: Values, terms: ndarray) -> float:
    """Return the mean normalised pointwise mutual information of the terms' pairs (Bouma 2009).

    It is 1 for terms that always occur together in a document, and −1 for those that never do.
    """
    if len(terms) < 2:
        return np.nan
    present = sparse.csr_array(values[terms] > 0, dtype=float)
    joint = (present @ present.T).toarray() / values.shape[1]
    first, second = np.triu_indices(len(terms), 1)
    both = joint[first, second]
    with np.errstate(all="ignore"):
        scores = np.log(both / (joint[first, first] * joint[second, second])) / -np.log(both)
    return float(np.select([both == 0, both == 1], [-1, 1], scores).mean())


def coherence(values: Values, W: ndarray) -> ndarray:
    """Return the coherence of each component's leading terms."""
    return np.array([npmi(values, terms) for terms in top_markers(W, LEADING_TERMS)])


def typical_table(data: Prepared, solution: Solution) -> pd.DataFrame:
    """Tabulate each topic's typical documents.

    By its share alone, a one-word document would lead.
    """
    excerpts = data.names.sample_columns.get(EXCERPT)
    rows = []
    for name, shares, weights in zip(
        solution.model.names, solution.shares, solution.H, strict=True
    ):
        best = np.argsort(-(shares**2) * np.sqrt(weights), kind="stable")[:_TYPICAL]
        for rank, place in enumerate(best[shares[best] > 0], start=1):
            excerpt = excerpts[place] if excerpts else ""
            rows.append((name, rank, data.samples[place], shares[place], excerpt))
    return pd.DataFrame(rows, columns=["component", "rank", "sample", "share", "excerpt"])
