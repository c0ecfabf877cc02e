"""One share of a step that comes before a study is prepared: reading, scouting, or its pass."""

from pathlib import Path
from typing import Any

from sparsenmf import sources
from sparsenmf.data.prepared import Prepared
from sparsenmf.data.study.listing import listing
from sparsenmf.data.study.study import Study
from sparsenmf.pipeline.job import given_matrix, running, share_of
from sparsenmf.runs.covering import Scout
from sparsenmf.runs.passes import FIRST_SAMPLE, SCOUT, Shards
from sparsenmf.runs.preparing import Preparing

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
    elif step == "scout":
        (folder / SCOUT).unlink(missing_ok=True)
        study, digest = preparing.open(given, folder)
        if isinstance(study, Study):
            shards = Shards(*preparing.first_sample(study, digest), folder)
            shards.keep()
            shards.sample.save(folder / FIRST_SAMPLE)
            Scout.of(shards.sample, preparing.seed).save(folder / SCOUT)
    elif (folder / SCOUT).exists():
        shards = Shards.kept_in(folder, Prepared.load(folder / FIRST_SAMPLE))
        shards.make(Scout.load(folder / SCOUT), share_of(snakemake))
