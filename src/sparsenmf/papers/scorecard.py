"""Both papers' verdicts in one table."""

from dataclasses import asdict, replace

import pandas as pd

from sparsenmf.analysis.settings.keys import Plain
from sparsenmf.papers.verdicts import Row

COLUMNS = [
    *("paper", "item", "published", "ours", "low", "high", "verdict", "note"),
    *("kind", "title", "caveat", "in_paper"),
]
_UNEXPLAINED = "No cause is on record: check what the config or the code changes from the paper."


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
