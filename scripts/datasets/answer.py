"""Write a data set's answer."""

import json
from pathlib import Path
from typing import Any

from sparsenmf.analysis.components.overfit import Overfit
from sparsenmf.analysis.findings.result import conclude
from sparsenmf.analysis.plan.job import located
from sparsenmf.analysis.read.sample_sheet import load_annotations
from sparsenmf.analysis.report.dataset_files import write_result
from sparsenmf.analysis.report.tables import tabulated
from sparsenmf.analysis.settings.comparison import rank_to_compare
from sparsenmf.analysis.settings.stages import Answering, Sheets, Survey
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.survey.store import ReadStore
from sparsenmf.data.atomic_files import read_json, write_text
from sparsenmf.experiments.design import Fitting
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    params = snakemake.params
    fitting = Fitting(**params.fitting)
    survey = Survey(**params.survey)
    answering = Answering(**located(params.answering, snakemake))
    inputs = snakemake.input
    annotations = load_annotations(inputs.annotations)
    store = ReadStore.from_files(
        inputs.data, inputs.fits, annotations, snakemake.threads, is_whole=True
    )
    folders = StudyFolders(earlier=[inputs.shards, *inputs.passes])
    if shards := Shards.if_stored(
        store.data, folders, snakemake.threads, is_spread=bool(inputs.passes)
    ):
        shards = shards.annotated(annotations)
    overfit = Overfit.load(inputs.overfit)
    stages = fitting, survey, answering, Sheets(**params.sheets)
    result = tabulated(conclude(store, shards, overfit, *stages, params.digest), snakemake.threads)
    folder = Path(snakemake.output.summary).parent
    write_result(folder, result, snakemake.threads)
    for declared in snakemake.output.folders:  # the ids may have shown that there are no genes
        Path(declared).mkdir(exist_ok=True)
    found = {"_answer": result.k, "_compared": rank_to_compare(read_json(snakemake.output.summary))}
    write_text(snakemake.output.found_ranks, json.dumps(found))
