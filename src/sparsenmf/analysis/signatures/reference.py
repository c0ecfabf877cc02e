"""Read a reference, which is a labelled W, and give it the data's features, regions and scale."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read import channels, feature_names, inputs
from sparsenmf.analysis.read.sources import content_digest
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Answering, Reading
from sparsenmf.analysis.steps import cleaning
from sparsenmf.data import matrices, storage
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import LabelledMatrix, some_of
from sparsenmf.errors import InputError, unknown
from sparsenmf.solvers.arrays import Values

Reference: TypeAlias = PathLike | pd.DataFrame
_GENOMES_HAVE = 1000  # mutations or more, in the median tumour
# A trinucleotide's frequency in the human exome over that in the genome, by its first two bases,
# for A, C, G and T after them. From SigProfilerMatrixGenerator's counts for GRCh37.
_IN_THE_EXOME = {
    "AC": (0.831, 1.294, 2.196, 0.843),
    "CC": (1.262, 1.573, 3.343, 1.279),
    "GC": (1.272, 1.680, 3.224, 1.364),
    "TC": (0.933, 1.301, 2.513, 0.934),
    "AT": (0.460, 0.935, 0.864, 0.529),
    "CT": (0.625, 1.222, 1.380, 0.978),
    "GT": (0.816, 1.319, 1.160, 0.804),
    "TT": (0.488, 0.963, 0.813, 0.549),
}
_FEWEST_SHARED = 20  # features, unless the data has hardly more
_LEAST_SHARED = 0.25  # of the features of the data or of the reference, whichever has fewer
_LEAST_CHANNELS = 0.9  # of a catalogue's


def is_model(source: Reference) -> TypeGuard[PathLike]:
    """Return whether a reference is a saved model."""
    return isinstance(source, str | os.PathLike) and storage.format_of(source) == Model.FORMAT


def read_reference(source: Reference) -> LabelledMatrix:
    """Read a table or a saved model as features × components, with columns that sum to 1."""
    if is_model(source):
        model = Model.load(source)
        return LabelledMatrix(model.W, model.features, model.names, model.feature_columns)
    matrix = inputs.read(source, Reading())
    if channels.mutation_class(matrix.samples):
        matrix = matrix.transposed()
    try:
        matrix = cleaning.without_gaps(cleaning.unique_ids(matrix, None), None, None)
        W = matrices.dense(cleaning.without_negatives(matrix, None).values)
    except InputError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{cause}\nA reference needs unique names and whole, non-negative columns."
        ) from None
    return replace(matrix, values=W * matrices.reciprocal(W.sum(axis=0)))


def file_name(source: Reference) -> str | None:
    """Return a reference's file name without its folders, or None for a table in memory."""
    return Path(source).name if isinstance(source, str | os.PathLike) else None


def digest(source: Reference) -> str:
    """Return the SHA-256 of a reference's file, or of a table's text."""
    if isinstance(source, str | os.PathLike):
        return content_digest(Path(source))
    return hashlib.sha256(pd.DataFrame(source).to_csv().encode()).hexdigest()


def require_regions(catalogue: LabelledMatrix, totals: ndarray) -> None:
    """Ask what was sequenced if the catalogue may be of exomes, since no fit can tell."""
    median = np.median(totals)
    mutation_class = channels.mutation_class(catalogue.features)
    if mutation_class == channels.SUBSTITUTIONS and median < _GENOMES_HAVE:
        raise InputError(
            f"{catalogue.source}: its median tumour has {median:,.0f} mutations, so these may be "
            "exomes or panels. A reference that was made from whole genomes, as COSMIC's usual "
            "files are, would give them wrong signatures.\nFor exomes or panels and a genome's "
            "reference, set `regions: exome`. For whole genomes, or a reference that was made for "
            "what you sequenced, set `regions: same`."
        )


def for_exomes(profiles: pd.DataFrame) -> pd.DataFrame:
    """Convert a genome's profiles of the 96 channels to those that an exome would show."""
    names = channels.standard(list(profiles.index))
    factors = [_IN_THE_EXOME[name[0] + name[2]]["ACGT".index(name[6])] for name in names]
    converted = profiles.mul(factors, axis=0)
    return converted / converted.sum().replace(0, 1)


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
        f"The reference has {match.count:,} of the {sizes[0]:,} {SLOT.features}, matched by "
        f"{match.by}."
    ]
    profiles = pd.DataFrame(reference.values, reference.features, reference.samples)
    if keys.exclude_signatures:
        profiles = _without(profiles, keys.excluded, name)
        notes.append(f"We left out {some_of(keys.excluded, 30)} (`exclude_signatures`).")
    if keys.regions == "exome":
        _check_conversion(mutation_class, source, name)
        profiles = for_exomes(profiles)
        notes.append("The reference was converted for exomes (`regions: exome`).")
    places = np.flatnonzero(match.places >= 0)
    rows = match.places[places]
    names = [data.features[place] for place in places]
    left_out = np.setdiff1d(np.arange(sizes[1]), rows)
    if lacking_are_zero and len(left_out):
        rows = np.concatenate([rows, left_out])
        names += list(profiles.index[left_out])
        notes.append(
            f"The data leaves out {len(left_out):,} of the reference's {SLOT.features}, which "
            "count as zero (see `absent`)."
        )
    return Aligned(places, profiles.iloc[rows].set_axis(names), notes)
