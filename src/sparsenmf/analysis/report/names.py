"""The names and colours of components and groups, for figures and pages alike."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsenmf.analysis.read import channels
from sparsenmf.data.matrices import reciprocal
from sparsenmf.experiments.report.names import cut_to
from sparsenmf.experiments.report.palette import COLOURS, NO_VALUE, palette

# Those are the groups'. No colour is in two lists, so that no legend can be read for another thing.
# The components start with Paul Tol's muted colours, and the labels with pale ones.
_OF_COMPONENTS = [
    "#332288", "#ddcc77", "#882255", "#44aa99", "#cc6677", "#117733", "#88ccee", "#aa4499",
    "#999933", "#003c4b", "#0087f0", "#ffa5ff", "#5a3c00", "#5af0a5", "#697896", "#960f0f",
    "#f0874b", "#96785a", "#a55a00", "#4bb45a", "#ffa5a5", "#2d4b87", "#78f0e1", "#a5a5f0",
    "#3c695a", "#a5e169", "#f0d2ff", "#f069b4", "#b478e1", "#2d4b00", "#694b5a", "#d24b3c",
    "#78690f", "#96a578", "#5a5ac3", "#964b3c", "#ffb44b", "#c3e1b4", "#0096d2", "#c387b4",
]  # fmt: skip
_FOLDER = re.compile(r'(?:^|(?<="))[^"]*(?=/)')  # of a path that starts a text or a quotation
CHANGES = {
    "C>A": "#03bcee",
    "C>G": "#010101",
    "C>T": "#e32926",
    "T>A": "#cac9c9",
    "T>C": "#a1ce63",
    "T>G": "#ebc6c4",
}


def leading_features(markers: pd.DataFrame, kind: str, count: int) -> pd.DataFrame:
    """Return each component's first features. Genes go by effect, as scores favour the abundant."""
    measure = "effect" if kind == "genes" else "score"
    raised = markers[markers[measure] > 0]
    order = np.lexsort((-raised[measure], pd.factorize(raised.component)[0]))
    table = raised.iloc[order].groupby("component").head(count).reset_index(drop=True)
    table["rank"] = table.groupby("component").cumcount() + 1
    return table[["component", "rank", "feature", "name", measure]]


def titles(owners: Iterable[str], names: dict[str, str], most: int = 1000) -> list[str]:
    """Return components or groups, each with any name that a reference or a gene set gave it."""
    return [f"{each}: {cut_to(names[each], most)}" if each in names else each for each in owners]


def marked(names: dict[str, str], flagged: Iterable[str]) -> dict[str, str]:
    """Return the names to show, with a warning sign on each flagged component or group."""
    return names | {owner: f"⚠ {names.get(owner, 'artefact?')}" for owner in flagged}


def without_hidden_levels(
    tables: dict[str, pd.DataFrame], hidden: list[str]
) -> dict[str, pd.DataFrame]:
    """Return the donors' two tables, with numbers for the values of the `hidden` columns."""
    tests = tables["donor_tests"].copy()
    points = tables["donor_shares"].copy()
    for column in hidden:
        levels = sorted(set(points.level[points.column == column]))
        numbered = {level: f"value {number}" for number, level in enumerate(levels, 1)}
        for table, heading in ((tests, "level"), (tests, "against"), (points, "level")):
            rows = (table.column == column) & table[heading].isin(levels)
            table.loc[rows, heading] = table[heading][rows].map(numbered)
    return {"donor_tests": tests, "donor_shares": points}


def listed(parts: list[str], joint: str = "and") -> str:
    """Join words as "a, b and c"."""
    return f" {joint} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def numbered_list(names: list[str]) -> str:
    """Join the names of groups and components, as "G1 to G5, G8 and C2"."""
    names = sorted(names, key=lambda name: (name[0] != "G", int(name[1:])))
    parts = []
    for _, run in groupby(enumerate(names), lambda each: (each[1][0], int(each[1][1:]) - each[0])):
        own = [name for _, name in run]
        parts += [f"{own[0]} to {own[-1]}"] if len(own) > 2 else own
    return listed(parts)


def verb(names: list[str], of_one: str, of_several: str) -> str:
    """Return the form of a verb that agrees with so many names."""
    return of_one if len(names) == 1 else of_several


def percentages(amounts: ArrayLike) -> np.ndarray:
    """Round each row's shares to whole percentages that add up to 100, by largest remainders."""
    amounts = np.asarray(amounts, float)
    totals = amounts.sum(axis=-1, keepdims=True)
    exact = 100 * amounts * reciprocal(totals)
    whole = np.floor(exact)
    lacking = np.where(totals > 0, 100 - whole.sum(axis=-1, keepdims=True), 0)
    ranks = np.argsort(np.argsort(whole - exact, axis=-1, kind="stable"), axis=-1)
    return (whole + (ranks < lacking)).astype(int)


def group_colours(names: Iterable[str]) -> dict[str, str]:
    """Colour each group by its number, with white for none."""
    return {name: palette(int(name[1:]))[-1] for name in names} | NO_VALUE


def component_colours(names: Sequence[str]) -> dict[str, str]:
    """Colour components in their order, with white for none."""
    return dict(zip(names, palette(len(names), _OF_COMPONENTS), strict=True)) | NO_VALUE


def channel_layout(features: list[str]) -> tuple[np.ndarray, list[str], list[str]]:
    """Return the customary order of the channels, and their names and colours in that order."""
    names = channels.standard(features)
    if channels.mutation_class(names) != channels.SUBSTITUTIONS:
        return np.arange(len(names)), names, [COLOURS[0]] * len(names)
    order = np.lexsort((names, [name[2:5] for name in names]))
    names = [names[place] for place in order]
    return order, names, [CHANGES[name[2:5]] for name in names]


def with_numbered_folders(
    tables: dict[str, pd.DataFrame], hidden_columns: list[str], *others: object
) -> tuple[dict[str, pd.DataFrame], list[Any]]:
    """Put numbers for the folders in the samples' names, where a hidden column holds them.

    The `others` are plain data, in which a name stands alone or in quotation marks.
    """
    sheet = tables["samples"]
    paths = sheet.iloc[:, 0][lambda names: names.str.contains("/")]
    cells = sheet.loc[paths.index, sheet.columns.intersection(hidden_columns)]
    names = paths[cells.eq(paths.str.split("/").str[0], axis=0).any(axis=1)]
    if names.empty:
        return tables, list(others)
    folders = dict.fromkeys(name.rpartition("/")[0] for name in names)
    numbers = {folder: f"folder {number}" for number, folder in enumerate(folders, 1)}

    def hidden(value: object) -> Any:
        if isinstance(value, dict):
            return {key: hidden(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(hidden, value))
        if isinstance(value, str):
            return _FOLDER.sub(lambda found: numbers.get(found[0], found[0]), value)
        return value

    for name, table in tables.items():
        naming = table.columns.intersection(["sample", "flags"])
        tables = tables | {name: table.assign(**{each: table[each].map(hidden) for each in naming})}
    return tables, hidden(others)
