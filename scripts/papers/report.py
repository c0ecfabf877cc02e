"""Write the papers' report."""

from typing import Any

from sparsenmf.papers.report import write_papers_report
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    write_papers_report(snakemake.output[0], dict(snakemake.input.items()), snakemake.params.config)
