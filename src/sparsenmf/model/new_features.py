"""A new file's features, under the names that a model has for them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from sparsenmf.data import feature_names, margins
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.model.saved_model import Model
from sparsenmf.solvers.arrays import is_sparse


def _as_read(model: Model) -> feature_names.Named:
    return feature_names.unsplit(model) if model.steps["negatives"] == "split" else model


def _by_symbols(model: Model, known: feature_names.Named, matrix: LabelledMatrix) -> LabelledMatrix:
    """Average the probes of each symbol, and give that to the model's heaviest probe for it."""
    ours = pd.Series(known.features, feature_names.symbols_of(known))
    ours = ours.iloc[np.lexsort((-model.W.sum(axis=1), model.feature_scale == 0))]
    ours = ours[~ours.index.duplicated() & (ours.index != "")]
    named = pd.Series(feature_names.symbols_of(matrix)).map(ours)
    codes, features = pd.factorize(named)
    rows = np.flatnonzero(codes >= 0)
    adder = sparse.csr_array((np.ones(len(rows)), (codes[rows], rows)), (len(features), len(codes)))
    if is_sparse(matrix.values):
        values = sparse.csc_array(adder @ matrix.values)
        values = margins.scaled(values, rows=1 / adder.sum(axis=1))
    else:  # a gap in one probe leaves the others
        is_known = ~np.isnan(entries(matrix.values))
        counts = adder @ is_known.astype(float)
        values = adder @ np.where(is_known, matrix.values, 0) / np.where(counts > 0, counts, np.nan)
    note = (
        f"Matched {len(features):,} of the model's {len(set(known.features)):,} features by "
        "symbols. Several probes of one symbol were averaged, and stand for the model's heaviest."
    )
    return replace(matrix.with_values(values, note), features=list(features), feature_columns={})


def _needs_collapsing(
    model: Model, known: feature_names.Named, matrix: LabelledMatrix, match: feature_names.Match
) -> bool:
    """Return whether symbols match more features, or repeated ones are all that there is."""
    symbols = set(feature_names.symbols_of(known)) & set(feature_names.symbols_of(matrix)) - {""}
    repeat = len(set(matrix.features)) < len(matrix.features) and not model.steps["duplicates"]
    are_symbols = feature_names.symbols_of(matrix) == matrix.features
    return len(symbols) > match.count or (
        len(symbols) == match.count > 0 and repeat and are_symbols
    )


def in_the_models_names(model: Model, matrix: LabelledMatrix) -> LabelledMatrix:
    """Give each feature the name that the model has for it. The others keep theirs."""
    known = _as_read(model)
    match = feature_names.match(known, matrix)
    if _needs_collapsing(model, known, matrix, match):
        return _by_symbols(model, known, matrix)
    name_of = dict(zip(match.keys[0], known.features, strict=True))
    taken = set(known.features)
    features = [
        name_of.get(key, f"{own} (another)" if own in taken else own)
        for key, own in zip(match.keys[1], matrix.features, strict=True)
    ]
    notes = [*matrix.notes, match.note("the model's")]
    return replace(matrix, features=features, feature_columns={}, notes=notes)


def with_unused_words(model: Model, matrix: LabelledMatrix) -> LabelledMatrix:
    """Add a count of zero for each of the model's words that the new documents do not use."""
    usual = "zero" if model.steps["tfidf"] or matrix.are_words else "unmeasured"
    known = model.statistics.get("means") or model.statistics["kept"]
    unused = sorted(set(known) - set(matrix.features))
    if (model.steps.get("absent") or usual) != "zero" or not unused:
        return matrix
    if len(unused) == len(known) and not matrix.are_words:
        return matrix  # preparing refuses it
    zeros = sparse.csc_array((len(unused), len(matrix.samples)))
    return replace(
        matrix,
        values=sparse.vstack([sparse.csc_array(matrix.values), zeros], "csc"),
        features=matrix.features + unused,
        feature_columns={},
    )


def absence(model: Model, features: list[str]) -> list[str]:
    """Return notes on the model's features that are not among these."""
    known = _as_read(model)
    present = np.flatnonzero(pd.Index(known.features).isin(features))
    count = len(model.features)
    if len(present) == count:
        return []
    lacking = (model.W.sum(axis=0) - model.W[present].sum(axis=0)).clip(0)
    shares = ", ".join(f"{n} {share:.1%}" for n, share in zip(model.names, lacking, strict=True))
    notes = [
        f"{count - len(present):,} of the model's {count:,} features are absent. Each component's "
        f"weight on them: {shares}."
    ]
    if model.steps["library_size"] is True and "library_shares" not in model.statistics:
        notes.append(
            "This model was saved without its features' shares of the library, so those that are "
            "present were scaled to the whole of it. Fit it again to score a panel."
        )
    return notes
