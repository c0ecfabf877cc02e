"""What readers see the methods, their options and the measures called."""

import math
import re
from collections.abc import Iterable

import pandas as pd

from sparsenmf.pareto import SEARCH_TITLES
from sparsenmf.solvers.registry import METHODS

_SYMBOLS = {"alpha": "α", "beta": "β", "eta": "η", "s_h": "s_H", "s_w": "s_W"}
# Each with the decimals that Kim and Park print.
MEASURES = {
    "zeros_W": ("Zeros in W (%)", 2),
    "zeros_H": ("Zeros in H (%)", 2),
    "error": ("Error", 0),
    "purity": ("Purity", 3),
    "entropy": ("Entropy", 3),
    "iterations": ("Iterations", 1),
    "seconds": ("Total time (s)", 2),
}


def front_title(name: str) -> str:
    """Return the title of a search, or of a swept method."""
    return SEARCH_TITLES.get(name) or METHODS[name].title


def option_title(option: str, value: float = math.nan) -> str:
    """Return a title such as "β = 0.1" from a table's columns `option` and `value`."""
    text = re.sub(r"\w+", lambda word: _SYMBOLS.get(word[0], word[0]), option).replace("=", " = ")
    return text if math.isnan(value) else f"{text} = {value:g}"


def setting_title(method: str, option: str, value: float = math.nan) -> str:
    """Return a title such as "SNMF/R, β = 0.1"."""
    return ", ".join(filter(None, [METHODS[method].title, option_title(option, value)]))


def leading_markers(markers: pd.DataFrame, kind: str, count: int) -> pd.DataFrame:
    """Return each component's best markers. Genes go by effect, as scores favour the abundant."""
    measure = "effect" if kind == "genes" else "score"
    ordered = markers[markers[measure] > 0].sort_values(measure, ascending=False, kind="stable")
    return ordered.groupby("component").head(count).assign(measure=ordered[measure])


def cut_to(name: str, most: int) -> str:
    """Shorten a name to so many characters."""
    return name if len(name) <= most else name[: most - 1] + "…"


def titles(owners: Iterable[str], names: dict[str, str], most: int = 1000) -> list[str]:
    """Return components or groups, each with any name that a reference or a gene set gave it."""
    return [f"{each}: {cut_to(names[each], most)}" if each in names else each for each in owners]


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


def listed(parts: list[str]) -> str:
    """Join words as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
