"""Write W and H of one point of a front on Foley et al.'s data."""

from pathlib import Path
from typing import Any

from sparsenmf.analysis.components.store import ReadStore
from sparsenmf.errors import unknown
from sparsenmf.experiments.fronts import Front
from sparsenmf.experiments.report.tsv import write_tables
from sparsenmf.papers import experiments
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    asked = snakemake.wildcards
    searches = experiments.foley(snakemake.params.config, asked.name).searches
    if asked.method not in searches:
        raise unknown("front", asked.method, searches)
    store = ReadStore.of(snakemake.input.data, snakemake.input.fits)
    front = Front.alone(store, searches[asked.method])
    write_tables(Path(snakemake.output[0]).parent, front.factors(asked.point))
