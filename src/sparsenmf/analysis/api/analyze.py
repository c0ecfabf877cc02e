"""Run the whole analysis: read, check, prepare, choose the rank, and answer."""

from __future__ import annotations  # so that help() shows the names of the types

import tempfile
import weakref
from collections.abc import Callable
from contextlib import nullcontext
from typing import Unpack

from sparsenmf.analysis.api.answer import Answer, answer_from
from sparsenmf.analysis.api.project import require_files
from sparsenmf.analysis.components.choice import overfit_for
from sparsenmf.analysis.prepare.keeping import annotations_of
from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.read import inputs
from sparsenmf.analysis.read.feature_lists import read_gene_sets
from sparsenmf.analysis.read.inputs import Data
from sparsenmf.analysis.report.files import name_for
from sparsenmf.analysis.settings.config import checked_settings, listing_keys
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.design import ladders_for
from sparsenmf.analysis.settings.typed_keys import Keys, Preset
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.signatures.naming import aligned_reference
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.analysis.survey.store import Store
from sparsenmf.errors import InputError
from sparsenmf.progress import shown
from sparsenmf.solvers.own import OwnMethod
from sparsenmf.solvers.parallel import same_bits_as_a_job, together, usable_cores
from sparsenmf.solvers.validation import whole_number


@listing_keys(list(Settings.declared()))
def analyze(
    data: Data,
    *,
    preset: Preset | None = None,
    threads: int | None = None,
    progress: bool = True,
    **keys: Unpack[Keys],
) -> Answer:
    """Prepare a matrix, find its components and its groups, and say how sure they are.

    This is the analysis of `sparsenmf run` and of the workflow, and gives the same tables.

    Parameters
    ----------
    data : path, list of paths, AnnData, DataFrame, array, or what `read_matrix` returns
        Features × samples, except for an AnnData. It is not changed. A path may be a pattern, or a
        sample sheet with a column of paths. Shards go to the system's temporary folder.
    preset : str, optional
        A field's usual preparation and method. It sets the keys under "Presets", and yours win.
    threads : int, optional
        Every core by default. The answer is the same with any number.
    progress : bool
        Whether to show the stage and the rank that the work is at.

    Other Parameters
    ----------------
    {keys}

    Presets
    -------
    {presets}

    Returns
    -------
    Answer
        With `k`, `evidence`, `W`, `H`, `groups`, `tables` and `summary`, and the methods `at`,
        `plot`, `annotate` and `save`.

    Raises
    ------
    InputError
        If the data or a key cannot be used.

    Examples
    --------
    >>> from sparsenmf import example
    >>> answer = analyze(example(seed=1), progress=False)
    >>> answer.k, answer.evidence
    (3, 'clear')
    """
    if "matrix" in keys:
        raise InputError("Give the matrix as the first argument, without `matrix=`.")
    entry: dict[str, object] = {"preset": preset, **keys} if preset else {**keys}
    settings = checked_settings(entry | {"matrix": data} if inputs.are_paths(data) else entry)
    for cohort in settings.validating.cohorts.values():
        require_files(cohort)
    if comparison := settings.comparing.comparison:
        for function in comparison.functions:
            OwnMethod.load(function)  # a mistake must not cost the fits
    threads = usable_cores() if threads is None else whole_number("threads", threads, 1)
    name = name_for(data) if inputs.are_paths(data) else "matrix"
    with shown() if progress else nullcontext():
        return answer_for(name, data, settings, threads)


def answer_for(
    name: str,
    data: Data,
    settings: Settings,
    threads: int,
    new_store: Callable[[Prepared, int], Store] = Store,
) -> Answer:
    """Run the stages of `analyze`. `new_store` may give a store that already holds some runs."""
    with same_bits_as_a_job():
        scratch = tempfile.TemporaryDirectory(prefix="sparsenmf-")
        preparing = Preparing.from_plain(settings.preparing, threads)
        folders = StudyFolders(scratch.name)
        prepared = preparing.prepared(data, folders)
        if shards := Shards.if_stored(prepared, folders, threads):
            shards.write_prepared()
        known = annotations_of(prepared, folders, settings.sheets)
        # A mistake in these files must not cost the fits.
        read_gene_sets(settings.answering.gene_sets, prepared.names)
        if settings.answering.reference is not None:
            aligned_reference(prepared, settings.answering)
        store = new_store(prepared.annotated(known), threads)
        weakref.finalize(store, scratch.cleanup)  # the shards last as long as some answer does
        ladders = ladders_for(
            settings.fitting, settings.survey, settings.answering, prepared.preparation.steps.tfidf
        )
        overfit, _ = together(
            lambda: overfit_for(prepared, settings.fitting, settings.survey.min_gain, threads),
            lambda: store.runs(ladders),
            threads,
        )
        return answer_from(name, settings, store, shards and shards.annotated(known), overfit)
