"""The findings of a result's headline. Each says what was found, how sure it is, and what to do."""

from sparsenmf.groups.grouping import Level
from sparsenmf.model.result import Result
from sparsenmf.report import artefacts, wording
from sparsenmf.report.group_tables import profile_table
from sparsenmf.report.names import numbered_list
from sparsenmf.report.nouns import nouns_of
from sparsenmf.report.rank_wording import rank_doubt
from sparsenmf.report.signature_tables import typical_count
from sparsenmf.report.summary_format import Finding
from sparsenmf.signatures import exposures
from sparsenmf.signatures.reference import file_name


def _finding(about: str, evidence: str, claim: str, *sentences: str) -> Finding:
    reason = " ".join(filter(None, sentences))
    return {"claim": claim, "reason": reason, "about": about, "evidence": evidence}


def _instability(result: Result) -> str:
    unstable = wording.unstable_components(result.tables["components"])
    return f"Treat {numbered_list(unstable)} with caution." if unstable else ""


def _end_of_the_search(result: Result) -> str:
    """Say so if the recommended number is shown, and no number beyond it was tried."""
    k = result.k
    tried = [each.k for each in result.ranks]
    if k != result.recommendation.k or not (k == max(tried) or k == min(tried) > 2):
        return ""
    further = "more" if k == max(tried) else "fewer"
    return f"We did not try {further} than {k}: to do so, widen `ranks`."


def _other_doubt(result: Result) -> str:
    """Explain weak support where every component of the answer comes back."""
    if not result.recommendation.is_doubtful or _instability(result):
        return ""
    if names := [flag.owner for flag in result.flags if flag.cause == "one sample"]:
        return f"But most of {numbered_list(names)} is in a single {nouns_of(result).sample}."
    return "But in our trial fits, some were not reliable."


def _about_components(result: Result) -> Finding:
    advice = result.recommendation
    nouns = nouns_of(result)
    shown = nouns.counted(result.k, "component")
    if advice.evidence == "none":
        what = nouns.components if result.grouping.recommended.count > 1 else "structure"
        why = "as you asked" if result.answering.k else "for inspection only"
        sentences = rank_doubt(advice, nouns), f"The results show {shown}, {why}."
        return _finding("components", "none", f"We found no {what}.", *sentences)
    resampled = "counts" if result.fitting.resampling == "counts" else nouns.samples
    coming_back = wording.component_support(result.tables["components"], resampled, nouns)
    support = coming_back, _instability(result)
    if result.k != advice.k:
        unasked = f"We would have chosen {advice.k}, with {advice.evidence} support."
        return _finding("components", "weak", f"You asked for {shown}.", *support, unasked)
    claim = f"We found {shown}, with {advice.evidence} support."
    doubts = _other_doubt(result), rank_doubt(advice, nouns), _end_of_the_search(result)
    return _finding("components", advice.evidence, claim, *support, *doubts)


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
    found = f"{best.count} groups of {nouns.samples}, with {_strength(best)} support"
    if best.count == 1:
        found = f"no distinct groups of {nouns.samples}"
    if shown.count == best.count:
        return _finding("groups", _strength(best), f"We found {found}.", group_reason(result))
    unasked = f"Left to ourselves, we find {found}."
    if shown.count == 1:
        return _finding("groups", "weak", "You asked for a single group.", unasked)
    profiles = result.tables["group_profiles"]
    support = wording.group_support(profiles, shown.evidence.replication, nouns)
    claim = f"You asked for {shown.count} groups of {nouns.samples}."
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
    if result.recommendation.evidence != "none" or result.grouping.shown.count > 1:
        findings.insert(0 if result.lead == "groups" else 1, _about_groups(result))
    if "reference_fit" in result.tables:
        findings.append(_about_the_reference(result))
    if result.data.adjust:
        findings.append(artefacts.adjustment(result.data.adjust, result.data.groups_were_batches))
    checks = result.flags, result.sheets, result.depth_is_technical
    return [*findings, artefacts.artefact_verdict(*checks, nouns_of(result))]


def cautions(result: Result) -> list[str]:
    """Return those sentences of the headline that say what to distrust."""
    of_artefacts = artefacts.artefact_cautions(result.flags, result.sheets, nouns_of(result))
    sentences = [_instability(result), *of_artefacts, _end_of_the_search(result)]
    return [*filter(None, sentences), *_reference_cautions(result)]
