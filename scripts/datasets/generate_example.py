"""Generate the example's matrix."""

from typing import Any

from sparsenmf.data.planted import example
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    example(snakemake.params.seed).save(snakemake.output[0])
