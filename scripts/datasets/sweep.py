"""Do one share of a step that takes a sample's answer to the whole study."""

from typing import Any

from sparsenmf.analysis.components.choice import usual_rank
from sparsenmf.analysis.components.overfit import Overfit
from sparsenmf.analysis.groups.design import ladders_for
from sparsenmf.analysis.groups.grouping import surveyed_atlas
from sparsenmf.analysis.groups.placement import Atlas
from sparsenmf.analysis.model.refining import Refining
from sparsenmf.analysis.model.scoring import Scoring
from sparsenmf.analysis.model.solution import Start, solve
from sparsenmf.analysis.plan.job import share_of
from sparsenmf.analysis.settings.stages import Answering, Survey
from sparsenmf.analysis.shards.shelf import Shelf
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.survey.store import ReadStore, Store
from sparsenmf.experiments.design import Fitting
from sparsenmf.pipeline.job import running

snakemake: Any


def starting_fit(store: Store, fitting: Fitting, survey: Survey, answering: Answering) -> Start:
    """Fit the surveyed samples at the answer's rank."""
    overfit = Overfit.load(snakemake.input.overfit)
    k = answering.k or usual_rank(overfit, survey)
    return Start.of(store.data, overfit, k, fitting, answering)


with running(snakemake):
    fitting = Fitting(**snakemake.params.fitting)
    survey = Survey(**snakemake.params.survey)
    answering = Answering(**snakemake.params.answering)
    store = ReadStore.from_files(snakemake.input.data, snakemake.input.fits, is_whole=True)
    shelf = Shelf(snakemake.output[0], [snakemake.input.shards, *snakemake.input.passes])
    step = snakemake.wildcards.step
    if shards := Shards.of(store.data, shelf, is_spread=True):
        if step == "start":
            start = starting_fit(store, fitting, survey, answering)
            if start.can_be_refined:
                start.refining.save(shelf.new("start.npz"))
        elif step == "settle":
            start = starting_fit(store, fitting, survey, answering)
            Scoring.of(solve(start, shards, fitting, answering)).save(shelf.new("scoring.npz"))
            ladders = ladders_for(fitting, survey, answering, store.data.steps["tfidf"])
            atlas, _ = surveyed_atlas(store.data, store.runs(ladders))
            atlas.save(shelf.new("atlas.npz"))
        elif step == "score":
            shards.write_results(Scoring.load(shelf.path("scoring.npz")), share_of(snakemake))
            shards.write_results(Atlas.load(shelf.path("atlas.npz")), share_of(snakemake))
        elif "start.npz" in shelf:
            earlier = int(step.removeprefix("refine")) - 1
            refining = Refining.load(shelf.path("start.npz")).after(earlier, shards)
            shards.write_results(refining, share_of(snakemake))
