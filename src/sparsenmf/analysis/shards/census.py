"""Measure over all the shards those statistics of the preparation that a sample gets wrong."""

from dataclasses import replace
from functools import reduce

import numpy as np

from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.shards.study import Study
from sparsenmf.analysis.steps import cleaning
from sparsenmf.analysis.steps.preparation import Preparation, Statistics
from sparsenmf.analysis.steps.selection import Occurrence


def _with_gaps_known(study: Study, steps: Steps) -> tuple[Study, Statistics]:
    sums = np.zeros(len(study.names.features))
    counts = np.zeros_like(sums)
    for shard in study.each_shard():
        measured = len(shard.samples) - cleaning.gaps_by_feature(shard.values)
        sums += cleaning.feature_means(shard.values) * measured
        counts += measured
    means = dict(zip(study.names.features, (sums / counts.clip(1)).tolist(), strict=True))
    whole = counts == len(study.names.samples)
    if steps.missing == "drop" and not whole.all():
        study.names.notes.append(cleaning.dropped_note(whole))
        study = study.with_features(whole)
    return study, {"means": means}


def census(study: Study, steps: Steps) -> tuple[Study, Statistics]:
    """Return the study, less any features that are dropped for their gaps, and its statistics."""
    known: Statistics = {}
    if steps.missing in ("drop", "impute"):
        study, known = _with_gaps_known(study, steps)
    if steps.variation or steps.min_df or steps.max_df or steps.tfidf:
        cleaned = map(Preparation(steps, known).clean, study.each_shard())
        first = next(cleaned)
        has_range = bool(steps.variation)
        others = (Occurrence.of(each.values, has_range) for each in cleaned)
        found = reduce(Occurrence.joined, others, Occurrence.of(first.values, has_range))
        known |= Preparation(steps, known).filters(replace(first, notes=study.names.notes), found)
    return study, known
