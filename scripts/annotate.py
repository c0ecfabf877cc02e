"""Match a data set's labels and sample sheet."""

from pathlib import Path
from typing import Any

from sparsenmf.data import storage
from sparsenmf.data.sample_sheet import annotations
from sparsenmf.fits.store import Store
from sparsenmf.pipeline.job import running
from sparsenmf.settings.stages import Sheets

snakemake: Any

with running(snakemake) as log:
    store = Store.beside(snakemake.input.data)
    store.open_shards(Path(snakemake.input.data).parent)
    found = annotations(store.names, Sheets(**snakemake.params.sheets))
    log.info("\n".join(found["notes"]))
    storage.save(snakemake.output[0], "annotations", found)
