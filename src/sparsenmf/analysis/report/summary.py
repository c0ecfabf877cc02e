"""Summarise a result for summary.json, which opens with the findings of its headline."""

from itertools import compress

import numpy as np

from sparsenmf.analysis.components.choice import Recommendation
from sparsenmf.analysis.findings.donors import likely_donor
from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.read.feature_names import unsplit
from sparsenmf.analysis.read.follow_up import censored_times
from sparsenmf.analysis.report import artefacts, wording
from sparsenmf.analysis.report.artefacts import flag_texts
from sparsenmf.analysis.report.donor_text import about_donors
from sparsenmf.analysis.report.group_tables import profile_table
from sparsenmf.analysis.report.names import marked, numbered_list, without_hidden_levels
from sparsenmf.analysis.report.sample_map import map_method
from sparsenmf.analysis.report.signature_tables import typical_count
from sparsenmf.analysis.report.summary_format import VERSION, Finding, Summary
from sparsenmf.analysis.settings.nouns import Nouns
from sparsenmf.analysis.signatures import exposures
from sparsenmf.analysis.signatures.reference import file_name
from sparsenmf.experiments.scores import agreement

_SCALINGS = {
    "length": (
        "the {component} in which it scores highest, once every {component}'s weights are "
        "scaled to the same length"
    ),
    "sum": "the {component} of which it has the largest share",
    "samples": (
        "the {component} in which it scores highest, once every {component}'s scores are "
        "scaled to the same length"
    ),
}


def _finding(about: str, evidence: str, claim: str, *sentences: str) -> Finding:
    reason = " ".join(filter(None, sentences))
    return {"claim": claim, "reason": reason, "about": about, "evidence": evidence}


def _instability(result: Result) -> str:
    unstable = wording.unstable_components(result.tables["components"])
    return f"Treat {numbered_list(unstable)} with caution." if unstable else ""


def _about_components(result: Result) -> Finding:
    advice = result.recommendation
    nouns = result.nouns
    shown = nouns.counted(result.k, "component")
    if result.rank_evidence == "none":
        what = nouns.components if result.grouping.recommended.count > 1 else "structure"
        why = "as you asked" if result.answering.k else "for inspection only"
        sentences = rank_doubt(advice, nouns), f"The results show {shown}, {why}."
        return _finding("components", "none", f"We found no {what}.", *sentences)
    found = shown + wording.coming_back(result.tables["components"])
    support = wording.component_test(nouns), _instability(result)
    if result.k != advice.k:
        unasked = f"We would have chosen {advice.k}."
        return _finding("components", "weak", f"You asked for {found}.", *support, unasked)
    doubt = rank_doubt(advice, nouns)
    return _finding("components", result.rank_evidence, f"We found {found}.", *support, doubt)


def group_reason(result: Result) -> str:
    """Return the sentences that say how sure the recommended groups are."""
    nouns = result.nouns
    level = result.grouping.recommended
    if level.count == 1:
        return f"No division of the {nouns.samples} comes back when the analysis is repeated."
    profiles = profile_table(result.solution, result.found_groups)
    return wording.group_support(profiles, level.replication, nouns)


def _about_groups(result: Result) -> Finding:
    nouns = result.nouns
    shown, best = result.grouping.shown, result.grouping.recommended
    of_best = profile_table(result.solution, result.found_groups), best.replication
    found = f"{best.count} groups of {nouns.samples}{wording.reliable(*of_best)}"
    if best.count == 1:
        found = f"no distinct groups of {nouns.samples}"
    if shown.count == best.count:
        strength = "clear" if best.is_clear else "weak"
        return _finding("groups", strength, f"We found {found}.", group_reason(result))
    unasked = f"Left to ourselves, we find {found}."
    if shown.count == 1:
        return _finding("groups", "weak", "You asked for a single group.", unasked)
    of_shown = result.tables["group_profiles"], shown.replication
    support = wording.group_support(*of_shown, nouns)
    claim = f"You asked for {shown.count} groups of {nouns.samples}{wording.reliable(*of_shown)}."
    return _finding("groups", "weak", claim, support, unasked)


def _reference_cautions(result: Result) -> list[str]:
    tables = result.tables
    if "reference_fit" not in tables:
        return []
    return exposures.cautions(tables["reference_H"], tables["reference_fit"], result.nouns)


def _about_the_reference(result: Result) -> Finding:
    assert result.answering.reference is not None
    name = file_name(result.answering.reference)
    known = result.tables["reference_H"].shape[1]
    claim = typical_count(result.tables["reference_fit"], known, name, result.nouns)
    doubts = _reference_cautions(result)
    return _finding("reference", "weak" if doubts else "clear", claim, *doubts)


def headline(result: Result) -> list[Finding]:
    """Return the findings about what is shown, with the leading one first."""
    findings = [_about_components(result)]
    if result.rank_evidence != "none" or result.grouping.shown.count > 1:
        findings.insert(0 if result.lead == "groups" else 1, _about_groups(result))
    if "reference_fit" in result.tables:
        findings.append(_about_the_reference(result))
    if "donor_tests" in result.tables:
        shown = without_hidden_levels(result.tables, result.data.hidden_columns)
        findings += about_donors(shown["donor_tests"], marked(result.names, result.flagged))
    if adjustment := result.data.adjustment:
        findings.append(artefacts.adjustment(adjustment.columns, result.data.groups_were_batches))
    return [*findings, artefacts.artefact_verdict(result)]


def cautions(result: Result) -> list[str]:
    """Return those sentences of the headline that say what to distrust."""
    of_artefacts = artefacts.artefact_cautions(result.flags, result.sheets, result.nouns)
    sentences = [_instability(result), *of_artefacts]
    return [*filter(None, sentences), *_reference_cautions(result)]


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
    nouns = result.nouns
    columns = data.names.sample_columns
    origin = nouns.filled(solution.origin)
    units = nouns.filled(data.preparation.steps.units)
    scaling = _SCALINGS[result.fitting.cluster_scaling].format(**vars(nouns))
    labels = data.labels or []
    classes = len(set(labels) - {""})
    return {
        "version": VERSION,
        "k": result.k,
        "recommended_k": result.recommendation.k,
        "rare_components": _rare_components(result),
        "evidence": result.evidence,
        "reason": rank_reason(result.recommendation, result.overfit.rank, nouns),
        "rank_evidence": result.rank_evidence,
        "groups": grouping.shown.count,
        "recommended_groups": grouping.recommended.count,
        "group_reason": group_reason(result),
        "kind": result.kind,
        "nouns": nouns.name,
        "lead": result.lead,
        "cautions": cautions(result),
        "headline": headline(result),
        "features": len(data.features),
        "features_read": len(set(unsplit(data.names).features)) + len(data.origin.filtered_out),
        "fitted_features": int(np.count_nonzero(data.feature_scale)),
        "map_method": map_method(grouping),
        "samples": len(data.samples),
        "surveyed_samples": len(data.surveyed(result.fitting)),
        "classes": classes,
        "explained": float(solution.explained),
        "nonzero": float(np.count_nonzero(solution.H) / solution.H.size),
        "W": (f"W.tsv holds the weights of {origin}. Each {nouns.component}'s weights sum to 1."),
        "H": (
            f"H.tsv holds each {nouns.sample}'s scores, fitted to those weights without "
            f"shrinkage. They are in {units}."
        ),
        "clusters": (f"A {nouns.sample}'s cluster is {scaling}."),
        "agreement": agreement(solution.clusters, labels) if classes > 1 else None,
        "group_agreement": agreement(grouping.shown.groups, labels) if classes > 1 else None,
        "label_column": data.label_column,
        "hidden_columns": data.hidden_columns,
        "survival_times": censored_times(columns, result.sheets.survival),
        "likely_donor": likely_donor(columns) if result.sheets.lack_replicates else None,
        "names": result.names,
        "flags": flag_texts(result.flags, nouns, result.sheets),
        "notes": result.notes,
        "problems": result.problems,
        "warnings": result.warnings,
        "input_sha256": data.origin.digest,
        "settings_sha256": result.settings_digest,
    }


def rank_doubt(advice: Recommendation, nouns: Nouns) -> str:
    """Say in the reader's words why the number of components is uncertain, if it is."""
    components = nouns.components
    return {
        "too small": f"The matrix is too small to test any number of {components}.",
        "no structure": f"Several {components} describe the data no better than a single one does.",
        "unstable": f"In our rough fits, not even two {components} came back.",
        "bounded": f"Without `ranks`, we would have chosen {advice.unbounded}.",
        "agreement": "",
    }[advice.grounds]


def rank_reason(advice: Recommendation, start: int, nouns: Nouns) -> str:
    """Say how the rule came to the number, from `start` components."""
    improves = f"Held-out data is predicted better up to k = {advice.dimensions}."
    fitted = f"{improves} We started from {nouns.counted(start, 'component')}"
    outcome = f", and merged them down to {advice.k}, the most within that limit that all come back"
    if start == advice.k:
        outcome = ", and they all came back"
    return {
        "too small": "The matrix is too small to hold any data out.",
        "no structure": f"No k predicts held-out data better than a single {nouns.component} does.",
        "unstable": f"{fitted}, but not even two came back.",
        "bounded": (
            f"{fitted}, and would have stopped at {advice.unbounded}. Among your `ranks`, the "
            f"same rule gives {advice.k}."
        ),
        "agreement": f"{fitted}{outcome}.",
    }[advice.grounds]
