"""The findings of a result's headline. Each says what was found, how sure it is, and what to do."""

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.groups.grouping import Level
from sparsenmf.analysis.report import artefacts, wording
from sparsenmf.analysis.report.group_tables import profile_table
from sparsenmf.analysis.report.names import numbered_list
from sparsenmf.analysis.report.nouns import nouns_of
from sparsenmf.analysis.report.rank_wording import rank_doubt
from sparsenmf.analysis.report.signature_tables import typical_count
from sparsenmf.analysis.report.summary_format import Finding
from sparsenmf.analysis.signatures import exposures
from sparsenmf.analysis.signatures.reference import file_name


def _finding(about: str, evidence: str, claim: str, *sentences: str) -> Finding:
    reason = " ".join(filter(None, sentences))
    return {"claim": claim, "reason": reason, "about": about, "evidence": evidence}


def _instability(result: Result) -> str:
    unstable = wording.unstable_components(result.tables["components"])
    return f"Treat {numbered_list(unstable)} with caution." if unstable else ""


def _about_components(result: Result) -> Finding:
    advice = result.recommendation
    nouns = nouns_of(result)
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


def _strength(level: Level) -> str:
    return "clear" if level.evidence.is_clear else "weak"


def group_reason(result: Result) -> str:
    """Return the sentences that say how sure the recommended groups are."""
    nouns = nouns_of(result)
    level = result.grouping.recommended
    if level.count == 1:
        return f"No division of the {nouns.samples} comes back when the analysis is repeated."
    profiles = profile_table(result.solution, result.found_groups)
    return wording.group_support(profiles, level.evidence.replication, nouns)


def _about_groups(result: Result) -> Finding:
    nouns = nouns_of(result)
    shown, best = result.grouping.shown, result.grouping.recommended
    of_best = profile_table(result.solution, result.found_groups), best.evidence.replication
    found = f"{best.count} groups of {nouns.samples}{wording.reliable(*of_best)}"
    if best.count == 1:
        found = f"no distinct groups of {nouns.samples}"
    if shown.count == best.count:
        return _finding("groups", _strength(best), f"We found {found}.", group_reason(result))
    unasked = f"Left to ourselves, we find {found}."
    if shown.count == 1:
        return _finding("groups", "weak", "You asked for a single group.", unasked)
    of_shown = result.tables["group_profiles"], shown.evidence.replication
    support = wording.group_support(*of_shown, nouns)
    claim = f"You asked for {shown.count} groups of {nouns.samples}{wording.reliable(*of_shown)}."
    return _finding("groups", "weak", claim, support, unasked)


def _reference_cautions(result: Result) -> list[str]:
    if "reference_fit" not in result.tables:
        return []
    found = exposures.cautions(result.tables["reference_H"], result.tables["reference_fit"])
    return list(map(nouns_of(result).said, found))


def _about_the_reference(result: Result) -> Finding:
    assert result.answering.reference is not None
    name = file_name(result.answering.reference)
    known = result.tables["reference_H"].shape[1]
    claim = typical_count(result.tables["reference_fit"], known, name, nouns_of(result))
    doubts = _reference_cautions(result)
    return _finding("reference", "weak" if doubts else "clear", claim, *doubts)


def headline(result: Result) -> list[Finding]:
    """Return the findings about what is shown, with the leading one first."""
    findings = [_about_components(result)]
    if result.rank_evidence != "none" or result.grouping.shown.count > 1:
        findings.insert(0 if result.lead == "groups" else 1, _about_groups(result))
    if "reference_fit" in result.tables:
        findings.append(_about_the_reference(result))
    if result.data.adjust:
        findings.append(artefacts.adjustment(result.data.adjust, result.data.groups_were_batches))
    return [*findings, artefacts.artefact_verdict(result)]


def cautions(result: Result) -> list[str]:
    """Return those sentences of the headline that say what to distrust."""
    of_artefacts = artefacts.artefact_cautions(result.flags, result.sheets, nouns_of(result))
    sentences = [_instability(result), *of_artefacts]
    return [*filter(None, sentences), *_reference_cautions(result)]
