"""Summarise a result for summary.json."""

from itertools import compress

import numpy as np

from sparsenmf.data.follow_up import censored_times
from sparsenmf.fits.scores import agreement
from sparsenmf.model.result import Result
from sparsenmf.rank.summary import STABLE_FROM
from sparsenmf.report.summary_format import VERSION, Finding, Summary
from sparsenmf.report.wording import group_reason, rank_reason, solid_groups
from sparsenmf.signatures import exposures
from sparsenmf.statistics.donors import likely_donor

_SCALINGS = {
    "length": "W's columns have unit length, as fitted",
    "sum": "W's columns have unit sum",
    "samples": "H's rows have unit length, as fitted",
}


def _finding(about: str, evidence: str, claim: str, reason: str) -> Finding:
    return {"claim": claim, "reason": reason, "about": about, "evidence": evidence}


def _about_components(result: Result) -> Finding:
    advice = result.recommendation
    why = "as you asked" if result.answering.k else "for inspection only"
    if advice.evidence == "none":
        has_groups = result.grouping.recommended.count > 1
        shown = f" This shows {result.k} components, {why}."
        return _finding(
            "components",
            "none",
            "No components were found." if has_groups else "No structure was found.",
            rank_reason(advice) + shown,
        )
    verdict = f"on {advice.evidence} evidence."
    if result.k == advice.k:
        claim = f"{result.k} components, {verdict}"
        return _finding("components", advice.evidence, claim, rank_reason(advice))
    reason = f"We recommend {advice.k}, {verdict} {rank_reason(advice)}"
    return _finding("components", "weak", f"{result.k} components, {why}.", reason)


def _about_groups(result: Result) -> Finding:
    grouping = result.grouping
    strength = "clear" if grouping.recommended.evidence.is_clear else "weak"
    claim = f"{grouping.recommended.count} groups, on {strength} evidence."
    if grouping.recommended.count == 1:
        claim = "No distinct groups."
    shown = grouping.shown
    if shown.count == grouping.recommended.count:
        return _finding("groups", strength, claim, group_reason(grouping))
    solid = f"{solid_groups(shown.evidence)} " if shown.count > 1 else ""
    reason = f"{solid}Unasked, we would say: {claim[0].lower()}{claim[1:]}"
    return _finding("groups", "weak", f"{shown.count} groups, as you asked.", reason)


def _about_batches(result: Result) -> Finding:
    claim = f"Unadjusted, the groups were just the batches of {' and '.join(result.data.adjust)}."
    reason = "`adjust` removed those differences, and it cannot tell a batch from biology."
    return _finding("batches", "weak", claim, reason)


def _headline(result: Result) -> list[Finding]:
    """Return the findings about what is shown, with the leading one first."""
    findings = [_about_components(result)]
    if result.recommendation.evidence != "none" or result.grouping.shown.count > 1:
        findings.insert(0 if result.lead == "groups" else 1, _about_groups(result))
    return [*findings, _about_batches(result)] if result.data.groups_were_batches else findings


def _rare_components(result: Result) -> list[str]:
    """Return the components that have most of their weight in one rare group."""
    shares = result.solution.shares
    is_rare = np.zeros(result.k, bool)
    for group in np.flatnonzero(result.grouping.is_rare):
        inside = shares[:, result.grouping.shown.groups == group].sum(axis=1)
        is_rare |= inside > shares.sum(axis=1) / 2
    return list(compress(result.solution.model.names, is_rare))


def _cautions(result: Result) -> list[str]:
    components = result.tables["components"]
    groups = result.tables["group_profiles"]
    cautions = []
    if unstable := list(components.component[components.stability < STABLE_FROM]):
        cautions.append(f"Unstable, so other samples may not give them: {', '.join(unstable)}.")
    for names, flags in (
        (components.component, components["flags"]),
        (groups.group, groups["flags"]),
    ):
        for flag, flagged in names[flags != ""].groupby(flags, sort=False):
            cautions.append(
                f"{', '.join(flagged)}: {'it' if len(flagged) == 1 else 'each'} {flag}."
            )
    tried = [
        each.k
        for each in result.ranks
        if each.k != result.answering.k or each.k == result.recommendation.k
    ]
    k = result.k
    if k == result.recommendation.k and k in (
        max(tried),
        min(tried) > 2 and min(tried),
    ):
        end = "largest" if k == max(tried) else "smallest"
        cautions.append(f"k = {k} is the {end} rank that was tried: see `ranks`.")
    if "reference_fit" in result.tables:
        cautions += exposures.cautions(result.tables["reference_H"], result.tables["reference_fit"])
    return cautions


def summary_of(result: Result) -> Summary:
    """Return a result's findings, with the sentences that explain them."""
    data = result.data
    solution = result.solution
    grouping = result.grouping
    labels = data.labels or []
    classes = len(set(labels) - {""})
    return {
        "version": VERSION,
        "k": result.k,
        "recommended_k": result.recommendation.k,
        "surveyed_k": result.k,
        "rare_components": _rare_components(result),
        "evidence": result.evidence,
        "reason": rank_reason(result.recommendation),
        "rank_evidence": result.recommendation.evidence,
        "groups": grouping.shown.count,
        "recommended_groups": grouping.recommended.count,
        "group_reason": group_reason(grouping),
        "continuum": None,  # no test of this holds on real data; `solid` says where the gaps are
        "kind": result.kind,
        "lead": result.lead,
        "cautions": _cautions(result),
        "headline": _headline(result),
        "features": len(data.features),
        "samples": len(data.samples),
        "surveyed_samples": len(data.surveyed(result.fitting)),
        "classes": classes,
        "explained": float(solution.explained),
        "nonzero": float(np.count_nonzero(solution.H) / solution.H.size),
        "W": f"W is {solution.origin}. Its columns sum to 1.",
        "H": f"H is fitted to W without shrinkage, in {data.preparation.units}.",
        "clusters": "A sample's cluster is its largest component when "
        f"{_SCALINGS[result.fitting.cluster_scaling]}.",
        "agreement": agreement(solution.clusters, labels) if classes > 1 else None,
        "group_agreement": agreement(grouping.shown.groups, labels) if classes > 1 else None,
        "label_column": data.label_column,
        "hidden_columns": data.hidden_columns,
        "survival_times": censored_times(data.sample_columns, result.sheets.survival),
        "likely_donor": likely_donor(data.sample_columns)
        if result.sheets.lack_replicates
        else None,
        "names": result.names,
        "notes": result.notes,
        "problems": result.problems,
        "warnings": result.warnings,
        "input_sha256": data.digest,
        "settings_sha256": result.settings_digest,
    }
