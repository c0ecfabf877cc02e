"""Tabulate and draw the sweeps of SNMF/PGD and CNMF."""

from pathlib import Path
from typing import Any

import pandas as pd

from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.runs import FittedMatrix, load_runs
from sparsenmf.experiments.tables import run_table
from sparsenmf.papers.figures import sweep_figure
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    labels = FittedMatrix.load(snakemake.input.data).labels
    runs = pd.concat(
        run_table(dataset, labels, load_runs(snakemake.input[dataset]))
        for dataset in ("allaml_scaled", "allaml")
    )
    write_tsv(snakemake.output.tsv, runs.drop(columns="seconds"))
    drawing.save_as(sweep_figure(runs), Path(snakemake.output[0]).with_suffix(""))
