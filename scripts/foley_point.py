"""Write W and H of one point of a front on Foley et al.'s data."""

from pathlib import Path
from typing import Any

from sparsenmf.compare.fronts import Front
from sparsenmf.errors import unknown
from sparsenmf.fits.store import ReadStore
from sparsenmf.papers import experiments
from sparsenmf.pipeline.job import running
from sparsenmf.report.tsv import write_tables

snakemake: Any

with running(snakemake):
    asked = snakemake.wildcards
    searches = experiments.foley(snakemake.params.config, asked.name).searches
    if asked.method not in searches:
        raise unknown("front", asked.method, searches)
    store = ReadStore.of(snakemake.input.data, snakemake.input.fits)
    front = Front.alone(store, searches[asked.method])
    write_tables(Path(snakemake.output[0]).parent, front.factors(asked.point))
