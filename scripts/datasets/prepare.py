"""Read and prepare one matrix."""

from pathlib import Path
from typing import Any

import numpy as np

from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.read.fingerprints import content_digest
from sparsenmf.analysis.shards.shelf import Shelf
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.pipeline.job import located, running

snakemake: Any

with running(snakemake) as log:
    keys = located(snakemake.params.settings, snakemake)
    preparing = Preparing.from_plain(keys)
    shelf = Shelf(snakemake.output.shards, snakemake.input.passes)
    if keys["classes"]:
        matrix = LabelledMatrix.load(keys["matrix"][0])
        matrix = matrix.with_samples(np.isin(matrix.sample_columns["label"], keys["classes"]))
        data = preparing.whole(matrix, content_digest(Path(keys["matrix"][0])))
    else:
        data = preparing.prepared(keys["matrix"], shelf, snakemake.threads)
    if not snakemake.input.passes and (shards := Shards.of(data, shelf)):
        shards.write_prepared()  # the files were small, so no other job is planned for this
    log.info("\n".join(data.notes))
    data.save(snakemake.output.data)
