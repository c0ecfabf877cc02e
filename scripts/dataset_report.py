"""Write a data set's report."""

from pathlib import Path
from typing import Any

from sparsenmf.data.atomic_files import read_json
from sparsenmf.pipeline.job import running
from sparsenmf.report.dataset_report import write_report
from sparsenmf.settings.dataset import Settings

snakemake: Any

with running(snakemake):
    settings = Settings.of(snakemake.params.entry, snakemake.params.seed)
    explored = list(map(read_json, snakemake.input.explorer))
    write_report(Path(snakemake.output[0]).parent, snakemake.wildcards.name, settings, explored)
