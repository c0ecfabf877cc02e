"""Name a model's components as mixes of a reference's."""

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.optimize import nnls

from sparsenmf.data import margins
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.signatures import channels
from sparsenmf.signatures.exposures import exposures
from sparsenmf.signatures.reference import Reference, aligned, read_reference
from sparsenmf.solvers.factors import unit_rows

NEW = "new"
_NAMED_FROM = 0.9  # the cosine of a component to its mix
_WORTH_NAMING = 0.01  # the cosine that one more part must add
_MOST_PARTS = 4


def _mix(profile: ndarray, reference: ndarray) -> tuple[list[int], ndarray, float]:
    """Return the places, weights and cosine of a few columns that add up to the profile."""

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
    """Tabulate the cosines on the shared features, with each component's best matches first."""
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


def match(
    data: Prepared, model: Model, source: Reference, seed: int = 0
) -> tuple[dict[str, pd.DataFrame], str]:
    """Tabulate our components against the reference's, and its own in the samples, with a note."""
    shared, theirs, note = aligned(read_reference(source), data, source)
    ours = pd.DataFrame(model.W, model.features, model.names).iloc[shared]
    is_linear = not any(data.steps[step] for step in ("log", "tfidf", "baseline"))
    are_counts = is_linear and bool(channels.mutation_class(data.features))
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
    tables = {
        "reference_matches": _matches(ours, theirs),
        "reference_mixes": mixes,
        "reference_W": pd.DataFrame(profiles, ours.index.rename("feature")),
        "reference_H": pd.concat([each.H for each in found]),
        "reference_fit": pd.concat([each.fit for each in found]),
    }
    return tables, note
