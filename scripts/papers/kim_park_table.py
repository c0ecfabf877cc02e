"""Write one of Kim and Park's tables."""

from pathlib import Path
from typing import Any

from sparsenmf.analysis.components.store import ReadStore
from sparsenmf.analysis.plan.blocks import experiments_of
from sparsenmf.analysis.settings.config import read_yaml
from sparsenmf.experiments.report.grid_tables import write_grid
from sparsenmf.experiments.tables import MEASURES, cell_table, run_table
from sparsenmf.papers.cells import judged_layout, with_published
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    number = snakemake.wildcards.number
    [(dataset, recipe)] = snakemake.params.study.items()
    runs = run_table(dataset, ReadStore.named(dataset, snakemake.input), experiments_of(recipe))
    measures = [*MEASURES[:2], "error", *MEASURES[2:]] if number == "3" else MEASURES
    cells = cell_table(runs, snakemake.params.runs, measures)
    cells = with_published(cells, read_yaml(Path(snakemake.input.published)), f"table{number}")
    stem = Path(snakemake.output[0]).with_suffix("")
    write_grid(stem, cells, judged_layout(cells, number, snakemake.params.runs))
