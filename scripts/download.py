"""Obtain one of the papers' data sets."""

from pathlib import Path
from typing import Any

from sparsenmf.papers.download import obtain
from sparsenmf.pipeline.job import running
from sparsenmf.settings.config import load

snakemake: Any

with running(snakemake) as log:
    # Not a param: where the data came from changes no result, and so must rerun nothing.
    sources = load(snakemake.config, Path(snakemake.scriptdir).parent)["sources"]
    matrix = obtain(snakemake.wildcards.name, sources)
    log.info("served by %s", matrix.source)
    matrix.save(snakemake.output[0])
