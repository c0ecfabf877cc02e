"""Tabulate and draw the sweeps of SNMF/PGD and CNMF."""

from pathlib import Path
from typing import Any

import pandas as pd

from sparsenmf.analysis.components.store import ReadStore
from sparsenmf.analysis.plan.blocks import experiments_of
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.tables import run_table
from sparsenmf.papers.kim_park_figures import sweep_figure
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    runs = pd.concat(
        run_table(dataset, ReadStore.named(dataset, snakemake.input), experiments_of(recipe))
        for dataset, recipe in snakemake.params.study.items()
    )
    write_tsv(snakemake.output.tsv, runs.drop(columns="seconds"))
    drawing.save_as(sweep_figure(runs), Path(snakemake.output[0]).with_suffix(""))
