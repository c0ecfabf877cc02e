"""Pick the ranks of a search's second round, from what its first round found."""

import json
from typing import Any

from sparsenmf.data.atomic_files import write_text
from sparsenmf.fits.store import ReadStore
from sparsenmf.pipeline.job import running
from sparsenmf.rank.survey import Search
from sparsenmf.settings.stages import Fitting, Survey

snakemake: Any

with running(snakemake):
    store = ReadStore.of(snakemake.input.data, snakemake.input.fits)
    params = snakemake.params
    ranks = Search(store, Fitting(**params.fitting), Survey(**params.survey)).first_round()
    write_text(snakemake.output[0], json.dumps({"ranks": ranks}))
