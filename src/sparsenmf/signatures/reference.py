"""A labelled W that the user brings: its components in the samples, and against ours."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.optimize import nnls

from sparsenmf.data import inputs, margins, storage
from sparsenmf.data.labelled import some_of
from sparsenmf.errors import InputError
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare import cleaning
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.settings.stages import Reading
from sparsenmf.signatures import channels
from sparsenmf.signatures.problem import Counts, Measurements
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.parallel import in_order

NEW = "new"
_NAMED_FROM = 0.9  # the cosine of a component to its mix
_WORTH_NAMING = 0.01  # the cosine that one more part must add
_MOST_PARTS = 4
_EXPLAINED_FROM = {True: 0.95, False: 0.9}  # a sample's cosine, for counts and for other values


def is_model(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and storage.kind_of(source) == Model.KIND


def read_reference(source: Any) -> pd.DataFrame:
    """Features × components, with columns that sum to 1, from a table or a saved model."""
    if is_model(source):
        model = Model.load(source)
        return pd.DataFrame(model.W, model.features, model.names)
    matrix = inputs.read(source, Reading())
    if channels.kind_of(matrix.samples):
        matrix = matrix.transposed()
    try:
        matrix = cleaning.without_gaps(cleaning.unique_ids(matrix, None), None, None)
        W = margins.dense(cleaning.without_negatives(matrix, None).values)
    except InputError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{cause}\nA reference needs unique names and whole, non-negative columns."
        ) from None
    return pd.DataFrame(W * margins.reciprocal(W.sum(axis=0)), matrix.features, matrix.samples)


def aligned(
    reference: pd.DataFrame, features: list[str], source: Any
) -> tuple[ndarray, pd.DataFrame]:
    """The places of the features that the reference has, and its rows for them."""
    name = str(source) if isinstance(source, str | os.PathLike) else "The reference"
    ours = channels.kind_of(features)
    theirs = channels.kind_of(list(reference.index))
    if ours != theirs:
        kinds = [kind or "no mutation channels" for kind in (theirs, ours)]
        raise InputError(
            f"{name}: it is of {kinds[0]} ({some_of(list(reference.index), 2)}), but the data is "
            f"of {kinds[1]} ({some_of(features, 2)}). Give a reference of the data's kind."
        )
    places = pd.Index(channels.standard(list(reference.index))).get_indexer(
        channels.standard(features)
    )
    shared = np.flatnonzero(places >= 0)
    if not len(shared):
        raise InputError(
            f"{name}: none of its features ({some_of(list(reference.index), 3)}) is in the data "
            f"({some_of(features, 3)}). It needs features in rows, under the same ids."
        )
    return shared, reference.iloc[places[shared]]


@dataclass(frozen=True)
class Exposures:
    """Samples × the reference's components, and `fit`, which says how well each is explained."""

    H: pd.DataFrame
    low: pd.DataFrame | None
    high: pd.DataFrame | None
    fit: pd.DataFrame


def _fit_table(values: Any, W: ndarray, H: ndarray, are_counts: bool) -> pd.DataFrame:
    """A sample is unexplained if its cosine is low even without the noise of counting."""
    totals = margins.sums(values, 0)
    squares = margins.sums(values, 0, power=2)
    cosines = ((values.T @ W) * H).sum(axis=1)
    cosines *= margins.reciprocal(np.sqrt(squares * ((H @ (W.T @ W)) * H).sum(axis=1)))
    by_chance = 2 * totals * margins.reciprocal(squares) if are_counts else 0
    table = pd.DataFrame({"total": totals, "components": np.count_nonzero(H, axis=1)})
    table["cosine"] = np.where(totals > 0, cosines, np.nan)
    table["unexplained"] = table.cosine**2 + by_chance < _EXPLAINED_FROM[are_counts] ** 2
    return table


def exposures(
    values: Any,
    reference: pd.DataFrame,
    samples: list[str],
    are_counts: bool,
    scale: ndarray | float = 1.0,
    intervals: bool = False,
    seed: int = 0,
    threads: int = 1,
) -> Exposures:
    """`values` and `reference` have the same rows. The exposures are divided by `scale`."""
    from sparsenmf.signatures.cohort import select  # it loads the compiler

    sums = reference.sum().to_numpy()
    usable = sums > 0
    if not usable.any():
        raise InputError("The reference is zero on all the features that the data shares with it.")
    W = reference.to_numpy()[:, usable] / sums[usable]
    problem = (Counts if are_counts else Measurements).of(values, W)
    selection = select(problem, seed, threads)
    H = selection.exposures
    factors = problem.totals * margins.reciprocal(H.sum(axis=1)) if are_counts else np.ones(len(H))
    index = pd.Index(samples, name="sample")

    def labelled(found: ndarray) -> pd.DataFrame:
        in_units = found * (factors / scale)[:, None] / sums[usable]
        frame = pd.DataFrame(in_units, index, reference.columns[usable])
        return frame.reindex(columns=reference.columns, fill_value=0.0)

    fit = _fit_table(values, W, H, are_counts).set_index(index)
    if not intervals:
        return Exposures(labelled(H), None, None, fit)
    bounds = np.array(in_order(partial(selection.interval, seed=seed), range(len(H)), threads))
    low = np.minimum(bounds[:, 0], H)
    return Exposures(labelled(H), labelled(low), labelled(np.maximum(bounds[:, 1], H)), fit)


def _mix(profile: ndarray, reference: ndarray) -> tuple[list[int], ndarray, float]:
    """A few of the reference's columns that add up to the profile: places, weights and cosine."""

    def fitted(places: list[int]) -> tuple[list[int], ndarray, float]:
        weights, distance = nnls(reference[:, places], profile)
        return (
            places,
            weights,
            float(np.sqrt(max(0, 1 - distance**2 / max(profile @ profile, 1e-300)))),
        )

    def widened(places: list[int]) -> tuple[list[int], ndarray, float]:
        tried = (fitted([*places, q]) for q in range(reference.shape[1]) if q not in places)
        return max(tried, key=lambda each: each[2])

    best = widened([])
    while len(best[0]) < min(_MOST_PARTS, reference.shape[1]):
        wider = widened(best[0])
        for place in wider[0][:-1]:  # an earlier part may have been a compromise
            wider = widened([q for q in wider[0] if q != place])
        if wider[2] < best[2] + _WORTH_NAMING:
            break
        best = wider
    return best


def _mixes(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, profile in ours.items():
        places, weights, cosine = _mix(profile.to_numpy(), theirs.to_numpy())
        parts = pd.Series(weights / max(weights.sum(), 1e-300), theirs.columns[places])
        if cosine < _NAMED_FROM or not profile.any():
            parts = pd.Series({NEW: 1.0})
        rows += [(name, part, share, cosine) for part, share in parts.sort_values()[::-1].items()]
    return pd.DataFrame(rows, columns=["component", "reference", "share", "cosine"])


def _matches(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Both hold the shared features. Each component's best matches come first."""
    cosines = unit_rows(ours.to_numpy().T) @ unit_rows(theirs.to_numpy().T).T
    not_in_data = (1 - theirs.sum()).clip(lower=0).round(12).to_numpy()
    not_in_reference = (1 - ours.sum()).clip(lower=0).round(12).to_numpy()
    rows = [
        (name, theirs.columns[p], cosines[q, p], not_in_data[p], not_in_reference[q])
        for q, name in enumerate(ours.columns)
        for p in np.argsort(-cosines[q], kind="stable")
    ]
    headings = ["component", "reference", "cosine", "weight_not_in_data", "weight_not_in_reference"]
    return pd.DataFrame(rows, columns=headings)


def match(data: Prepared, model: Model, source: Any, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Our components against the reference's, and the reference's in the samples."""
    shared, theirs = aligned(read_reference(source), data.features, source)
    ours = pd.DataFrame(model.W, model.features, model.names).iloc[shared]
    is_linear = not any(data.steps[step] for step in ("log", "tfidf", "baseline"))
    are_counts = is_linear and bool(channels.kind_of(data.features))
    found = []
    for span, values in data.pieces():
        values = margins.scaled(values[shared].astype(float), columns=1 / data.sample_scale[span])
        found.append(exposures(values, theirs, data.samples[span], are_counts, seed=seed))
    mixes = _mixes(ours, theirs)
    known = mixes[mixes.reference.isin(theirs.columns)]
    profiles = {
        name: theirs[rows.reference].to_numpy() @ rows.share.to_numpy()
        for name, rows in known.groupby("component", sort=False)
    }
    return {
        "reference_matches": _matches(ours, theirs),
        "reference_mixes": mixes,
        "reference_W": pd.DataFrame(profiles, ours.index.rename("feature")),
        "reference_H": pd.concat([each.H for each in found]),
        "reference_fit": pd.concat([each.fit for each in found]),
    }
