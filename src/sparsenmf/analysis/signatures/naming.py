"""Name a model's components as mixes of a reference's."""

from typing import cast

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.optimize import nnls

from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read import channels
from sparsenmf.analysis.settings.stages import Answering
from sparsenmf.analysis.signatures.exposures import exposures
from sparsenmf.analysis.signatures.reference import (
    Aligned,
    Reference,
    aligned,
    digest,
    read_reference,
    require_regions,
)
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows

NEW = "new"
_NAMED_FROM = 0.9  # the cosine of a component to its mix
_WORTH_NAMING = 0.01  # the cosine that one more part must add
_MOST_PARTS = 4


def _percentages(shares: pd.Series) -> str:
    return " + ".join(f"{share:.0%} {name}" for name, share in shares.items())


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


def _as_sums(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Fit each of the reference's profiles as a sum of ours. Return the shares and the cosines."""
    shares = {}
    cosines = {}
    for name, profile in theirs.loc[:, theirs.any()].items():
        weights, distance = nnls(ours.to_numpy(), profile.to_numpy(), maxiter=10_000)
        amounts = weights * ours.sum()
        shares[name] = amounts / max(amounts.sum(), 1e-300)
        cosines[name] = np.sqrt(max(0, 1 - distance**2 / (profile @ profile)))
    return pd.DataFrame(shares), pd.Series(cosines)


def _mixes(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each component as a mix of the reference's, or as the most of one of them.

    Where two processes share channels, a factorization can give all of that part to one. The
    other is then recognised only when it is `completed_by` a little of the first.
    """
    shares, sum_cosines = _as_sums(ours, theirs)
    rows = []
    for name, profile in ours.items():
        places, weights, cosine = _mix(profile.to_numpy(), theirs.to_numpy())
        parts = pd.Series(weights / max(weights.sum(), 1e-300), theirs.columns[places])
        completed_by = ""
        mostly_this = sum_cosines[shares.loc[name] > 0.5]
        if mostly_this.max() >= max(cosine + _WORTH_NAMING, _NAMED_FROM):
            whole = mostly_this.idxmax()
            parts = pd.Series({whole: 1.0})
            cosine = mostly_this[whole]
            others = shares[whole].drop(name).nlargest(_MOST_PARTS)
            completed_by = _percentages(others[others >= others.max() / 10])
        if cosine < _NAMED_FROM or not profile.any():
            parts = pd.Series({NEW: 1.0})
        ordered = parts.sort_values()[::-1]
        rows += [(name, part, share, cosine, completed_by) for part, share in ordered.items()]
    return pd.DataFrame(rows, columns=["component", "reference", "share", "cosine", "completed_by"])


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


def _is_catalogue(data: Prepared) -> bool:
    return data.origin.reading.get("kind") == "signatures" or bool(
        channels.mutation_class(data.features)
    )


def aligned_reference(data: Prepared, keys: Answering) -> Aligned:
    """Read a data set's reference and match it. Its errors and questions need no fit."""
    source = cast(Reference, keys.reference)
    is_unfiltered = all(data.preparation.statistics["kept"].values())
    lacking_are_zero = (
        _is_catalogue(data) and is_unfiltered and data.preparation.steps.absent != "unmeasured"
    )
    found = aligned(read_reference(source), source, data.names, keys, lacking_are_zero)
    if keys.regions is None:
        require_regions(data.names, data.totals)
    return found


def _descriptions(mixes: pd.DataFrame, nearest: pd.DataFrame) -> pd.DataFrame:
    """Name each component by its mix, and by its best single match where the mix hides that."""
    rows = []
    for best in nearest.itertuples():
        parts = mixes[mixes.component == best.component]
        first = parts.iloc[0]
        name = " + ".join(parts.reference)
        mix = "" if name == NEW else _percentages(parts.set_index("reference").share)
        if first.completed_by:
            mix = f"{name}, if completed by {first.completed_by}"
        elif mix and best.reference not in list(parts.reference):
            name += f" (nearest: {best.reference})"
        rows.append((name, best.reference, best.cosine, mix, first.cosine))
    return pd.DataFrame(rows, columns=["name", "best_match", "best_cosine", "mix", "mix_cosine"])


def match(
    data: Prepared, model: Model, keys: Answering, seed: int = 0
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame, list[str]]:
    """Compare our components with the reference's, and assign its own to the samples.

    Return the tables, the columns that describe each of our components, and notes.
    """
    reference = aligned_reference(data, keys)
    theirs = reference.profiles.rename_axis("feature")
    ours = pd.DataFrame(reference.rows_of(model.W), theirs.index, model.names)
    steps = data.preparation.steps
    is_linear = not (steps.log or steps.tfidf or steps.baseline)
    are_counts = is_linear and _is_catalogue(data)

    def exposures_of(span: slice, values: Values) -> pd.DataFrame:
        values = reference.rows_of(values).astype(float)
        values = matrices.scaled(values, columns=1 / data.sample_scale[span])
        return exposures(values, theirs, data.samples[span], are_counts, seed=seed)

    found = list(data.by_piece(exposures_of))
    mixes = _mixes(ours, theirs)
    known = mixes[mixes.reference.isin(theirs.columns)]
    profiles = {
        name: theirs[rows.reference].to_numpy() @ rows.share.to_numpy()
        for name, rows in known.groupby("component", sort=False)
    }
    matches = _matches(ours, theirs)
    nearest = matches.groupby("component", sort=False).head(1)
    tables = {
        "reference_matches": matches,
        "reference_mixes": mixes,
        "reference_W": pd.DataFrame(profiles, theirs.index),
        "reference_nearest": theirs[nearest.reference].set_axis(model.names, axis=1),
        "reference_H": pd.concat([each.H for each in found]),
        "reference_fit": pd.concat([each.fit for each in found]),
    }
    sha256 = digest(cast(Reference, keys.reference))
    notes = [*reference.notes, f"The reference's SHA-256 is {sha256}."]
    return tables, _descriptions(mixes, nearest), notes
