"""Summarise a result for summary.json."""

from itertools import compress

import numpy as np

from sparsenmf.analysis.findings.donors import likely_donor
from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.groups.sample_map import map_method
from sparsenmf.analysis.read.feature_names import unsplit
from sparsenmf.analysis.read.follow_up import censored_times
from sparsenmf.analysis.report.artefacts import flag_texts
from sparsenmf.analysis.report.findings import cautions, group_reason, headline
from sparsenmf.analysis.report.nouns import nouns_of
from sparsenmf.analysis.report.rank_wording import rank_reason
from sparsenmf.analysis.report.summary_format import VERSION, Summary
from sparsenmf.experiments.scores import agreement

_SCALINGS = {
    "length": (
        "the component in which it scores highest, once every component's weights are scaled to "
        "the same length"
    ),
    "sum": "the component of which it has the largest share",
    "samples": (
        "the component in which it scores highest, once every component's scores are scaled to "
        "the same length"
    ),
}


def _rare_components(result: Result) -> list[str]:
    """Return the components that have most of their weight in one rare group."""
    shares = result.solution.shares
    is_rare = np.zeros(result.k, bool)
    for group in np.flatnonzero(result.grouping.is_rare):
        inside = shares[:, result.grouping.shown.groups == group].sum(axis=1)
        is_rare |= inside > shares.sum(axis=1) / 2
    return list(compress(result.solution.model.names, is_rare))


def summary_of(result: Result) -> Summary:
    """Return a result's findings, with the sentences that explain them."""
    data = result.data
    solution = result.solution
    grouping = result.grouping
    nouns = nouns_of(result)
    labels = data.labels or []
    classes = len(set(labels) - {""})
    return {
        "version": VERSION,
        "k": result.k,
        "recommended_k": result.recommendation.k,
        "surveyed_k": result.k,
        "rare_components": _rare_components(result),
        "evidence": result.evidence,
        "reason": rank_reason(result.recommendation, result.overfit.rank, nouns),
        "rank_evidence": result.rank_evidence,
        "groups": grouping.shown.count,
        "recommended_groups": grouping.recommended.count,
        "group_reason": group_reason(result),
        "continuum": None,  # no test of this holds on real data; `solid` says where the gaps are
        "kind": result.kind,
        "nouns": nouns.name,
        "lead": result.lead,
        "cautions": cautions(result),
        "headline": headline(result),
        "features": len(data.features),
        "features_read": len(set(unsplit(data).features)) + len(data.filtered_out),
        "fitted_features": int(np.count_nonzero(data.feature_scale)),
        "map_method": map_method(grouping),
        "samples": len(data.samples),
        "surveyed_samples": len(data.surveyed(result.fitting)),
        "classes": classes,
        "explained": float(solution.explained),
        "nonzero": float(np.count_nonzero(solution.H) / solution.H.size),
        "W": nouns.said(
            f"W.tsv holds the weights of {solution.origin}. Each component's weights sum to 1."
        ),
        "H": nouns.said(
            "H.tsv holds each sample's scores, fitted to those weights without shrinkage. They "
            f"are in {data.preparation.units}."
        ),
        "clusters": nouns.said(
            f"A sample's cluster is {_SCALINGS[result.fitting.cluster_scaling]}."
        ),
        "agreement": agreement(solution.clusters, labels) if classes > 1 else None,
        "group_agreement": agreement(grouping.shown.groups, labels) if classes > 1 else None,
        "label_column": data.label_column,
        "hidden_columns": data.hidden_columns,
        "survival_times": censored_times(data.sample_columns, result.sheets.survival),
        "likely_donor": likely_donor(data.sample_columns)
        if result.sheets.lack_replicates
        else None,
        "names": result.names,
        "flags": flag_texts(result.flags, nouns, result.sheets),
        "notes": result.notes,
        "problems": result.problems,
        "warnings": result.warnings,
        "input_sha256": data.digest,
        "settings_sha256": result.settings_digest,
    }
