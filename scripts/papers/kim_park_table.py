"""Write one of Kim and Park's tables."""

from pathlib import Path
from typing import Any

from sparsenmf.experiments.report.grid_tables import write_grid
from sparsenmf.experiments.runs import FittedMatrix, load_runs
from sparsenmf.experiments.tables import cell_table, run_table
from sparsenmf.papers.kim_park import judged_layout, with_published
from sparsenmf.pipeline.config import read_yaml
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    stem = Path(snakemake.output[0]).with_suffix("")
    number = stem.name.removeprefix("table")
    data = Path(snakemake.input.data)
    columns = [runs.first(snakemake.params.restarts) for runs in load_runs(snakemake.input.cells)]
    runs = run_table(data.stem, FittedMatrix.load(data).labels, columns)
    cells = cell_table(runs, snakemake.params.runs)
    if number != "3":  # the paper prints the error in that table alone
        cells = cells[cells.measure != "error"]
    cells = with_published(cells, read_yaml(Path(snakemake.input.published)), stem.name)
    write_grid(stem, cells, judged_layout(cells, number, snakemake.params.runs))
