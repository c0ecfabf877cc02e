"""The words for the signs of an artefact: the tables' flags, the warnings and the verdict."""

import pandas as pd

from sparsenmf.data.labelled import some_of
from sparsenmf.report.names import listed, numbered_list, verb
from sparsenmf.report.nouns import Nouns
from sparsenmf.report.summary_format import Finding
from sparsenmf.settings.stages import Sheets
from sparsenmf.statistics.flags import Flag


def _flag_text(flag: Flag, nouns: Nouns) -> str:
    return {
        "depth": f"follows the {nouns.total} (R² {flag.share:.2f})",
        "batch": f"follows the batch column {flag.column} (R² {flag.share:.2f})",
        "one batch": f"comes from one batch ({flag.column}: {flag.name})",
        "one sample": f"is {flag.share:.0%} one {nouns.sample}, {flag.name}",
        "empty": "is empty",
    }[flag.cause]


def flag_column(owners: pd.Series, flags: list[Flag], nouns: Nouns) -> list[str]:
    """Return the text of each component's or group's flags."""
    return [
        "; ".join(_flag_text(flag, nouns) for flag in flags if flag.owner == owner)
        for owner in owners
    ]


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
        f"group{erased * (flag.column in adjust)}."
        for flag in batches
    ]


def artefact_cautions(flags: list[Flag], sheets: Sheets, nouns: Nouns) -> list[str]:
    """Return a sentence or two for each sign of an artefact."""
    sentences = batch_warnings(flags, sheets)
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


def artefact_verdict(
    flags: list[Flag], sheets: Sheets, checks_depth: bool, nouns: Nouns
) -> Finding:
    """Say whether anything looks like an artefact, and what was and was not checked."""
    flagged = list(dict.fromkeys(each.owner for each in flags))
    claim = "We see no sign of an artefact."
    checked = [f"the {nouns.samples}' {nouns.total}"] * checks_depth
    checked += [f"the batches of {some_of(sheets.watched)}"] * bool(sheets.watched)
    causes = listed([*checked, f"a single {nouns.sample}"], "or")
    sentences = [f"Nothing that we found mainly reflects {causes}."]
    if flagged:
        claim = f"{numbered_list(flagged)} may be {verb(flagged, 'an artefact', 'artefacts')}."
        sentences = artefact_cautions(flags, sheets, nouns)
    if not sheets.watched:
        sentences.append(
            f"Batches were not checked: if the {nouns.samples} came in batches, name that column "
            "under `batch`."
        )
    evidence = "weak" if flagged else "clear"
    return {
        "claim": claim,
        "reason": " ".join(sentences),
        "about": "artefacts",
        "evidence": evidence,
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
