"""Choose the rank, make those fits that no other job has made, and write them all."""

from typing import Any

from sparsenmf.analysis.components.choice import overfit_for, usual_rank
from sparsenmf.analysis.plan.blocks import experiments_of
from sparsenmf.analysis.settings.stages import Survey
from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.analysis.survey.ranks import survey_ranks
from sparsenmf.analysis.survey.store import Store
from sparsenmf.experiments.design import Fitting
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    fitting = Fitting(**snakemake.params.fitting)
    survey = Survey(**snakemake.params.survey)
    store = Store(Prepared.load(snakemake.input.data, without=UNFITTED), snakemake.threads)
    store.read(snakemake.input.fits)
    overfit = overfit_for(store.data, fitting, survey.min_gain, snakemake.threads)
    overfit.save(snakemake.output.overfit)
    survey_ranks(store, fitting, survey, [usual_rank(overfit, survey)])
    store.make_all(experiments_of(snakemake.params.ladders))
    store.write(snakemake.output.fits)
