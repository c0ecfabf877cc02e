"""The one rule by which the scorecard judges, and the scorecard of both papers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Literal, TypeVar

import pandas as pd

from sparsenmf.data.keys import Plain

VERDICTS = ["exact", "within_spread", "holds", "holds_in_part", "differs", "not_comparable"]
NOT_RUN = "The config leaves out what this needs."

Evidence = TypeVar("Evidence")
Spread = tuple[float, float]
COLUMNS = [
    *("paper", "item", "published", "ours", "low", "high", "verdict", "note"),
    *("kind", "title", "caveat", "in_paper"),
]
_UNEXPLAINED = "No cause is on record: check what the config or the code changes from the paper."


@dataclass(frozen=True)
class Row:
    """One verdict of the scorecard.

    `item` identifies the row, and `title` names it for a reader.
    A size is a fact about the data, which says nothing of whether a result reproduces.
    `in_paper` is what a claim's test gives on the paper's own numbers, where it prints enough.
    """

    item: str
    published: str
    ours: str
    verdict: str
    note: str = ""
    low: str = ""
    high: str = ""
    kind: Literal["claim", "number", "size"] = "claim"
    title: str = ""
    caveat: str = ""
    in_paper: str = ""


def as_printed(value: float, printed: str) -> str:
    """Write a value with as many decimals as the printed one has."""
    return f"{value:.{len(printed.partition('.')[2])}f}"


def number_verdict(printed: str, ours: float, spread: Spread | None = None) -> str:
    """Say whether a printed number is ours exactly, lies within our spread, or differs."""
    if as_printed(ours, printed) == printed:
        return "exact"
    if spread:
        low, high = (float(as_printed(end, printed)) for end in spread)
        if low <= float(printed) <= high:
            return "within_spread"
    return "differs"


def judge_number(
    item: str, title: str, printed: str, ours: float, spread: Spread | None = None
) -> Row:
    """Return the scorecard's row for a printed number."""
    low, high = (as_printed(end, printed) for end in spread) if spread else ("", "")
    verdict = number_verdict(printed, ours, spread)
    return Row(item, printed, as_printed(ours, printed), verdict, "", low, high, "number", title)


def judge_claim(name: str, claim: str, holds: bool, ours: str, test: str) -> Row:
    """Return the row for a claim with one test, which holds or differs."""
    return Row(f"claim: {name}", claim, ours, "holds" if holds else "differs", test)


def judge_cases(name: str, claim: str, cases: dict[str, bool], test: str = "") -> Row:
    """Return the row for a claim with one test on several cases, which alone can hold in part.

    Each case's name gives its numbers.
    """
    if not cases:
        return not_tested(name, claim, "", NOT_RUN)
    failed = [case for case, holds in cases.items() if not holds]
    verdict = "differs" if len(failed) == len(cases) else "holds_in_part" if failed else "holds"
    listed = f"It fails for {'; '.join(failed)}. " if failed else ""
    ours = f"{len(cases) - len(failed)} of {len(cases)} cases"
    return Row(f"claim: {name}", claim, ours, verdict, (listed + test).strip())


def with_paper(ours: Iterable[Row], published: Iterable[Row]) -> Iterator[Row]:
    """Add to each row what the same test gave on the published numbers."""
    by_item = {row.item: row for row in published}
    for row in ours:
        other = by_item[row.item]
        failures = other.note if other.verdict == "holds_in_part" else ""
        note = f"{row.note} {failures.replace('It fails', 'In the paper it fails')}".strip()
        yield replace(row, in_paper=other.ours, note=note)


def not_tested(name: str, claim: str, ours: str, why: str) -> Row:
    """Return the row for a claim that we did not test, with the reason."""
    return Row(f"claim: {name}", claim, ours, "not_comparable", why)


def judged(claims: Iterable[Callable[[Evidence], Iterable[Row]]], evidence: Evidence) -> list[Row]:
    """Return the rows of all the claims, judged on the evidence."""
    return [row for claim in claims for row in claim(evidence)]


def scorecard(rows: dict[str, list[Row]], causes: Plain) -> pd.DataFrame:
    """Join the papers' verdicts in one table.

    `causes` has what was found about differences, each with the items that it explains.
    """
    by_item = {item: cause["note"] for cause in causes.values() for item in cause["items"]}
    records = []
    for paper, own in rows.items():
        for row in own:
            if row.verdict in ("differs", "holds_in_part"):
                row = replace(row, note=f"{by_item.get(row.item, _UNEXPLAINED)} {row.note}".strip())
            records.append({"paper": paper, **asdict(row), "title": row.title or row.published})
    return pd.DataFrame(records, columns=COLUMNS)
