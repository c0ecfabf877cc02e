"""Bring a reference into line with the data: the same features, regions and signatures."""

import os
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.read import channels, feature_names
from sparsenmf.analysis.settings.stages import Answering
from sparsenmf.analysis.signatures import regions
from sparsenmf.analysis.signatures.reference import Reference, file_name
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, some_of
from sparsenmf.errors import InputError, unknown
from sparsenmf.solvers.arrays import Values

_FEWEST_SHARED = 20  # features, unless the data has hardly more
_LEAST_SHARED = 0.25  # of the features of the data or of the reference, whichever has fewer
_LEAST_CHANNELS = 0.9  # of a catalogue's


@dataclass(frozen=True)
class Aligned:
    """A reference's `profiles`, as features × components.

    Their first rows are the data's features at `places`. Any others are channels that the data
    leaves out, because they had no mutations.
    """

    places: ndarray
    profiles: pd.DataFrame
    notes: list[str]

    def rows_of(self, values: Values) -> Values:
        """Return the data's values for the rows of `profiles`."""
        if left_out := len(self.profiles) - len(self.places):
            return np.pad(matrices.dense(values[self.places]), ((0, left_out), (0, 0)))
        return values[self.places]


def _common_class(reference: LabelledMatrix, data: feature_names.Named, name: str) -> str | None:
    ours = channels.mutation_class(data.features)
    theirs = channels.mutation_class(reference.features)
    if ours != theirs:
        classes = [each or "no mutation channels" for each in (theirs, ours)]
        raise InputError(
            f"{name}: it is of {classes[0]} ({some_of(reference.features, 2)}), but the data is "
            f"of {classes[1]} ({some_of(data.features, 2)}). Give a reference of the data's kind."
        )
    return ours


def _fewest_to_share(ours: int, theirs: int, are_channels: bool) -> float:
    """Return how many features must be shared. A few can be fitted perfectly by anything."""
    if are_channels:
        return _LEAST_CHANNELS * ours
    return max(min(_FEWEST_SHARED, ours / 2), _LEAST_SHARED * min(ours, theirs))


def _without(profiles: pd.DataFrame, excluded: list[str], name: str) -> pd.DataFrame:
    for each in excluded:
        if each not in profiles:
            raise InputError(f"{name}: {unknown('name in `exclude_signatures`:', each, profiles)}")
    if set(excluded) == set(profiles):
        raise InputError(f"{name}: `exclude_signatures` leaves none of its components.")
    return profiles.drop(columns=excluded)


def _check_conversion(mutation_class: str | None, source: Reference, name: str) -> None:
    if mutation_class != channels.SUBSTITUTIONS:
        raise InputError(
            f"{name}: `regions: exome` converts only the 96 channels of single-base "
            "substitutions. Set `regions: same`, which takes the reference as it is."
        )
    if "exome" in (file_name(source) or "").lower():
        raise InputError(
            f"{name}: by its name it is for exomes already, and `regions: exome` would convert "
            "it twice. Set `regions: same`, or rename the file if it is for genomes."
        )


def aligned(
    reference: LabelledMatrix,
    source: Reference,
    data: feature_names.Named,
    keys: Answering,
    lacking_are_zero: bool,
) -> Aligned:
    """Match a reference to the data, or refuse it if the two share too few features."""
    name = str(source) if isinstance(source, str | os.PathLike) else "The reference"
    mutation_class = _common_class(reference, data, name)
    match = feature_names.match(data, reference)
    sizes = len(data.features), len(reference.features)
    if match.count < _fewest_to_share(*sizes, bool(mutation_class)):
        raise InputError(
            f"{name}: {match.count or 'none'} of its features ({some_of(reference.features, 3)}) "
            f"{'are' if match.count > 1 else 'is'} in the data, which has {sizes[0]:,} "
            f"({some_of(data.features, 3)}). That is too few to fit it. It needs features in "
            "rows, under ids or symbols that the data has."
        )
    notes = [
        f"The reference has {match.count:,} of the {sizes[0]:,} features, matched by {match.by}."
    ]
    profiles = pd.DataFrame(reference.values, reference.features, reference.samples)
    if keys.exclude_signatures:
        profiles = _without(profiles, keys.excluded, name)
        notes.append(f"We left out {some_of(keys.excluded, 30)} (`exclude_signatures`).")
    if keys.regions == "exome":
        _check_conversion(mutation_class, source, name)
        profiles = regions.for_exomes(profiles)
        notes.append("The reference was converted for exomes (`regions: exome`).")
    places = np.flatnonzero(match.places >= 0)
    rows = match.places[places]
    names = [data.features[place] for place in places]
    left_out = np.setdiff1d(np.arange(sizes[1]), rows)
    if lacking_are_zero and len(left_out):
        rows = np.concatenate([rows, left_out])
        names += list(profiles.index[left_out])
        notes.append(
            f"The data leaves out {len(left_out):,} of the reference's features, which count as "
            "zero (see `absent`)."
        )
    return Aligned(places, profiles.iloc[rows].set_axis(names), notes)
