"""Write one part of a data set's comparison."""

from pathlib import Path
from typing import Any

from sparsenmf.data.atomic_files import read_json
from sparsenmf.fits.store import Store
from sparsenmf.pipeline import rounds
from sparsenmf.pipeline.job import running
from sparsenmf.report.comparison import Compared

snakemake: Any

with running(snakemake):
    store = Store.beside(snakemake.input.data, snakemake.input.annotations)
    design = rounds.design_of(snakemake.params.recipe, read_json(snakemake.input.summary))
    figure = Path(snakemake.output[0])
    Compared(snakemake.wildcards.name, store, design).write(figure.parent, figure.stem)
