"""Trace the budget path of a data set."""

import json
from pathlib import Path
from typing import Any

from sparsenmf.compare.fronts import Front
from sparsenmf.data.atomic_files import write_text
from sparsenmf.fits.store import Store
from sparsenmf.model.saved_model import Model
from sparsenmf.pipeline.job import running
from sparsenmf.report.comparison import write_front
from sparsenmf.report.explorer import explorer_front
from sparsenmf.settings.stages import Fitting

snakemake: Any

with running(snakemake):
    store = Store.beside(snakemake.input.data, snakemake.input.annotations)
    front = Front.of_answer(
        store, Fitting(**snakemake.params.fitting), Model.load(snakemake.input.model)
    )
    write_front(Path(snakemake.output[0]).parent, front, snakemake.wildcards.name)
    write_text(snakemake.output.explorer, json.dumps(explorer_front(front)))
