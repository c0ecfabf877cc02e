"""Do one share of a step that takes a sample's answer to the whole study."""

from typing import Any

from sparsenmf.analysis.components.choice import usual_rank
from sparsenmf.analysis.components.overfit import Overfit
from sparsenmf.analysis.groups.grouping import surveyed_atlas
from sparsenmf.analysis.groups.positions import Atlas
from sparsenmf.analysis.model.scoring import Scoring
from sparsenmf.analysis.model.solution import FitInMemory, Refining, solve
from sparsenmf.analysis.plan.job import share_of
from sparsenmf.analysis.settings.design import ladders_for
from sparsenmf.analysis.settings.stages import Answering, Survey
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.survey.store import ReadStore, Store
from sparsenmf.experiments.design import Fitting
from sparsenmf.pipeline.job import running

snakemake: Any


def fit_in_memory(
    store: Store, fitting: Fitting, survey: Survey, answering: Answering
) -> FitInMemory:
    """Fit the surveyed samples at the answer's rank."""
    overfit = Overfit.load(snakemake.input.overfit)
    k = answering.k or usual_rank(overfit, survey)
    return FitInMemory.from_overfit(store.data, overfit, k, fitting, answering)


with running(snakemake):
    fitting = Fitting(**snakemake.params.fitting)
    survey = Survey(**snakemake.params.survey)
    answering = Answering(**snakemake.params.answering)
    store = ReadStore.from_files(snakemake.input.data, snakemake.input.fits, is_whole=True)
    folders = StudyFolders(snakemake.output[0], [snakemake.input.shards, *snakemake.input.passes])
    step = snakemake.wildcards.step
    if shards := Shards.if_stored(store.data, folders, is_spread=True):
        if step == "start":
            in_memory = fit_in_memory(store, fitting, survey, answering)
            if in_memory.can_be_refined:
                in_memory.refining.save(folders.new("start.npz"))
        elif step == "settle":
            in_memory = fit_in_memory(store, fitting, survey, answering)
            Scoring.from_solution(solve(in_memory, shards, fitting, answering)).save(
                folders.new("scoring.npz")
            )
            ladders = ladders_for(fitting, survey, answering, store.data.preparation.steps.tfidf)
            atlas, _ = surveyed_atlas(store.data, store.runs(ladders))
            atlas.save(folders.new("atlas.npz"))
        elif step == "score":
            shards.write_results(Scoring.load(folders.path("scoring.npz")), share_of(snakemake))
            shards.write_results(Atlas.load(folders.path("atlas.npz")), share_of(snakemake))
        elif "start.npz" in folders:
            earlier = int(step.removeprefix("refine")) - 1
            refining = Refining.load(folders.path("start.npz")).after(earlier, shards)
            shards.write_results(refining, share_of(snakemake))
