"""Say which of a reference's components are in each sample, with no extraction."""

from __future__ import annotations  # so that help() shows the names of the types

import os
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Unpack

import numpy as np
import pandas as pd

from sparsenmf.api.key_help import listing_keys
from sparsenmf.data.inputs import Data
from sparsenmf.data.labelled import LabelledMatrix, some_of
from sparsenmf.errors import InputError, unknown
from sparsenmf.model.new_features import in_the_models_names
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare.preparation import Preparation, fitted_part
from sparsenmf.prepare.suitability import Scale, check_orientation, other_scale
from sparsenmf.settings.config import checked_settings
from sparsenmf.settings.stages import Reading, Steps
from sparsenmf.settings.typed_keys import AssignKeys
from sparsenmf.shards.study import whole_matrix
from sparsenmf.signatures import channels
from sparsenmf.signatures.exposures import Exposures, exposures
from sparsenmf.signatures.reference import Reference, aligned, is_model, read_reference
from sparsenmf.solvers.parallel import one_blas_thread, usable_cores
from sparsenmf.solvers.validation import whole_number

KEYS = [*vars(Reading()), "duplicates", "missing", "absent", "negatives", "seed"]
_LOSSES = ("kl", "frobenius")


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
        Each sample's `total`, number of `components`, `cosine`, and whether it is `unexplained`.
    notes, warnings : list of str
        What was done, and what to distrust.
    """

    notes: list[str]
    warnings: list[str]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write H.tsv, low.tsv, high.tsv, fit.tsv, the exposures' figure and report.html."""
        from sparsenmf.report.assignment_files import check_folder, write_assignment

        check_folder(Path(folder))
        write_assignment(Path(folder), self, self.notes, self.warnings)

    def __repr__(self) -> str:
        samples, components = self.H.shape
        median = self.fit.components.median()
        found = f"{samples:,} samples, with a median of {median:g} of {components} components each."
        return "\n".join([found, *self.warnings])


def _prepared(
    matrix: LabelledMatrix, steps: Steps, source: Reference, checks: bool
) -> tuple[LabelledMatrix, LabelledMatrix, np.ndarray | float]:
    """Return the matrix and the reference on one scale, and each sample's scaling factor."""
    reference = read_reference(source)
    if not is_model(source) or channels.mutation_class(reference.features):
        return Preparation.learn(steps, matrix)[1].matrix, reference, 1.0
    model = Model.load(source)
    if model.adjust:
        raise InputError(f"{source}: this model adjusts for batches. Use `project` with it.")
    given = {key: value for key, value in vars(steps).items() if key in KEYS and value}
    preparation = replace(model, steps=model.steps | given).preparation
    matrix = in_the_models_names(model, matrix)
    if checks and (cause := other_scale(matrix, model.statistics, preparation.steps)):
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
        Features × samples, such as a catalogue of mutations. It is not changed. Several files, a
        pattern or a sheet of paths are joined, as by `analyze`.
    reference : path or DataFrame
        Features × components, such as COSMIC's signatures; or a model.npz.
    loss : "kl" or "frobenius", optional
        For counts, or least squares. By default, mutation channels are counts.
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
    shared, known, matched = aligned(of_reference, matrix, reference)
    are_counts = loss == "kl" if loss else bool(channels.mutation_class(matrix.features))
    values = matrix.values[shared]
    looks = Scale.of(values)
    if (
        are_counts
        and checks
        and not looks.is_whole
        and (looks.has_equal_totals or looks.largest <= 1)
    ):
        raise InputError(
            f"{matrix.source}: its values are shares, not counts, so their noise is not known.\n"
            "Give the counts, or set `loss: frobenius`."
        )
    with one_blas_thread():
        found = exposures(
            values,
            known,
            matrix.samples,
            are_counts,
            scale,
            intervals,
            settings.fitting.seed,
            threads,
        )
    how = "as overdispersed counts" if are_counts else "by least squares"
    notes = [
        *matrix.notes,
        matched,
        f"Fitted {known.shape[1]} components on {len(shared):,} features, {how}.",
    ]
    problems = []
    if unexplained := list(found.fit.index[found.fit.unexplained]):
        problems.append(
            f"The reference does not explain {len(unexplained):,} of the samples: "
            f"{some_of(unexplained)}."
        )
    for problem in problems:
        warnings.warn(problem, RuntimeWarning, stacklevel=2)
    return Assignment(**vars(found), notes=notes, warnings=problems)
