"""The signs that a component or a group may be an artefact."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.model.solution import Solution
from sparsenmf.analysis.settings.stages import DEPTH, Sheets
from sparsenmf.analysis.settings.thresholds import PRESENT_FROM

_MOSTLY = 0.5  # of the variance
_NEARLY_ALL = 0.95
_BY_CHANCE = 0.01
_LEADING = 10  # genes, of which half make a flag
SYMBOLS: dict["Cause", str] = {
    "mitochondrial": r"(?i)MT[-:].+",
    "ribosomal": r"(?i)RP([LS]\d+[ALXY]?\d?|LP\d|SA)",
}

Cause = Literal["depth", "batch", "one batch", "one sample", "empty", "mitochondrial", "ribosomal"]


@dataclass(frozen=True)
class Flag:
    """One doubt about a component or a group, which is its `owner`.

    `column` is that of the batches or donors, and `name` is the one batch's or the one sample's.
    `share` is of the variance that is explained, of the weight that the one sample holds, or of
    the leading genes.
    """

    owner: str
    cause: Cause
    column: str = ""
    name: str = ""
    share: float = np.nan


def following(tests: pd.DataFrame, columns: list[str], sheets: Sheets) -> list[Flag]:
    """Flag what one of `columns` mostly explains. The first column of `tests` has the owners."""
    # A flag is about these samples alone, so it needs no replication in other donors.
    is_beyond_chance = (tests.p_value < 0.05) | bool(sheets.donor or sheets.single_cells)
    strong = tests[tests.column.isin(columns) & (tests.r2 >= _MOSTLY) & is_beyond_chance]
    return [
        Flag(row[0], "depth" if row.column == DEPTH else "batch", row.column, share=row.r2)
        for row in strong.itertuples(index=False)
    ]


def lopsided(solution: Solution, samples: list[str]) -> list[Flag]:
    """Flag the components that are empty, or that rest on one sample."""
    found = []
    is_of_one = is_one_sample(solution.H)
    for q, (owner, weights) in enumerate(zip(solution.model.names, solution.H, strict=True)):
        if not weights.any():
            found.append(Flag(owner, "empty"))
        elif is_of_one[q]:
            share = weights.max() / weights.sum()
            found.append(Flag(owner, "one sample", name=samples[weights.argmax()], share=share))
    return found


def in_one_batch(table: pd.DataFrame) -> list[Flag]:
    """Flag the components that only one batch has. `table` has their mean share in each batch."""
    found = []
    for (column, owner), rows in table.groupby(["column", "component"], sort=False):
        present = rows.batch[rows.share >= PRESENT_FROM * rows.share.max()]
        if len(present) == 1 < len(rows):
            found.append(Flag(owner, "one batch", column, present.iloc[0]))
    return found


def by_symbols(leading: pd.DataFrame, owners: str) -> list[Flag]:
    """Flag what mitochondrial or ribosomal genes lead. `leading` lists each owner's in order."""
    found = []
    for owner, symbols in leading.groupby(owners, sort=False)["name"]:
        for cause, pattern in SYMBOLS.items():
            share = symbols.head(_LEADING).str.fullmatch(pattern).mean()
            if share >= _MOSTLY:
                found.append(Flag(owner, cause, share=share))
    return found


def _confined(counts: pd.DataFrame) -> dict[str, str]:
    """Map each row that lies nearly all in one column, and not by chance, to that column."""
    overall = counts.sum() / counts.to_numpy().sum()
    return {
        name: row.idxmax()
        for name, row in counts.iterrows()
        if row.max() >= _NEARLY_ALL * row.sum()
        and overall[row.idxmax()] < _NEARLY_ALL
        and overall[row.idxmax()] ** row.max() < _BY_CHANCE
    }


def by_batch(table: pd.DataFrame, adjust: list[str]) -> tuple[list[Flag], list[Flag]]:
    """Return the groups that come from one batch, and the batches that hold only one group.

    `table` counts each group's samples in each batch.
    """
    of_groups, of_batches = [], []
    for column, rows in table.groupby("column", sort=False):
        counts = rows.pivot_table("samples", "group", "batch", "sum", sort=False)
        batch_of = _confined(counts)
        of_groups += [Flag(group, "one batch", column, name) for group, name in batch_of.items()]
        of_batches += [
            Flag(group, "one batch", column, name)
            for name, group in _confined(counts.T).items()
            if column in adjust or batch_of.get(group) == name
        ]
    return of_groups, of_batches


def is_one_sample(H: ndarray) -> ndarray:
    """Return a mask of the components that are mostly one sample, if there are samples enough."""
    has_enough = H.shape[1] > 2 * len(H)
    return has_enough & (H.max(axis=1) > H.sum(axis=1) / 2)
