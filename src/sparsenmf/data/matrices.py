"""Row and column operations that treat dense and compressed-column matrices alike."""

import hashlib

import numpy as np
from scipy import sparse

from sparsenmf.data.labelled import entries
from sparsenmf.solvers.arrays import Values, is_sparse


def reciprocal(values: np.ndarray) -> np.ndarray:
    """Return 1 / values, with 1 where there is nothing to scale."""
    return 1 / np.where(values > 0, values, 1)


def with_entries(values: Values, numbers: np.ndarray) -> Values:
    """Return a matrix of the same pattern that holds other numbers."""
    if is_sparse(values):
        return sparse.csc_array((numbers, values.indices, values.indptr), shape=values.shape)
    return numbers


def scaled(
    values: Values, rows: np.ndarray | None = None, columns: np.ndarray | None = None
) -> Values:
    """Multiply each row, each column or both by a factor."""
    numbers = entries(values)
    if rows is not None:
        numbers = numbers * (rows[values.indices] if is_sparse(values) else rows[:, None])
    if columns is not None:
        numbers = numbers * (
            columns.repeat(np.diff(values.indptr)) if is_sparse(values) else columns
        )
    return with_entries(values, numbers)


def sums(values: Values, axis: int, power: int = 1) -> np.ndarray:
    """Sum the values, or their powers, along an axis."""
    return (values if power == 1 else with_entries(values, entries(values) ** power)).sum(axis=axis)


def occurrences(values: Values) -> np.ndarray:
    """Count the samples in which each feature is above zero."""
    return with_entries(values, entries(values) > 0).sum(axis=1)


def from_sums(sums: np.ndarray, squares: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return means and variances, from the sums and the sums of squares of n values."""
    means = sums / n
    variances = (squares - n * means**2) / max(n - 1, 1)
    return means, np.where(variances > 1e-12 * means**2, variances, 0)


def means_and_variances(values: Values) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's mean and variance."""
    return from_sums(sums(values, 1), sums(values, 1, 2), values.shape[1])


def deviations(values: Values) -> np.ndarray:
    """Return each row's standard deviation."""
    return np.sqrt(means_and_variances(values)[1])


def extremes(values: Values) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's lowest and highest value."""
    low, high = values.min(axis=1), values.max(axis=1)
    return dense(low).ravel(), dense(high).ravel()


def quantiles(values: Values, share: float) -> np.ndarray:
    """Return each row's quantile. Only rows whose quantile can be above zero are made dense."""
    if not is_sparse(values):
        return np.quantile(values, share, axis=1)
    found = np.zeros(values.shape[0])
    rows = sparse.csr_array(values)
    for row in np.flatnonzero(np.diff(rows.indptr) >= (1 - share) * (values.shape[1] - 1)):
        found[row] = np.quantile(rows[[row]].toarray(), share)
    return found


def above(values: Values, levels: np.ndarray) -> Values:
    """Return what each value has above its row's level."""
    by_entry = levels[values.indices] if is_sparse(values) else levels[:, None]
    return with_entries(values, np.maximum(entries(values) - by_entry, 0))


def at_most(values: Values, limits: np.ndarray) -> Values:
    """Cut each value off at its row's limit."""
    by_entry = limits[values.indices] if is_sparse(values) else limits[:, None]
    return with_entries(values, np.minimum(entries(values), by_entry))


def copy_codes(values: Values) -> np.ndarray:
    """Give each column a number, by first appearance, which identical columns share."""
    if is_sparse(values):
        values = values.sorted_indices()
        spans = map(slice, values.indptr[:-1], values.indptr[1:])
        columns = (values.indices[span].tobytes() + values.data[span].tobytes() for span in spans)
    else:
        columns = (column.tobytes() for column in values.T)
    codes: dict[bytes, int] = {}
    return np.array([codes.setdefault(hashlib.sha256(c).digest(), len(codes)) for c in columns])


def dense(values: Values) -> np.ndarray:
    """Return the values as a dense array."""
    return values.toarray() if is_sparse(values) else values


def side_by_side(parts: list[Values]) -> Values:
    """Join matrices that have the same rows. The result is sparse if any of them is."""
    if any(map(is_sparse, parts)):
        return sparse.hstack(list(map(sparse.csc_array, parts)), "csc")
    return np.hstack(parts)


def inverse_frequencies(samples: int, counts: np.ndarray) -> np.ndarray:
    """Return each term's inverse document frequency, from the number of samples that have it."""
    return np.log(samples / np.maximum(counts, 1))


def weighed_terms(values: Values, idf: np.ndarray, logged: bool) -> Values:
    """Weigh counts by tf · idf, or by (1 + ln tf) · idf, and give each column unit length."""
    counts = entries(values)
    if logged:  # continued below 1, where 1 + ln tf would turn negative
        counts = np.where(counts > 1, 1 + np.log(np.maximum(counts, 1)), counts)
    weighed = scaled(with_entries(values, counts), rows=idf)
    return scaled(weighed, columns=reciprocal(np.sqrt(sums(weighed, 0, power=2))))
