"""Make all the runs of one cell, or of one front."""

from dataclasses import replace
from typing import Any

from sparsenmf.data.atomic_files import read_json
from sparsenmf.experiments.design import Experiment
from sparsenmf.experiments.fitting import Runner
from sparsenmf.experiments.runs import FittedMatrix, Runs, save_runs
from sparsenmf.pipeline.job import running
from sparsenmf.progress import announce

snakemake: Any

with running(snakemake):
    experiment = Experiment.from_plain(snakemake.params.experiment)
    if ranks := snakemake.input.get("found_ranks"):  # on a user's data, the answer may decide k
        experiment = replace(experiment, k=read_json(ranks)[snakemake.wildcards.k])
    announce("Running the experiments")
    runner = Runner(FittedMatrix.load(snakemake.input.data).values)
    runs = [runner.run(experiment, number) for number in range(experiment.runs)]
    save_runs(snakemake.output[0], [Runs(experiment, runs)])
