"""Trace the budget path of a data set."""

import json
from pathlib import Path
from typing import Any

from sparsenmf.compare.fronts import Front
from sparsenmf.pipeline.job import running
from sparsenmf.render.comparison import write_front
from sparsenmf.render.explorer import explorer_front
from sparsenmf.results.model import Model
from sparsenmf.runs.store import Store
from sparsenmf.settings.stages import Fitting
from sparsenmf.storage import write_text

snakemake: Any

with running(snakemake):
    store = Store.beside(snakemake.input.data, snakemake.input.annotations)
    front = Front.of_answer(
        store, Fitting(**snakemake.params.fitting), Model.load(snakemake.input.model)
    )
    write_front(Path(snakemake.output[0]).parent, front, snakemake.wildcards.name)
    write_text(snakemake.output.explorer, json.dumps(explorer_front(front)))
