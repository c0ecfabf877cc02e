"""Write W and H of one point of a front on Foley et al.'s data."""

from pathlib import Path
from typing import Any

from sparsenmf.experiments.fronts import Front
from sparsenmf.experiments.report.tsv import write_tables
from sparsenmf.experiments.runs import FittedMatrix, load_runs
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    search, rank_one = load_runs([snakemake.input.search, snakemake.input.rank_one])
    front = Front.alone(FittedMatrix.load(snakemake.input.data), search, rank_one)
    write_tables(Path(snakemake.output[0]).parent, front.factors(snakemake.wildcards.point))
