"""Write W and H of one point of a data set's front."""

from pathlib import Path
from typing import Any

from sparsenmf.compare.fronts import Front
from sparsenmf.fits.store import Store
from sparsenmf.model.saved_model import Model
from sparsenmf.pipeline.job import running
from sparsenmf.report.tsv import write_tables
from sparsenmf.settings.stages import Fitting

snakemake: Any

with running(snakemake):
    store = Store.beside(snakemake.input.data)
    front = Front.of_answer(
        store, Fitting(**snakemake.params.fitting), Model.load(snakemake.input.model)
    )
    write_tables(Path(snakemake.output[0]).parent, front.factors(snakemake.wildcards.point))
