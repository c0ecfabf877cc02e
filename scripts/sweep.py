"""One share of a step that takes a sample's answer to the whole study."""

from pathlib import Path
from typing import Any

from sparsenmf.fits.store import Store
from sparsenmf.groups.design import ladders_for
from sparsenmf.groups.grouping import atlas_of
from sparsenmf.groups.placement import Atlas
from sparsenmf.model.result import ranks_shown
from sparsenmf.model.solution import first_pass, solve
from sparsenmf.pipeline.job import running, share_of
from sparsenmf.rank.survey import survey_ranks
from sparsenmf.settings.stages import Answering, Fitting, Survey
from sparsenmf.shards.refining import Refining
from sparsenmf.shards.scoring import Scoring

snakemake: Any
with running(snakemake):
    params = snakemake.params
    settings = Fitting(**params.fitting), Survey(**params.survey), Answering(**params.answering)
    store = Store.beside(snakemake.input.data, is_whole=True)
    folder = Path(snakemake.input.data).parent
    start = folder / "start.npz"
    scoring = folder / "scoring.npz"
    atlas = folder / "atlas.npz"
    step = snakemake.wildcards.step
    if shards := store.shards:
        if step == "start":
            start.unlink(missing_ok=True)
            k, ranks = ranks_shown(store, survey_ranks(store, *settings[:2]), *settings)
            if first := first_pass(store.data, ranks[k], *settings):
                first.save(start)
        elif step == "settle":
            k, ranks = ranks_shown(store, survey_ranks(store, *settings[:2]), *settings)
            Scoring.of(solve(store.data, ranks[k], *settings, shards=shards)).save(scoring)
            atlas_of(store, ladders_for(*settings)).save(atlas)
        elif step == "score":
            shards.make(Scoring.load(scoring), share_of(snakemake))
            shards.make(Atlas.load(atlas), share_of(snakemake))
        elif start.exists():
            earlier = int(step.removeprefix("refine")) - 1
            shards.make(Refining.load(start).after(earlier, shards), share_of(snakemake))
