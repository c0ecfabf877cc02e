"""A matrix prepared with `adjust`, and whether that removed the only groups that it had."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.groups.evidence import crossed
from sparsenmf.analysis.groups.partitions import Partitions
from sparsenmf.analysis.groups.positions import Ladder
from sparsenmf.analysis.prepare.batch_correction import LogScale, batch_factors
from sparsenmf.analysis.settings.thresholds import CLEAR_FROM
from sparsenmf.analysis.steps.batches import Batches
from sparsenmf.analysis.steps.preparation import Preparation, Statistics
from sparsenmf.analysis.steps.prepared import Prepared, prepared_from
from sparsenmf.data.labelled import LabelledMatrix, some_of
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting
from sparsenmf.solvers.seeds import sample_of

_SMALLEST_BATCH = 3
_SAMPLES_TO_TELL = 500  # whether the groups are the batches


def _groups_are_batches(plain: Prepared, codes: ndarray, fitting: Fitting) -> bool:
    """Return whether the unadjusted groups part the batches, and leave each of them whole."""
    places = sample_of(len(codes), _SAMPLES_TO_TELL, fitting.seed)
    values = plain.values[:, places]
    positions = Ladder.fit(values, plain.preparation.steps, fitting, number=1).positions(values)
    counts = crossed(codes[places], Partitions(positions, fitting.seed).best())
    is_parted = len(set(counts.argmax(axis=1))) > 1
    return bool(is_parted and counts.max(axis=1).sum() >= CLEAR_FROM * counts.sum())


def _check_batches(names: ndarray, sizes: ndarray) -> None:
    if sizes.min() < _SMALLEST_BATCH:
        raise InputError(
            f'`adjust`: the batch "{names[sizes.argmin()]}" has {sizes.min()} of the samples, and '
            "its factors would erase what they have of their own. Join it to another batch."
        )
    if len(names) == 1:
        raise InputError(f'`adjust`: every sample is in the batch "{names[0]}". Leave it out.')


def adjusted(
    matrix: LabelledMatrix,
    plain: Prepared,
    of_each: list[str],
    adjust: list[str],
    known: Statistics,
    fitting: Fitting,
) -> Prepared:
    """Prepare `matrix` again, with a factor for the batch `of_each` sample. `plain` has none."""
    steps = plain.preparation.steps
    names, codes, sizes = np.unique(of_each, return_inverse=True, return_counts=True)
    _check_batches(names, sizes)
    unit_factors = Batches(codes, plain.features, np.ones((len(plain.features), len(names))))
    _, first = Preparation.learn(steps, matrix, unit_factors, known)
    values = first.cleaned.values
    scale = LogScale.of(values, steps.log)
    factors, reference = batch_factors(values, codes, scale, first.feature_scale > 0)
    known = known | {"batch_scale": vars(scale)}
    preparation, done = Preparation.learn(
        steps, matrix, replace(unit_factors, factors=factors), known
    )
    done.matrix.notes.insert(
        len(done.cleaned.notes),
        f"Each feature was adjusted for the {len(names)} batches of {some_of(adjust)} (`adjust`).",
    )
    return replace(
        prepared_from(preparation, done, plain.digest),
        adjust=adjust,
        batch_names=names.tolist(),
        batch_codes=codes,
        batch_factors=factors,
        batch_reference=reference,
        groups_were_batches=_groups_are_batches(plain, codes, fitting),
    )
