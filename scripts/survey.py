"""Choose the rank, make those fits that no other job has made, and write them all."""

from typing import Any

from sparsenmf.fits.store import Store
from sparsenmf.pipeline.blocks import experiments_of
from sparsenmf.pipeline.job import running
from sparsenmf.prepare.prepared import UNFITTED, Prepared
from sparsenmf.rank.choice import overfit_for, usual_rank
from sparsenmf.rank.survey import survey_ranks
from sparsenmf.settings.stages import Fitting, Survey

snakemake: Any

with running(snakemake):
    fitting = Fitting(**snakemake.params.fitting)
    survey = Survey(**snakemake.params.survey)
    store = Store(Prepared.load(snakemake.input.data, without=UNFITTED), snakemake.threads)
    for path in snakemake.input.fits:
        store.read_block(path)
    overfit = overfit_for(store.data, fitting, survey.min_gain, snakemake.threads)
    overfit.save(snakemake.output.overfit)
    survey_ranks(store, fitting, survey, [usual_rank(overfit, survey)])
    store.make_all(experiments_of(snakemake.params.ladders))
    store.write_block(snakemake.output.fits)
