"""What readers see the methods, their options and the measures called."""

import math
import re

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


def cut_to(name: str, most: int) -> str:
    """Shorten a name to so many characters."""
    return name if len(name) <= most else name[: most - 1] + "…"
