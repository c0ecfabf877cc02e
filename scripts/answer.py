"""Write a data set's answer."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sparsenmf.fits.store import Store
from sparsenmf.model.result import conclude
from sparsenmf.pipeline.job import run_all, running
from sparsenmf.rank.survey import survey_ranks
from sparsenmf.report import dataset_files
from sparsenmf.settings.stages import Answering, Fitting, Sheets, Survey

snakemake: Any

with running(snakemake):
    params = snakemake.params
    fitting = Fitting(**params.fitting)
    survey = Survey(**params.survey)
    store = Store.beside(
        snakemake.input.data, snakemake.input.annotations, snakemake.threads, is_whole=True
    )
    store.drop_other_data()
    surveyed = survey_ranks(store, fitting, survey)
    answering = Answering(**params.answering)
    result = conclude(store, surveyed, fitting, survey, answering, Sheets(**params.sheets))
    result = replace(result, settings_digest=params.digest)
    folder = Path(snakemake.output.summary).parent
    dataset_files.drop_outdated(folder)
    run_all(dataset_files.writers(folder, result), snakemake.threads)
