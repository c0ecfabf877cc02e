"""Tabulate and draw the sweeps of SNMF/PGD and CNMF."""

from pathlib import Path
from typing import Any

import pandas as pd

from sparsenmf.compare.tables import run_table
from sparsenmf.fits.store import Store
from sparsenmf.papers.kim_park_figures import sweep_figure
from sparsenmf.pipeline.job import running
from sparsenmf.pipeline.rounds import experiments_of
from sparsenmf.report import drawing
from sparsenmf.report.tsv import write_tsv

snakemake: Any

with running(snakemake):
    study = snakemake.params.study
    runs = pd.concat(
        run_table(dataset, Store.beside(path), experiments_of(study[dataset]))
        for dataset, path in zip(study, snakemake.input.data, strict=True)
    )
    write_tsv(snakemake.output.tsv, runs.drop(columns="seconds"))
    drawing.save_as(sweep_figure(runs), Path(snakemake.output[0]).with_suffix(""))
