"""Make all the runs of one cell, or of one front."""

from dataclasses import replace
from typing import Any

from sparsenmf.data.atomic_files import read_json
from sparsenmf.experiments.design import Experiment
from sparsenmf.experiments.fitting import Runner
from sparsenmf.experiments.runs import FittedMatrix, Runs, save_runs
from sparsenmf.pipeline.job import marked, running
from sparsenmf.progress import announce

snakemake: Any

with running(snakemake) as log:
    experiment = Experiment.from_plain(snakemake.params.experiment)
    if ranks := snakemake.input.get("found_ranks"):  # on a user's data, the answer may decide k
        experiment = replace(experiment, k=read_json(ranks)[snakemake.wildcards.k])
    announce("Running the experiments")
    runner = Runner(FittedMatrix.load(snakemake.input.data).values)
    located = experiment
    files = snakemake.input.get("function")
    if files and files[0].endswith(".py"):  # a storage may have moved it
        name = str(experiment.function).rpartition(":")[2]
        located = replace(experiment, function=f"{files[0]}:{name}")
    runs = Runs(experiment, [runner.run(located, number) for number in range(experiment.runs)])
    save_runs(snakemake.output[0], [runs])
    for problem in runs.problems_of_a_function():
        log.warning("\n%s", marked(problem))
