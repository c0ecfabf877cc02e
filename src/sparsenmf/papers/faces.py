"""How local the basis images of the ORL faces are."""

import numpy as np
import pandas as pd

from sparsenmf.analysis.components.store import Store
from sparsenmf.errors import InputError
from sparsenmf.experiments.experiment import Experiment
from sparsenmf.experiments.tables import option_and_value

_VISIBLE = 0.1  # of an image's darkest pixel


def basis_images(
    store: Store, experiments: list[Experiment]
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """Return each setting's Wᵀ, and its `cover`: the mean share of pixels that an image shows."""
    rows = []
    bases = []
    for experiment in experiments:
        method = experiment.fitting.method
        option, value = option_and_value(experiment.fitting.options)
        setting = f"{method}-{option}{value!r}" if option else method
        runs = store.runs(experiment)
        if not runs.done:
            raise InputError(f"{setting} on the faces: {runs.failure}")
        run = runs.done[0]
        cover = (run.Wt > _VISIBLE * run.Wt.max(axis=1, keepdims=True)).mean()
        rows.append((setting, method, value, cover, run.error))
        bases.append(run.Wt)
    return pd.DataFrame(rows, columns=["setting", "method", "value", "cover", "error"]), bases
