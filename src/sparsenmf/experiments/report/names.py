"""What readers see the methods, their options and the measures called."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from sparsenmf.pareto import SEARCH_TITLES
from sparsenmf.solvers.registry import METHODS


class Measure(NamedTuple):
    """A column of a table. Without `decimals`, it has four significant digits."""

    title: str
    decimals: int | None
    is_better_if_higher: bool
    definition: str = ""


# The decimals are those that Kim and Park print.
MEASURES = {
    "zeros_W": Measure("Zeros in W (%)", 2, True),
    "zeros_H": Measure("Zeros in H (%)", 2, True),
    "error": Measure(
        "Error", None, False, "The error is ‖A − WH‖, the distance between the data and the fit."
    ),
    "purity": Measure(
        "Purity", 3, True, "Purity is the share of samples with their cluster's commonest label."
    ),
    "entropy": Measure(
        "Entropy",
        3,
        False,
        "Entropy says how mixed the clusters' labels are, from 0 for pure to 1 for an even mix.",
    ),
    "ari": Measure(
        "ARI",
        3,
        True,
        "The adjusted Rand index (ARI) is 1 if the clusters are the classes, and 0 for chance.",
    ),
    "nmi": Measure(
        "NMI",
        3,
        True,
        "The normalised mutual information (NMI) of clusters and classes runs from 0 to 1.",
    ),
    "iterations": Measure("Iterations", 1, False),
    "seconds": Measure("Total time (s)", 2, False),
}
MEANINGS = {
    "snmf_r": "sparse NMF by least squares, with a penalty on the right factor H",
    "snmf_l": "sparse NMF by least squares, with a penalty on the left factor W",
    "anls": "NMF by alternating non-negative least squares",
    "hals": "NMF by hierarchical alternating least squares",
    "mu": "NMF by multiplicative updates for least squares",
    "dur": "NMF by the divergence-based update rules, for the Kullback–Leibler loss",
    "kl": "NMF by extrapolated updates for the Kullback–Leibler loss",
    "pgd": "sparse NMF by projected gradient descent, for least squares",
    "cnmf": "constrained NMF by least squares, with ridge penalties",
    "gdcls": "NMF by gradient descent for W and constrained least squares for H",
    "lnmf": "local NMF, for the Kullback–Leibler loss",
    "snmf_liu": "sparse NMF for the Kullback–Leibler loss",
    "budget": "NMF by least squares, with a limit on the non-zeros in H",
    "budget_kl": "NMF for the Kullback–Leibler loss, with a limit on the non-zeros in H",
    "psa": "Pareto simulated annealing",
}
_SYMBOLS = {"alpha": "α", "beta": "β", "eta": "η", "s_h": "s_H", "s_w": "s_W"}


def method_title(name: str) -> str:
    """Return a method's title. A user's own has the name that they gave it."""
    return METHODS[name].title if name in METHODS else SEARCH_TITLES.get(name, name)


def front_title(name: str) -> str:
    """Return the title of a search, or of a swept method."""
    return SEARCH_TITLES.get(name) or method_title(name)


def option_title(option: str, value: float = math.nan) -> str:
    """Return a title such as "β = 0.1" from a table's columns `option` and `value`."""
    text = re.sub(r"(?<![\w=])\w+(?==|$)", lambda name: _SYMBOLS.get(name[0], name[0]), option)
    text = text.replace("=", " = ")
    return text if math.isnan(value) else f"{text} = {value:.10g}"


def setting_title(method: str, option: str, value: float = math.nan) -> str:
    """Return a title such as "SNMF/R, β = 0.1"."""
    return ", ".join(filter(None, [method_title(method), option_title(option, value)]))


def methods_defined(names: Iterable[str]) -> str:
    """Return a sentence for each of our methods among these, which spells out its title."""
    ours = [name for name in dict.fromkeys(names) if name in MEANINGS]
    return " ".join(f"{method_title(name)} is {MEANINGS[name]}." for name in ours)


def measures_defined(names: Iterable[str]) -> str:
    """Return the definitions of those of these measures that need one."""
    return " ".join(filter(None, (MEASURES[name].definition for name in dict.fromkeys(names))))


def printed(measure: str, value: float, beside: float | None = None) -> str:
    """Write a measure's value, or with the same decimals the deviation `beside` it."""
    decimals = MEASURES[measure].decimals
    if decimals is None:
        decimals = max(0, 3 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value if beside is None else beside:.{decimals}f}"


def without_traceback(note: str) -> str:
    """Shorten a note on a user's function to what a caption has room for."""
    return re.split(r"\sTraceback ", note)[0]


def titled(dataset: str, subject: str) -> str:
    """Return the title of a figure or a table. An array in Python has no name to start it."""
    return f"{dataset}: {subject[0].lower()}{subject[1:]}" if dataset else subject


def cut_to(name: str, most: int) -> str:
    """Shorten a name to so many characters."""
    return name if len(name) <= most else name[: most - 1] + "…"
