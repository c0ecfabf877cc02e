"""Prepare one share of a study's shards."""

from typing import Any

from sparsenmf.analysis.plan.job import share_of
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    folders = StudyFolders(snakemake.output[0], [snakemake.input.shards, *snakemake.input.passes])
    data = Prepared.load(snakemake.input.data, without=["values", *UNFITTED])
    if shards := Shards.if_stored(data, folders):
        shards.write_prepared(share_of(snakemake))
