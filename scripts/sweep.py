"""Do one share of a step that takes a sample's answer to the whole study."""

from pathlib import Path
from typing import Any

from sparsenmf.fits.store import Store
from sparsenmf.groups.design import ladders_for
from sparsenmf.groups.grouping import surveyed_atlas
from sparsenmf.groups.placement import Atlas
from sparsenmf.model.result import ranks_shown
from sparsenmf.model.solution import Start, solve
from sparsenmf.pipeline.job import running, share_of
from sparsenmf.rank.survey import survey_ranks
from sparsenmf.settings.stages import Answering, Fitting, Survey
from sparsenmf.shards.refining import Refining
from sparsenmf.shards.scoring import Scoring
from sparsenmf.shards.tasks import Shards

snakemake: Any


def starting_fit(store: Store, fitting: Fitting, survey: Survey, answering: Answering) -> Start:
    """Fit the surveyed samples at the answer's rank."""
    surveyed = survey_ranks(store, fitting, survey)
    k, ranks = ranks_shown(store, surveyed, fitting, survey, answering)
    return Start.of(store, ranks[k], fitting, survey, answering)


with running(snakemake):
    fitting = Fitting(**snakemake.params.fitting)
    survey = Survey(**snakemake.params.survey)
    answering = Answering(**snakemake.params.answering)
    store = Store.beside(snakemake.input.data, is_whole=True)
    folder = Path(snakemake.input.data).parent
    refining_file = folder / "start.npz"
    scoring_file = folder / "scoring.npz"
    atlas_file = folder / "atlas.npz"
    step = snakemake.wildcards.step
    if shards := Shards.of(store.data, folder):
        if step == "start":
            refining_file.unlink(missing_ok=True)
            start = starting_fit(store, fitting, survey, answering)
            if start.can_be_refined:
                start.refining.save(refining_file)
        elif step == "settle":
            start = starting_fit(store, fitting, survey, answering)
            Scoring.of(solve(start, shards, fitting, answering)).save(scoring_file)
            atlas, _ = surveyed_atlas(store, ladders_for(fitting, survey, answering))
            atlas.save(atlas_file)
        elif step == "score":
            shards.make(Scoring.load(scoring_file), share_of(snakemake))
            shards.make(Atlas.load(atlas_file), share_of(snakemake))
        elif refining_file.exists():
            earlier = int(step.removeprefix("refine")) - 1
            shards.make(Refining.load(refining_file).after(earlier, shards), share_of(snakemake))
