"""Read one share of a study's files into shards."""

from typing import Any

from sparsenmf.data import sources
from sparsenmf.data.listing import listing
from sparsenmf.pipeline.job import located, running, share_of
from sparsenmf.settings.stages import Reading
from sparsenmf.shards.shelf import Shelf
from sparsenmf.shards.stored_files import Files

snakemake: Any

with running(snakemake):
    keys = located(snakemake.params.settings, snakemake)
    reading = Reading(**keys["reading"])
    files = Files(Shelf(snakemake.output[0]), reading, keys["duplicates"], keys["shards_from"])
    listed = listing(keys["matrix"], reading)
    files.read(listed.paths if listed else sources.expanded(keys["matrix"]), share_of(snakemake))
