"""Whether a new cohort's batch is the model's batch of that name, or only its namesake."""

from dataclasses import replace

import numpy as np

from sparsenmf.analysis.model.projection import batch_names, prepared
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.steps.preparation import fitted_part
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import sample_of

_MOST_SAMPLES = 1000  # of a batch, by which it is judged
_CLEARLY = 2  # times the squared misfit that a new batch's own factors and chance would leave


def _misfits(model: Model, batch: LabelledMatrix) -> tuple[float, float]:
    """Return the squared length of a batch's mean residual, and what chance would make it."""
    done = prepared(model, batch)
    values = fitted_part(done.matrix.values, done.feature_scale)
    W = fitted_part(model.W[model.places(done)], done.feature_scale)
    H = model.scores(done)
    mean = values.mean(axis=1) - W @ H.mean(axis=1)
    squares = Matrix.from_values(values).squared_error(np.ascontiguousarray(W.T), H)
    return float(mean @ mean), squares / H.shape[1] ** 2


def _forgetting(model: Model, name: str) -> Model:
    assert model.adjustment
    names = [each if each != name else "" for each in model.adjustment.names]
    return replace(model, adjustment=replace(model.adjustment, names=names))


def without_namesakes(model: Model, matrix: LabelledMatrix) -> tuple[Model, list[str]]:
    """Return the model less the batches whose factors do not suit their namesakes, and notes."""
    if not model.adjustment:
        return model, []
    of_each = np.array(batch_names(model.adjustment.columns, matrix))
    notes = []
    for name in sorted(set(of_each.tolist()) & set(model.adjustment.names)):
        members = np.flatnonzero(of_each == name)
        batch = matrix.with_samples(members[sample_of(len(members), _MOST_SAMPLES, 0)])
        as_known, _ = _misfits(model, batch)
        if as_known > _CLEARLY * sum(_misfits(_forgetting(model, name), batch)):
            model = _forgetting(model, name)
            notes.append(f'The factors of the model\'s batch "{name}" do not suit its namesake.')
        else:
            notes.append(f'The batch "{name}" got the factors of the model\'s batch of that name.')
    return model, notes
