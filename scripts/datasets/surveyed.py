"""Write a data set's surveyed samples, as the papers' experiments take them."""

from typing import Any

from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.experiments.design import Fitting
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    data = Prepared.load(snakemake.input[0], without=UNFITTED)
    data.for_experiments(Fitting(**snakemake.params.sampling)).save(snakemake.output[0])
