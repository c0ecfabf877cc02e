"""Make one share of a block's runs."""

from typing import Any

from sparsenmf.analysis.plan.blocks import experiments_of
from sparsenmf.analysis.plan.job import share_of
from sparsenmf.analysis.settings.design import tasks_of
from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.analysis.survey.store import Store
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    recipe = snakemake.params.recipe
    store = Store(Prepared.load(snakemake.input.data, without=UNFITTED))
    experiments = experiments_of(recipe, store.data.values.shape)
    store.make(tasks_of(experiments)[share_of(snakemake)])
    store.write(snakemake.output[0])
