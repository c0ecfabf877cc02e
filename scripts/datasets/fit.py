"""Make one share of a block's runs."""

from typing import Any

from sparsenmf.analysis.components.store import Store
from sparsenmf.analysis.plan.blocks import experiments_of
from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.data.atomic_files import read_json
from sparsenmf.experiments.experiment import tasks_of
from sparsenmf.pipeline.job import running, share_of

snakemake: Any

with running(snakemake):
    recipe = snakemake.params.recipe
    store = Store(Prepared.load(snakemake.input.data, without=UNFITTED))
    summary = read_json(snakemake.input.summary[0]) if snakemake.input.summary else {}
    experiments = experiments_of(recipe, summary, store.data.values.shape)
    store.make(tasks_of(experiments)[share_of(snakemake)])
    store.write_block(snakemake.output[0])
