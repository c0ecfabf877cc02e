"""Make all the fits of a small matrix's survey."""

from typing import Any

from sparsenmf.fits.store import Store
from sparsenmf.pipeline.blocks import experiments_of
from sparsenmf.pipeline.job import running
from sparsenmf.prepare.prepared import UNFITTED, Prepared
from sparsenmf.rank.design import experiments_at, first_ranks
from sparsenmf.rank.survey import first_round
from sparsenmf.settings.stages import Fitting, Survey

snakemake: Any

with running(snakemake):
    fitting = Fitting(**snakemake.params.fitting)
    survey = Survey(**snakemake.params.survey)
    store = Store(Prepared.load(snakemake.input.data, without=UNFITTED), snakemake.threads)
    store.make_all(experiments_of(snakemake.params.ladders))
    # A search fits its first round to choose its second.
    ranks = first_round(store, fitting, survey)[1] if survey.ranks is None else first_ranks(survey)
    store.make_all(experiments_at(ranks, fitting, survey))
    store.write_block(snakemake.output[0])
