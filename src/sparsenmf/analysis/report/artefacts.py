"""The words for the signs of an artefact: the tables' flags, the warnings and the verdict."""

from sparsenmf.analysis.findings.flags import SYMBOLS, Flag
from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.report.names import listed, numbered_list, verb
from sparsenmf.analysis.report.summary_format import Finding
from sparsenmf.analysis.settings.nouns import Nouns
from sparsenmf.analysis.settings.stages import Sheets
from sparsenmf.data.labelled import some_of

_USUAL_CAUSES = {
    "mitochondrial": "That is often a sign of damaged or dying cells.",
    "ribosomal": "That often reflects the amount or the quality of the RNA.",
}


def _flag_text(flag: Flag, nouns: Nouns, sheets: Sheets) -> str:
    origin = "donor" if flag.column == sheets.donor else "batch"
    return {
        "depth": f"follows the {nouns.total} (R² {flag.share:.2f})",
        "batch": f"follows the batch column {flag.column} (R² {flag.share:.2f})",
        "one batch": f"comes from one {origin} ({flag.column}: {flag.name})",
        "one sample": f'is {flag.share:.0%} one {nouns.sample}, "{flag.name}"',
        "empty": "is empty",
        "mitochondrial": "is led by mitochondrial genes",
        "ribosomal": "is led by ribosomal genes",
    }[flag.cause]


def flag_texts(flags: list[Flag], nouns: Nouns, sheets: Sheets) -> dict[str, str]:
    """Return the text of the flags of each component and group that has any."""
    return {
        owner: "; ".join(_flag_text(flag, nouns, sheets) for flag in flags if flag.owner == owner)
        for owner in dict.fromkeys(flag.owner for flag in flags)
    }


def _owners(flags: list[Flag], cause: str, column: str | None = None) -> list[str]:
    return [each.owner for each in flags if each.cause == cause and column in (None, each.column)]


def batch_warnings(flags: list[Flag], sheets: Sheets) -> list[str]:
    """Say for each column of batches which groups and components go with it, and what to do."""
    warnings = []
    for column in sheets.watched:
        sentences = []
        if names := _owners(flags, "one batch", column):
            comes = verb(names, "comes", "each come")
            sentences.append(
                f'{numbered_list(names)} {comes} almost entirely from one batch of "{column}".'
            )
        if names := _owners(flags, "batch", column):
            reflects = verb(names, "reflects", "reflect")
            sentences.append(f'{numbered_list(names)} mainly {reflects} the batches of "{column}".')
        remedy = f"If that difference is technical, set `adjust: [{column}]`."
        if column in sheets.adjust:
            remedy = "That difference is left after the adjustment, so check whether it is real."
        if sentences:
            warnings.append(" ".join([*sentences, remedy]))
    return warnings


def confounding_warnings(batches: list[Flag], adjust: list[str]) -> list[str]:
    """Warn of each batch that holds only one group."""
    erased = ", so `adjust` may have erased a real difference"
    return [
        f'The batch "{flag.name}" of "{flag.column}" holds only one group, {flag.owner}. An '
        "effect of that batch cannot be told from a real property of that "
        f"group{erased if flag.column in adjust else ''}."
        for flag in batches
    ]


def artefact_cautions(flags: list[Flag], sheets: Sheets, nouns: Nouns) -> list[str]:
    """Return a sentence or two for each sign of an artefact."""
    sentences = batch_warnings(flags, sheets)
    is_own_column = sheets.donor and sheets.donor not in sheets.watched
    if is_own_column and (names := _owners(flags, "one batch", sheets.donor)):
        comes = verb(names, "comes", "each come")
        sentences.append(f"{numbered_list(names)} {comes} almost entirely from one donor.")
    for cause, explanation in _USUAL_CAUSES.items():
        if names := _owners(flags, cause):
            are = verb(names, "is", "are")
            sentences.append(f"{numbered_list(names)} {are} led by {cause} genes. {explanation}")
    if names := _owners(flags, "depth"):
        sentences.append(
            f"{numbered_list(names)} mainly {verb(names, 'reflects', 'reflect')} the "
            f"{nouns.total} of the {nouns.samples}. Colour the map by {nouns.total} to judge "
            "whether that is technical."
        )
    for flag in (each for each in flags if each.cause == "one sample"):
        sentences.append(
            f'{flag.owner} is mostly one {nouns.sample}, "{flag.name}", which may be an outlier.'
        )
    if names := _owners(flags, "empty"):
        sentences.append(f"{numbered_list(names)} {verb(names, 'is', 'are')} empty.")
    return sentences


def _checks(result: Result) -> tuple[list[str], list[str]]:
    """Return the causes that were looked for, and a sentence for each that could not be."""
    nouns = result.nouns
    sheets = result.sheets
    checked = [f"single {nouns.samples}"]
    unchecked = []
    if result.depth_is_technical:
        checked.append(nouns.total)
    if sheets.watched:
        checked.append(f"the batches of {some_of(sheets.watched)}")
    else:
        unchecked.append(
            f"Batches were not checked: if the {nouns.samples} came in batches, name that column "
            "under `batch`."
        )
    if sheets.donor:
        checked.append("single donors")
    elif sheets.single_cells:
        unchecked.append("Donors were not checked: name their column under `donor`.")
    if result.kind == "genes":
        symbols = result.tables["features"].query("kept")["name"]
        for cause, pattern in SYMBOLS.items():
            if symbols.str.fullmatch(pattern).any():
                checked.append(f"{cause} genes")
            elif sheets.single_cells:
                unchecked.append(f"No symbol is that of a {cause} gene, so those were not checked.")
    return checked, unchecked


def artefact_verdict(result: Result) -> Finding:
    """Say what looks like an artefact, and what was and was not checked."""
    flagged = result.flagged
    checked, unchecked = _checks(result)
    claim = f"We checked for artefacts of {listed(checked)}, and found none."
    sentences = []
    if flagged:
        claim = f"{numbered_list(flagged)} may be {verb(flagged, 'an artefact', 'artefacts')}."
        sentences = artefact_cautions(result.flags, result.sheets, result.nouns)
        sentences.append(f"We checked for artefacts of {listed(checked)}.")
    return {
        "claim": claim,
        "reason": " ".join(sentences + unchecked),
        "about": "artefacts",
        "evidence": "weak" if flagged else "clear",
    }


def adjustment(adjust: list[str], groups_were_batches: bool) -> Finding:
    """Say what `adjust` took out of the data."""
    claim = f"We adjusted for the batches of {some_of(adjust)}."
    reason = "That removes any difference that is common to a whole batch, even if it is real."
    if groups_were_batches:
        reason = (
            "Without that, the groups were just those batches. If the batches differ in a way "
            "that you want to study, leave `adjust` out."
        )
    evidence = "weak" if groups_were_batches else "clear"
    return {"claim": claim, "reason": reason, "about": "batches", "evidence": evidence}
