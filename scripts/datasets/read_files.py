"""Read one share of a study's files into shards."""

from typing import Any

from sparsenmf.analysis.plan.job import located, share_of
from sparsenmf.analysis.read import sources
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.analysis.shards.files import Files, StudyFolders
from sparsenmf.analysis.shards.joining import listing
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    keys = located(snakemake.params.settings, snakemake)
    reading = Reading(**keys["reading"])
    files = Files(
        StudyFolders(snakemake.output[0]), reading, keys["duplicates"], keys["shards_from"]
    )
    listed = listing(keys["matrix"], reading)
    files.read(listed.paths if listed else sources.expanded(keys["matrix"]), share_of(snakemake))
