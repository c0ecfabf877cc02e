"""Read and prepare one matrix."""

from typing import Any

from sparsenmf.analysis.plan.job import located
from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.shards.shelf import Shelf
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake) as log:
    keys = located(snakemake.params.settings, snakemake)
    preparing = Preparing.from_plain(keys)
    shelf = Shelf(snakemake.output.shards, snakemake.input.passes)
    data = preparing.prepared(keys["matrix"], shelf, snakemake.threads)
    if not snakemake.input.passes and (shards := Shards.of(data, shelf)):
        shards.write_prepared()  # the files were small, so no other job is planned for this
    log.info("\n".join(data.notes))
    data.save(snakemake.output.data)
