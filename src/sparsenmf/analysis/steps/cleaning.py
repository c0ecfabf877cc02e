"""Duplicate ids, missing values and negative values: refused, unless a key says what to do."""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import sparse

from sparsenmf.analysis.read import feature_names
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.data.limits import require_memory
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse

_LARGEST_EXPONENT = 50


def refusal(matrix: LabelledMatrix, bad: np.ndarray, cause: str, remedy: str) -> InputError:
    """Return an error that names the first bad value. `bad` is a mask over the stored entries."""
    values, first = matrix.values, int(bad.argmax())
    if is_sparse(values):
        row, column = values.indices[first], np.searchsorted(values.indptr, first, "right") - 1
    else:
        row, column = np.unravel_index(first, bad.shape)
    count = f"{bad.sum():,} values are" if bad.sum() > 1 else "1 value is"
    place = f'row "{matrix.features[row]}", column "{matrix.samples[column]}"'
    return InputError(
        f"{matrix.source}: {count} {cause} (first: {place}, {values[row, column]:g}).\n{remedy}"
    )


def _unique_features(matrix: LabelledMatrix, policy: str, what: str) -> LabelledMatrix:
    names, first_places = matrix.features, dict[str, int]()
    firsts = np.array([first_places.setdefault(name, p) for p, name in enumerate(names)])
    repeats = np.flatnonzero(firsts != np.arange(len(names)))
    if not len(repeats):
        return matrix
    done = "added up" if policy == "sum" else "renamed"
    matrix.notes.append(f"We {done} {len(repeats):,} repeated {what} ids (`duplicates: {policy}`).")
    if policy == "sum":
        kept, group = np.unique(firsts, return_inverse=True)
        adder = sparse.csc_array((np.ones(len(names)), (group, np.arange(len(names)))))
        return replace(matrix.with_features(kept), values=adder @ matrix.values)
    renamed, taken, copies = list(names), set(names), Counter[str]()
    for place in repeats:
        while renamed[place] in taken:
            copies[names[place]] += 1
            renamed[place] = f"{names[place]}.{copies[names[place]]}"
        taken.add(renamed[place])
    if what == "feature":
        return feature_names.renamed(matrix, renamed)
    return replace(matrix, features=renamed)


def _refuse_repeats(matrix: LabelledMatrix) -> None:
    """Name the repeats of both sides at once, since `duplicates` settles both."""
    causes = []
    for what, names in (("feature", matrix.features), ("sample", matrix.samples)):
        if count := len(names) - len(set(names)):
            firsts = dict[str, int]()
            again = next(p for p, name in enumerate(names) if firsts.setdefault(name, p) != p)
            places = f"{what}s {firsts[names[again]] + 1} and {again + 1}"
            causes.append(f'{count:,} {what} ids are repeats (first: "{names[again]}", {places})')
    remedy = "Set `duplicates: sum` to add them up, or `duplicates: rename` to keep each."
    if len(causes) > 1:
        remedy += " That applies to both, so first rename any samples that are not the same one."
    if causes:
        raise InputError(f"{matrix.source}: {', and '.join(causes)}.\n{remedy}")


def _refuse_blank_ids(matrix: LabelledMatrix) -> None:
    blanks = feature_names.blank_places(matrix.features)
    if len(blanks) > 1:
        raise InputError(
            f"{matrix.source}: {len(blanks):,} features have no id (first: features "
            f"{blanks[0] + 1} and {blanks[1] + 1}).\n"
            "Set `id_column` to a column that names them all, or `duplicates: rename` to keep each."
        )


def unique_ids(matrix: LabelledMatrix, policy: str | None) -> LabelledMatrix:
    """Sum or rename features and samples whose ids repeat, or refuse them."""
    if policy is None and len(set(matrix.features)) < len(matrix.features):
        matrix = feature_names.keyed_by_ids(matrix)
    if policy != "rename":
        _refuse_blank_ids(matrix)
    if policy is None:
        _refuse_repeats(matrix)
    else:
        matrix = _unique_features(matrix, policy, "feature")
        matrix = _unique_features(matrix.transposed(), policy, "sample").transposed()
    if is_sparse(matrix.values):
        return replace(matrix, values=sparse.csc_array(matrix.values))
    return matrix


def gaps_by_feature(values: Values) -> np.ndarray:
    """Count each feature's missing values."""
    if is_sparse(values):
        return np.bincount(values.indices[np.isnan(values.data)], minlength=values.shape[0])
    return np.isnan(values).sum(axis=1)


def feature_means(values: Values) -> np.ndarray:
    """Return each feature's mean over the values that are not missing."""
    numbers = entries(values)
    sums = matrices.with_entries(values, np.where(np.isnan(numbers), 0, numbers)).sum(axis=1)
    return sums / np.maximum(values.shape[1] - gaps_by_feature(values), 1)


def dropped_note(whole: np.ndarray) -> str:
    """Say how many features were left out for their gaps, from a mask of those that have none."""
    dropped = SLOT.counted((~whole).sum(), "feature")
    return f"We left out {dropped} with missing values (`missing: drop`)."


def without_gaps(
    matrix: LabelledMatrix, policy: str | None, means: np.ndarray | None
) -> LabelledMatrix:
    """Drop, fill in or refuse missing values. `means` is what `missing: impute` fills in."""
    numbers = entries(matrix.values)
    if np.isinf(numbers).any():
        raise refusal(matrix, np.isinf(numbers), "infinite", "Correct them, or write NA there.")
    gaps = np.isnan(numbers)
    if not gaps.any():
        return matrix
    if policy is None:
        raise refusal(
            matrix,
            gaps,
            "missing",
            "Set `missing: drop` to leave out those features, `missing: impute` to fill in each "
            "feature's mean, or `missing: zero`.",
        )
    if policy == "drop":
        whole = gaps_by_feature(matrix.values) == 0
        matrix.notes.append(dropped_note(whole))
        return matrix.with_features(whole)
    rows = matrix.values.indices[gaps] if is_sparse(matrix.values) else gaps.nonzero()[0]
    numbers = numbers.copy()
    numbers[gaps] = 0 if means is None else means[rows]
    note = f"We filled in {gaps.sum():,} missing values (`missing: {policy}`)."
    return matrix.with_values(matrices.with_entries(matrix.values, numbers), note)


def unlogged(matrix: LabelledMatrix, base: float | str) -> LabelledMatrix:
    """Undo log(1 + value), whose `base` is a number or "e"."""
    exponents = entries(matrix.values) * (1 if base == "e" else np.log(float(base)))
    if (too_large := exponents > _LARGEST_EXPONENT).any():
        raise refusal(matrix, too_large, "too large for a logarithm", "Leave out `log_base`.")
    values = matrices.with_entries(matrix.values, np.expm1(exponents))
    return matrix.with_values(values, f"We undid the logarithms, as {base}^value − 1 (`log_base`).")


def clipped(matrix: LabelledMatrix, low: float, high: float) -> LabelledMatrix:
    """Move every value into the range from `low` to `high`."""
    if low > high:
        raise InputError(f"`clip: [{low:g}, {high:g}]` must give the lower limit first.")
    values = matrix.values
    if low > 0 and is_sparse(values):
        cells = values.shape[0] * values.shape[1]
        require_memory(24 * cells, "A `clip` above zero, which fills every zero,", "Clip from 0")
        values = values.toarray()
    present = matrices.sums(abs(values), 0) > 0
    numbers = entries(values)
    moved = np.count_nonzero((numbers < low) | (numbers > high))
    values = matrices.with_entries(values, np.clip(numbers, low, high))
    return matrix.with_values(
        matrices.scaled(values, columns=present),  # an empty sample stays empty
        f"We moved {moved:,} values into the range from {low:g} to {high:g} (`clip`).",
    )


def positive_part(values: Values) -> Values:
    """Return the values with the negative ones set to zero."""
    return matrices.with_entries(values, np.maximum(entries(values), 0))


def without_negatives(matrix: LabelledMatrix, policy: str | None) -> LabelledMatrix:
    """Split, clip or refuse negative values."""
    negative = entries(matrix.values) < 0
    if policy == "split":
        halves = [positive_part(matrix.values), positive_part(-matrix.values)]
        matrix.notes.append(
            f"Each {SLOT.feature} was split into an up and a down part (`negatives: split`)."
        )
        return replace(
            matrix,
            values=sparse.vstack(halves, "csc") if is_sparse(halves[0]) else np.vstack(halves),
            features=[f"{name} ({way})" for way in ("up", "down") for name in matrix.features],
            feature_columns={name: 2 * column for name, column in matrix.feature_columns.items()},
        )
    if negative.any() and policy is None:
        raise refusal(
            matrix,
            negative,
            "negative",
            "NMF needs non-negative data. If these are log ratios, use `preset: logged`; if they "
            "are noise around zero, `negatives: clip`; for raw arrays, `preset: microarray`. "
            "To fit both signs, set `negatives: split`.",
        )
    if negative.any():
        note = f"We set {negative.sum():,} negative values to zero (`negatives: clip`)."
        return matrix.with_values(positive_part(matrix.values), note)
    return matrix
