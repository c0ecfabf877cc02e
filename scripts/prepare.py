"""Read and prepare one matrix."""

from pathlib import Path
from typing import Any

import numpy as np

from sparsenmf.data.fingerprints import content_digest
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.pipeline.job import given_matrix, running
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.prepare.stage import Preparing
from sparsenmf.prepare.survey_sample import RoughFit
from sparsenmf.shards.tasks import FIRST_SAMPLE, ROUGH_FIT, Shards

snakemake: Any
with running(snakemake) as log:
    preparing = Preparing.from_plain(snakemake.params.settings)
    given = given_matrix(snakemake)
    folder = Path(snakemake.output[0]).parent
    if classes := snakemake.params.settings["classes"]:
        matrix = LabelledMatrix.load(given[0])
        matrix = matrix.with_samples(np.isin(matrix.sample_columns["label"], classes))
        data = preparing.whole(matrix, content_digest(Path(given[0])))
    elif snakemake.input.gathered and (folder / FIRST_SAMPLE).exists():
        shards = Shards.kept_in(folder, Prepared.load(folder / FIRST_SAMPLE))
        fit = RoughFit.load(folder / ROUGH_FIT) if preparing.rare_kinds else None
        data = preparing.surveyed_part(shards, fit)
    else:
        data = preparing.prepared(given, folder)
    log.info("\n".join(data.notes))
    data.save(snakemake.output[0])
