"""Prepare one share of a study's shards."""

from typing import Any

from sparsenmf.pipeline.job import running, share_of
from sparsenmf.prepare.prepared import UNFITTED, Prepared
from sparsenmf.shards.shelf import Shelf
from sparsenmf.shards.tasks import Shards

snakemake: Any

with running(snakemake):
    shelf = Shelf(snakemake.output[0], [snakemake.input.shards, *snakemake.input.passes])
    data = Prepared.load(snakemake.input.data, without=["values", *UNFITTED])
    if shards := Shards.of(data, shelf):
        shards.write_prepared(share_of(snakemake))
