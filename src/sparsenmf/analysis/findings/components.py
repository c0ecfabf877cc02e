"""Further facts on the components: a topic's coherence and documents, and recurrence in donors."""

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import sparse

from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.model.solution import Solution
from sparsenmf.analysis.settings.design import ladder_fitting
from sparsenmf.analysis.settings.stages import EXCERPT
from sparsenmf.analysis.steps.preparation import fitted_part
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.data.labelled import entries
from sparsenmf.experiments.components import top_markers
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import sample_of

LEADING_TERMS = 10
_TYPICAL = 5
FOUND_FROM = 0.5  # a correlation between two components' weights
_FEWEST_SAMPLES = 50  # and twice the rank
_MOST_SAMPLES = 1000
_MOST_DONORS = 100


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


def _each_donors_values(data: Prepared, donor: str, k: int, seed: int) -> list[Values]:
    """Gather the fitted values of the largest donors' samples, in one pass over the data."""
    donors = pd.Series(data.names.sample_columns[donor])
    members = sorted(donors.groupby(donors.where(donors != "")).indices.values(), key=len)
    members = [own for own in members[-_MOST_DONORS:] if len(own) >= max(_FEWEST_SAMPLES, 2 * k)]
    chosen = [own[sample_of(len(own), _MOST_SAMPLES, seed)] for own in members]

    def of_each(span: slice, values: Values) -> list[Values]:
        inside = (own[(span.start <= own) & (own < span.stop)] - span.start for own in chosen)
        return [fitted_part(values[:, places], data.feature_scale) for places in inside]

    pieces = data.by_piece(of_each) if chosen else ()
    return [matrices.side_by_side(list(parts)) for parts in zip(*pieces, strict=True)]


def _own_basis(values: Values, k: int, has_unit_variance: bool, seed: int) -> ndarray:
    """Return Wᵀ of a rough fit that knows nothing of the pooled components."""
    scale = (
        matrices.reciprocal(matrices.deviations(values))
        if has_unit_variance
        else np.ones(values.shape[0])
    )
    A = Matrix.from_values(matrices.scaled(values, rows=scale))
    fit, _ = fit_once(A, ladder_fitting(seed, _MOST_SAMPLES), k, init="nndsvd")
    return fit.W.T / scale


def recurrence(data: Prepared, model: Model, donor: str, seed: int) -> tuple[ndarray, int]:
    """Return each component's number of donors, and the number of donors that were fitted."""
    # Without this scale, the most abundant features would decide.
    scale = matrices.reciprocal(matrices.deviations(data.values))

    def centred(Wt: ndarray) -> ndarray:
        return unit_rows(Wt * scale - (Wt * scale).mean(axis=1, keepdims=True))

    pooled = centred(model.fitted_basis)
    k = len(pooled)
    counts = np.zeros(k, int)
    of_each = _each_donors_values(data, donor, k, seed)
    for values in (each for each in of_each if entries(each).any()):
        own = centred(_own_basis(values, k, data.preparation.steps.unit_variance, seed))
        counts += (pooled @ own.T).max(axis=1) >= FOUND_FROM
    return counts, len(of_each)
