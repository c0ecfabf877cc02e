"""Make one share of a round's runs."""

from typing import Any

from sparsenmf.data.atomic_files import read_json
from sparsenmf.fits.experiment import tasks_of
from sparsenmf.fits.store import Store
from sparsenmf.pipeline import rounds
from sparsenmf.pipeline.job import running, share_of

snakemake: Any

with running(snakemake):
    store = Store.beside(snakemake.input.data)
    found = {"shape": store.data.values.shape}
    for path in snakemake.input.awaited:
        found |= read_json(path)
    tasks = tasks_of(rounds.experiments_of(snakemake.params.recipe, found))
    store.make(tasks[share_of(snakemake)])
