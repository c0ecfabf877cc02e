"""Obtain one of the papers' data sets."""

from contextlib import chdir
from typing import Any

from sparsenmf.papers.download import obtain
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake) as log:
    with chdir(snakemake.params.workdir):  # the sources lie outside any shadow folder
        matrix = obtain(snakemake.wildcards.name, snakemake.params.sources)
    log.info("served by %s", matrix.source)
    matrix.save(snakemake.output[0])
