"""Do one share of a step before a study is prepared: reading, sampling or searching."""

from pathlib import Path
from typing import Any

from sparsenmf.data import sources
from sparsenmf.data.listing import listing
from sparsenmf.pipeline.job import given_matrix, running, share_of
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.prepare.stage import Preparing
from sparsenmf.prepare.survey_sample import RoughFit
from sparsenmf.shards.study import Study
from sparsenmf.shards.tasks import FIRST_SAMPLE, ROUGH_FIT, Shards

snakemake: Any
with running(snakemake):
    preparing = Preparing.from_plain(snakemake.params.settings)
    given = given_matrix(snakemake)
    folder = Path(snakemake.output[0]).parents[1]
    step = snakemake.wildcards.step
    if step == "read":
        listed = listing(given, preparing.reading)
        for path in (listed.paths if listed else sources.expanded(given))[share_of(snakemake)]:
            preparing.files(folder).read(path)
    elif step == "sample":
        for earlier in (FIRST_SAMPLE, ROUGH_FIT):
            (folder / earlier).unlink(missing_ok=True)
        study, digest = preparing.open(given, folder)
        if isinstance(study, Study):
            shards = Shards(*preparing.first_sample(study, digest), folder)
            shards.keep()
            shards.sample.save(folder / FIRST_SAMPLE)
            if fit := preparing.rough_fit(shards.sample):
                fit.save(folder / ROUGH_FIT)
    elif (folder / ROUGH_FIT).exists():
        shards = Shards.kept_in(folder, Prepared.load(folder / FIRST_SAMPLE))
        shards.make(RoughFit.load(folder / ROUGH_FIT), share_of(snakemake))
