"""Match a data set's labels and sample sheet."""

from typing import Any

from sparsenmf.data import storage
from sparsenmf.data.sample_sheet import annotations
from sparsenmf.pipeline.job import located, running
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.settings.stages import Sheets
from sparsenmf.shards.shelf import Shelf
from sparsenmf.shards.tasks import Shards

snakemake: Any

with running(snakemake) as log:
    data = Prepared.load(snakemake.input.data, without=["values", "all_values"])
    shards = Shards.of(data, Shelf(earlier=[snakemake.input.shards]))
    sheets = Sheets(**located(snakemake.params.sheets, snakemake))
    found = annotations(shards.study.names if shards else data, sheets)
    log.info("\n".join(found["notes"]))
    storage.save(snakemake.output[0], "annotations", found)
