"""Write a data set's answer."""

from functools import partial
from pathlib import Path
from typing import Any

from sparsenmf.data.sample_sheet import load_annotations
from sparsenmf.fits.store import Store
from sparsenmf.model.result import conclude
from sparsenmf.pipeline.job import run_all, running
from sparsenmf.rank.survey import survey_ranks
from sparsenmf.report.dataset_files import write_result
from sparsenmf.report.tables import tabulated
from sparsenmf.settings.stages import Answering, Fitting, Sheets, Survey
from sparsenmf.shards.tasks import Shards

snakemake: Any

with running(snakemake):
    params = snakemake.params
    fitting = Fitting(**params.fitting)
    survey = Survey(**params.survey)
    annotations = load_annotations(snakemake.input.annotations)
    store = Store.beside(snakemake.input.data, annotations, snakemake.threads, is_whole=True)
    store.drop_other_data()
    if shards := Shards.of(store.data, Path(snakemake.input.data).parent, snakemake.threads):
        shards = shards.annotated(annotations)
        shards.drop_other_results()
    surveyed = survey_ranks(store, fitting, survey)
    stages = fitting, survey, Answering(**params.answering), Sheets(**params.sheets)
    result = tabulated(conclude(store, shards, surveyed, *stages, params.digest))
    folder = Path(snakemake.output.summary).parent
    write_result(folder, result, partial(run_all, cores=snakemake.threads))
