"""The cells of a sample sheet: its numbers in one form, its classes, and its categories."""

import re
from collections import Counter
from itertools import chain
from math import isclose
from typing import TYPE_CHECKING

import numpy as np

from sparsenmf.analysis.read.cells import guess_decimal, is_missing, is_number, parse_number
from sparsenmf.data.labelled import FILE, Columns, examples, natural_order, some_of
from sparsenmf.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_BLANKS = {"NA", "N/A", "NaN", "nan", "#N/A", "<NA>"}
_YAML_TRUTHS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}
_UNKNOWN = re.compile(r"\[.*\]|'?--|unknown|not (available|applicable|reported)", re.I)
_MOST_STAGES = 20
_MOST = 40
_BINS = 10


def holds_numbers(cells: list[str]) -> bool:
    """Return whether most of the cells that are not missing are numbers."""
    counts = Counter(cell for cell in cells if not is_missing(cell))
    return sum(count for cell, count in counts.items() if is_number(cell)) > counts.total() / 2


def is_unfilled(cell: str) -> bool:
    """Return whether a clinical table's cell gives no value. "None" is a value there."""
    return (is_missing(cell) and cell.lower() != "none") or bool(_UNKNOWN.fullmatch(cell))


def holds_amounts(cells: list[str]) -> bool:
    """Return whether cells are numbers, and not a few categories such as the stages 1, 2 and 3a."""
    values = {cell for cell in set(cells) if not (is_missing(cell) or is_unfilled(cell))}
    are_few = len(values) <= min(_MOST_STAGES, len(cells) / 3)
    filled = [cell for cell in cells if cell in values]
    return holds_numbers(filled) and not (are_few and not all(map(is_number, values)))


def _decimal(columns: Columns, name: str, separator: str) -> str:
    """Find a column's decimal mark by its own numbers, or else by all of the sheet's."""
    own = [(f'column "{name}"', cell) for cell in columns[name]]
    try:
        return guess_decimal(own, separator)
    except InputError:
        others = [("", cell) for cells in columns.values() for cell in cells]
        return guess_decimal(own + others, separator)


def _plain(cell: str, decimal: str) -> str:
    """Write a number as Python reads it. Whole numbers may be ids, and stay as they are."""
    if cell.isdecimal() or not is_number(cell) or (decimal == "." and is_number(cell, plain=True)):
        return cell
    try:
        return f"{parse_number(cell, decimal):.15g}"
    except ValueError:
        raise InputError(
            f'"{cell}" is not a number with the decimal mark "{decimal}". Correct it, or set '
            "`decimal`."
        ) from None


def _twins(cells: list[str]) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for cell in dict.fromkeys(cells):
        spellings.setdefault(cell.casefold(), []).append(cell)
    return [cell for same in spellings.values() if len(same) > 1 for cell in same]


def _note(found: Columns, sentence: str) -> list[str]:
    """Say one kind of thing once, for all the columns in which some cells were `found`."""
    headings = [name for name, cells in found.items() if cells]
    cells = list(dict.fromkeys(chain(*found.values())))
    return [f"In {some_of(headings)}, {sentence}{examples(cells, 8)}"] if headings else []


def tidied(columns: Columns, decimal: str | None, separator: str, notes: list[str]) -> Columns:
    """Bring a sheet's numbers, gaps and spaces to one form."""
    numeric = {name: cells for name, cells in columns.items() if holds_amounts(cells)}
    words: Columns = {}
    twins: Columns = {}
    result = {}
    for name, cells in columns.items():
        if name in numeric:
            mark = decimal or _decimal(numeric, name, separator)
            cells = [_plain(cell, mark) for cell in cells]
            words[name] = sorted(c for c in set(cells) if not is_number(c) and not is_missing(c))
        else:
            cells = [" ".join(cell.split()) for cell in cells]
            twins[name] = _twins(cells)
        result[name] = ["" if cell in _BLANKS else cell for cell in cells]
    if with_na := [name for name in twins if "NA" in columns[name]]:
        notes.append(f"In {some_of(with_na)}, NA counts as missing. If it is a class, rename it.")
    notes += _note(words, "the words among the numbers count as missing.")
    notes += _note(twins, "some values differ only in case, and count as different values.")
    return result


def _comparable(value: object) -> object:
    text = str(value).strip()
    return float(text) if is_number(text, plain=True) else text


def _agree(first: str, second: str) -> bool:
    if is_number(first, plain=True) and is_number(second, plain=True):
        return isclose(float(first), float(second), rel_tol=1e-6)  # one may be single precision
    return first.casefold().split() == second.casefold().split()


def merged(sources: dict[str, Columns], samples: list[str]) -> Columns:
    """Join the columns of named sources. Each fills another's gaps, and they must not disagree."""
    columns: Columns = {}
    for source, own in sources.items():
        for heading, cells in own.items():
            if heading not in columns:
                columns[heading] = cells
                continue
            pairs = list(zip(columns[heading], cells, strict=True))
            both = [pair for pair in dict.fromkeys(pairs) if not set(pair) & {"", *_BLANKS}]
            for old, new in both:
                if not (_agree(old, new) or (heading == FILE and old in new)):
                    first = next(name for name, each in sources.items() if heading in each)
                    raise InputError(
                        f'The column "{heading}" is in both {first} and {source}, and they '
                        f'disagree: "{samples[pairs.index((old, new))]}" has "{old}" and "{new}".\n'
                        "Correct one of them, or give one column another name."
                    )
            spelling = dict(both)  # so that 1.0 and 1 do not become two classes
            columns[heading] = [
                spelling.get(old, old) if new in ("", *_BLANKS) else new for old, new in pairs
            ]
    return columns


def is_among(cells: list[str], wanted: list[object]) -> np.ndarray:
    """Return a mask of the cells that a config's values mean: 2 is "2.0", and true is "yes"."""
    values = {_comparable(each) for each in wanted if not isinstance(each, bool)}
    truths = {word for each in wanted if isinstance(each, bool) for word in _YAML_TRUTHS[each]}
    meant = {cell for cell in set(cells) if _comparable(cell) in values or cell.lower() in truths}
    return np.array([cell in meant for cell in cells], bool)


def categories_of(cells: list[str], is_categorical: bool) -> "pd.Categorical | None":
    """Return a column as ordered categories, with many numbers in bins. Ids and text give None."""
    import pandas as pd  # reading a matrix must not load it

    column = pd.Series(cells)
    distinct = sorted(set(cells) - {""}, key=natural_order)
    if holds_amounts(cells):
        numbers = pd.to_numeric(column, errors="coerce")
        if len(distinct) > min(_MOST, len(cells) / 3) and not is_categorical:
            bins = pd.qcut(numbers, max(2, min(_BINS, len(cells) // 8)), duplicates="drop").array
            limits = numbers.groupby(bins, observed=False).agg(["min", "max"]).dropna()
            names = {span: f"{low:.6g} to {high:.6g}" for span, (low, high) in limits.iterrows()}
            return pd.Categorical(pd.Series(bins).map(names), list(dict.fromkeys(names.values())))
        distinct = list(
            column[numbers.sort_values(kind="stable").index][lambda c: c != ""].unique()
        )
    if not 1 < len(distinct) <= min(_MOST, len(cells) - 1):
        return None
    return pd.Categorical(column.where(column != ""), distinct)
