"""Read and prepare one matrix."""

from typing import Any

from sparsenmf.analysis.plan.job import located
from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.settings.nouns import NOUNS
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake) as log:
    keys = located(snakemake.params.settings, snakemake)
    preparing = Preparing.from_plain(keys, snakemake.threads)
    folders = StudyFolders(snakemake.output.shards, snakemake.input.passes)
    data = preparing.prepared(keys["matrix"], folders)
    if not snakemake.input.passes and (shards := Shards.if_stored(data, folders)):
        shards.write_prepared()  # the files were small, so no other job is planned for this
    log.info(NOUNS["plain"].filled("\n".join(data.names.notes)))
    data.save(snakemake.output.data)
