"""Say which of a reference's components are in each sample, with no extraction."""

from __future__ import annotations  # so that help() shows the names of the types

import os
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Unpack

import numpy as np
import pandas as pd

from sparsenmf.analysis.model.projection import in_the_models_names
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.inputs import Data
from sparsenmf.analysis.report.signature_tables import typical_count
from sparsenmf.analysis.settings.config import checked_settings, listing_keys
from sparsenmf.analysis.settings.dataset import CLEANING_KEYS
from sparsenmf.analysis.settings.nouns import NOUNS, Nouns
from sparsenmf.analysis.settings.stages import Reading, Steps
from sparsenmf.analysis.settings.typed_keys import AssignKeys
from sparsenmf.analysis.shards.study import whole_matrix
from sparsenmf.analysis.signatures.exposures import Exposures, Profiles, cautions, exposures
from sparsenmf.analysis.signatures.reference import (
    Reference,
    aligned,
    digest,
    file_name,
    is_model,
    read_reference,
    require_regions,
)
from sparsenmf.analysis.steps.preparation import Preparation, fitted_part
from sparsenmf.analysis.steps.suitability import Scale, check_orientation, other_scale
from sparsenmf.data import matrices
from sparsenmf.data.file_record import recorded
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.errors import InputError, unknown
from sparsenmf.solvers.parallel import one_blas_thread, usable_cores
from sparsenmf.solvers.validation import whole_number

KEYS = [*vars(Reading()), *CLEANING_KEYS, "regions", "exclude_signatures", "seed"]
_LOSSES = ("kl", "frobenius")
_MOST_CHANNELS = 1000  # of a catalogue whose names we do not know. More are taken for genes.
_RARE = 3  # counts in a whole channel
_MOST_OBSERVED = 2_000_000  # values, or the page would be slow to open


@dataclass(frozen=True, repr=False)
class Assignment(Exposures):
    """The amount of each of a reference's components in each sample, with intervals.

    Attributes
    ----------
    H : DataFrame of shape (samples, components)
        The amounts, in the data's units. A component that a sample lacks is exactly zero.
    low, high : DataFrame or None
        The ends of their 95% intervals.
    fit : DataFrame
        Each sample's `total`, number of `components`, `cosine`, whether it is `unexplained`, and
        whether it has `too_few` mutations to be assigned.
    reference : dict
        The reference's `file` and `sha256`, and the `regions`, `exclude_signatures` and `loss`.
    notes, warnings : list of str
        What was done, and what to distrust.
    """

    reference: Plain
    notes: list[str]
    warnings: list[str]
    _profiles: Profiles | None
    _nouns: Nouns

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, the exposures' figure and report.html into a folder."""
        from sparsenmf.analysis.report.assignment_files import check_folder, write_assignment

        check_folder(Path(folder))
        record = {"reference": self.reference, "notes": self.notes, "warnings": self.warnings}
        with recorded(Path(folder)):
            write_assignment(Path(folder), self, record, self._profiles, self._nouns)

    def __repr__(self) -> str:
        found = typical_count(self.fit, self.H.shape[1], self.reference["file"], self._nouns)
        return "\n".join([found, *self.warnings])


def _prepared(
    matrix: LabelledMatrix, steps: Steps, source: Reference, checks: bool
) -> tuple[LabelledMatrix, LabelledMatrix, np.ndarray | float]:
    """Return the matrix and the reference on one scale, and each sample's scaling factor."""
    reference = read_reference(source)
    if not is_model(source) or channels.mutation_class(reference.features):
        return Preparation.learn(steps, matrix)[1].matrix, reference, 1.0
    model = Model.load(source)
    if model.adjustment:
        raise InputError(f"{source}: this model adjusts for batches. Use `project` with it.")
    given = {key: value for key, value in vars(steps).items() if key in KEYS and value}
    preparation = model.with_steps(**given).preparation
    matrix = in_the_models_names(model, matrix)
    if checks and (cause := other_scale(matrix, model.preparation.statistics, preparation.steps)):
        raise InputError(
            f"{matrix.source}: {cause}.\nGive data as raw as the model's. To score it as it is, "
            "set `expect: null`."
        )
    done = preparation.apply(matrix)
    scale = done.feature_scale
    fitted = done.matrix.with_features(scale > 0)
    fitted = replace(fitted, values=fitted_part(done.matrix.values, scale))
    known = reference.with_features(pd.Index(reference.features).get_indexer(fitted.features))
    return fitted, replace(known, values=known.values * scale[scale > 0, None]), done.sample_scale


def _is_catalogue(matrix: LabelledMatrix, source: Reference, kind: str | None) -> bool:
    """Return whether the values are counts of events in channels."""
    if kind == "signatures" or channels.mutation_class(matrix.features):
        return True
    if kind or is_model(source) or len(matrix.features) > _MOST_CHANNELS:
        return False
    return not (entries(matrix.values) % 1).any()


def _lists_what_it_saw(matrix: LabelledMatrix, reference: LabelledMatrix) -> bool:
    """Return whether a catalogue's absent channels had no counts, and were not just unmeasured.

    Under names that we do not know, it must have rare channels and no empty ones.
    """
    if channels.mutation_class(matrix.features):
        return True
    is_part = set(matrix.features) < set(reference.features)
    is_sparse = 0 < matrices.sums(matrix.values, 1).min() <= _RARE
    return is_part and is_sparse and len(reference.features) <= _MOST_CHANNELS


def _refuse_shares(matrix: LabelledMatrix) -> None:
    looks = Scale.measured(matrix.values)
    if not looks.is_whole and (looks.has_equal_totals or looks.largest <= 1):
        raise InputError(
            f"{matrix.source}: its values are shares, not counts, so their noise is not known.\n"
            "Give the counts, or set `loss: frobenius`."
        )


@listing_keys(KEYS)
def assign(
    data: Data,
    reference: Reference,
    *,
    loss: Literal["kl", "frobenius"] | None = None,
    intervals: bool = True,
    threads: int | None = None,
    **keys: Unpack[AssignKeys],
) -> Assignment:
    """Say which of a reference's components are in each sample, sparsely and with intervals.

    Parameters
    ----------
    data : path, list of paths, DataFrame, array, AnnData, or what `read_matrix` returns
        Features × samples, such as a catalogue of mutations, or a MAF with a column of contexts.
        It is not changed. Several files, a pattern or a sheet of paths are joined.
    reference : path or DataFrame
        Features × components, such as COSMIC's signatures; or a model.npz.
    loss : "kl" or "frobenius", optional
        For counts, or least squares. By default, mutation channels are counts, and so is any
        table of whole numbers with up to 1,000 features.
    intervals : bool
        They take most of the time. Without them, `low` and `high` are None.
    threads : int, optional
        Every core by default. The result is the same with any number.

    Other Parameters
    ----------------
    {keys}

    Returns
    -------
    Assignment
        `H`, and its 95% intervals `low` and `high`, as samples × components in the data's units.
        `fit` has each sample's `cosine`, and whether it is `unexplained`. `save` writes them.

    Examples
    --------
    >>> known = pd.DataFrame({"a": [8, 1, 1], "b": [1, 1, 8]}, index=["x", "y", "z"])
    >>> counts = pd.DataFrame({"tumour": [803, 98, 99]}, index=["x", "y", "z"])
    >>> assign(counts, known, loss="kl").H.round().to_dict("index")
    {'tumour': {'a': 1000.0, 'b': 0.0}}
    """
    for key in keys.keys() - KEYS:
        raise unknown("key for `assign`:", key, [*KEYS, "loss", "intervals"])
    if loss not in (None, *_LOSSES):
        raise unknown("loss", loss, _LOSSES)
    settings = checked_settings(keys)
    threads = usable_cores() if threads is None else whole_number("threads", threads, 1)
    checks = settings.is_checked
    matrix = whole_matrix(data, settings.reading, settings.steps, checks)
    check_orientation(matrix, settings.reading)
    matrix, of_reference, scale = _prepared(matrix, settings.steps, reference, checks)
    is_catalogue = _is_catalogue(matrix, reference, settings.reading.kind)
    are_counts = loss == "kl" if loss else is_catalogue
    if are_counts and checks:
        _refuse_shares(matrix)
    lacking_are_zero = is_catalogue and _lists_what_it_saw(matrix, of_reference)
    if settings.steps.absent:
        lacking_are_zero = settings.steps.absent == "zero"
    answering = settings.answering
    known = aligned(of_reference, reference, matrix, answering, lacking_are_zero)
    if answering.regions is None:
        require_regions(matrix, matrices.sums(matrix.values, 0))
    values = known.rows_of(matrix.values)
    seed = settings.fitting.seed
    with one_blas_thread():
        found = exposures(
            values, known.profiles, matrix.samples, are_counts, scale, intervals, seed, threads
        )
    are_mutations = settings.reading.kind == "signatures" or channels.mutation_class(
        matrix.features
    )
    nouns = NOUNS["signatures" if are_mutations else "plain"]
    features, components = known.profiles.shape
    how = "as overdispersed counts" if are_counts else "by least squares"
    fitted = (
        f"We fitted the reference's {components} {nouns.components} to {features:,} "
        f"{nouns.features}, {how}."
    )
    problems = cautions(found.H, found.fit, nouns)
    for problem in problems:
        warnings.warn(problem, RuntimeWarning, stacklevel=2)
    is_drawn = are_counts and features * len(matrix.samples) <= _MOST_OBSERVED
    return Assignment(
        **vars(found),
        reference={
            "file": file_name(reference),
            "sha256": digest(reference),
            "regions": answering.regions,
            "exclude_signatures": answering.excluded,
            "loss": "kl" if are_counts else "frobenius",
        },
        notes=[*map(nouns.filled, matrix.notes + known.notes), fitted],
        warnings=problems,
        _profiles=Profiles(known.profiles, matrices.dense(values)) if is_drawn else None,
        _nouns=nouns,
    )
