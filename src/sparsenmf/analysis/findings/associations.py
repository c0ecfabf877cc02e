"""Test how components, clusters and groups go with what is known about the samples."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import stats

from sparsenmf.analysis.findings import donors as by_donor
from sparsenmf.analysis.model.solution import Solution
from sparsenmf.analysis.read.follow_up import censored_times
from sparsenmf.analysis.read.sheet_cells import holds_amounts
from sparsenmf.analysis.settings.stages import DEPTH, EXCERPT, Sheets
from sparsenmf.analysis.steps.prepared import Prepared

_FEWEST_EXPECTED = 5  # Cochran's condition for the χ² approximation
_DRAWS = 9999
_FEW_LEVELS = 6  # a column of numbers with no more levels than this holds codes
_MEASURES = ["column", "kind", "r2", "p_value", "highest"]
_MOST_LEVELS = 40
_RANKED_AT_ONCE = 1_000_000  # values, which take about ten times their memory meanwhile
_HEADINGS = ["column", "level", "against", "component", "effect", "low", "high", "p_value"]


def _untied(values: ndarray) -> ndarray | None:
    """Return a mask of the samples that lack the usual value, if half or more have one value."""
    distinct, counts = np.unique(values, return_counts=True)
    return values != distinct[counts.argmax()] if 2 * counts.max() >= len(values) else None


def _exact(values: ndarray, codes: ndarray) -> float | None:
    """Test where the few samples with unusual values lie, if χ² would fail for them."""
    sizes = np.bincount(codes)
    unusual = _untied(values)
    if unusual is None or unusual.mean() * sizes.min() >= _FEWEST_EXPECTED:
        return None
    counts = np.bincount(codes[unusual], minlength=len(sizes))
    if len(sizes) == 2:
        return float(stats.fisher_exact([counts, sizes - counts]).pvalue)
    drawn = np.random.default_rng(0).multivariate_hypergeometric(sizes, int(counts.sum()), _DRAWS)
    # With the margins fixed, χ² rises with this sum.
    as_uneven = (drawn**2 / sizes).sum(axis=1) >= (1 - 1e-9) * (counts**2 / sizes).sum()
    return (1 + as_uneven.sum()) / (1 + _DRAWS)


def _exact_where_needed(p_values: ndarray, subjects: ndarray, codes: ndarray) -> ndarray:
    exact = (_exact(values, codes) for values in subjects)
    return np.array([p if own is None else own for p, own in zip(p_values, exact, strict=True)])


def _blocks(subjects: ndarray) -> list[ndarray]:
    rows = max(1, _RANKED_AT_ONCE // subjects.shape[1])
    return [subjects[start : start + rows] for start in range(0, len(subjects), rows)]


def by_levels(subjects: ndarray, codes: ndarray) -> ndarray:
    """Return Kruskal and Wallis's p-value for each row, or an exact one for a small group."""
    levels = [codes == code for code in range(codes.max() + 1)]
    p_values = [
        stats.kruskal(*(block[:, level] for level in levels), axis=1).pvalue
        for block in _blocks(subjects)
    ]
    return _exact_where_needed(np.concatenate(p_values), subjects, codes)


def by_numbers(subjects: ndarray, numbers: ndarray) -> tuple[ndarray, ndarray]:
    """Return each row's rank correlation and its p-value, which is exact if ties abound."""
    ranks = stats.rankdata(numbers)
    ranked = (stats.rankdata(block, axis=1) for block in _blocks(subjects))
    # SciPy's own result would keep the ranks.
    found = [tuple(stats.pearsonr(block, ranks, axis=-1)) for block in ranked]
    correlations, p_values = np.hstack(found)
    if (unusual := _untied(numbers)) is not None:
        p_values = _exact_where_needed(p_values, subjects, unusual.astype(int))
    return correlations, p_values


def _by_group(values: ndarray, codes: ndarray, names: pd.Index) -> tuple[float, str]:
    """Return the adjusted R² between groups, and the highest group."""
    means = np.bincount(codes, values) / np.bincount(codes)
    within = ((values - means[codes]) ** 2).sum() / (len(values) - len(names))
    return max(0.0, 1 - within / values.var(ddof=1)), names[means.argmax()]


def testable_columns(data: Prepared, sheets: Sheets, assigned: ndarray) -> dict[str, pd.Series]:
    """Return the columns that can be tested, as numbers or text, for the samples that have one."""
    untested = [EXCERPT, *censored_times(data.names.sample_columns, sheets.survival)]
    untested += [sheets.survival["event"]] if sheets.survival else []
    columns = {DEPTH: pd.Series(data.totals)[assigned]}
    for name, cells in data.names.sample_columns.items():
        text = pd.Series(cells)[lambda column: (column != "") & assigned]
        numbers = pd.to_numeric(text, errors="coerce").astype(float)[np.isfinite]
        coded = name in data.names.categorical or numbers.nunique() <= _FEW_LEVELS
        is_numeric = not coded and holds_amounts(cells)
        are_ids = text.is_unique or (text.nunique() > len(text) / 2 and name not in sheets.watched)
        if name not in untested and (is_numeric or not are_ids):
            columns[f"{name} in the sheet" if name == DEPTH else name] = (
                numbers if is_numeric else text
            )
    return {name: each for name, each in columns.items() if len(each) > 2 and each.nunique() > 1}


def _measures(
    subjects: ndarray, column: pd.Series, data: Prepared, sheets: Sheets
) -> Iterator[tuple[str, float, float, str]]:
    """Test with the donors as replicates, or else the samples. Cells alone get no p-value."""
    are_replicates = not (sheets.donor or sheets.single_cells)
    if pd.api.types.is_numeric_dtype(column):
        kind = "numeric"
        correlations, p_values = by_numbers(subjects, column.to_numpy())
        effects = [(r**2, "high values" if r > 0 else "low values") for r in correlations]
    else:
        kind = "groups"
        codes, names = pd.factorize(column, sort=True)
        effects = [_by_group(values, codes, names) for values in subjects]
        if are_replicates:
            p_values = by_levels(subjects, codes)
    if sheets.donor:
        shares = pd.DataFrame(subjects.T, column.index)
        donors = pd.Series(data.names.sample_columns[sheets.donor])
        column = column[donors[column.index] != ""]
        p_values = by_donor.of_column(shares, donors, column).results().p_value.to_numpy()
    elif sheets.single_cells:
        p_values = np.full(len(subjects), np.nan)
    for (r2, highest), p_value in zip(effects, p_values, strict=True):
        yield kind, r2, p_value, highest


def _tested(
    data: Prepared, subjects: dict[tuple[str, ...], ndarray], assigned: ndarray, sheets: Sheets
) -> list[tuple[str | float, ...]]:
    """Test each column against each subject. A row starts with the subject's key."""
    rows: list[tuple[str | float, ...]] = []
    for name, column in testable_columns(data, sheets, assigned).items():
        places = column.index.to_numpy()
        varying = [key for key, each in subjects.items() if (each[places] != each[places[0]]).any()]
        if varying:
            values = np.array([subjects[key][places] for key in varying], float)
            measures = zip(varying, _measures(values, column, data, sheets), strict=True)
            rows += [(*key, name, *each) for key, each in measures]
    return rows


def with_fdr(table: pd.DataFrame) -> pd.DataFrame:
    """Add Benjamini and Hochberg's false discovery rate, over all of the table's tests."""
    p_values = table.p_value.astype(float).dropna()
    return table.assign(fdr=pd.Series(stats.false_discovery_control(p_values), p_values.index))


def of_components(data: Prepared, solution: Solution, sheets: Sheets) -> pd.DataFrame:
    """Test each column against each component's share and each cluster's membership."""
    subjects: dict[tuple[str, ...], ndarray] = {}
    for q, (name, shares) in enumerate(zip(solution.model.names, solution.shares, strict=True)):
        subjects[name, "component"] = shares
        subjects[name, "cluster"] = solution.clusters == q
    rows = _tested(data, subjects, solution.clusters >= 0, sheets)
    return with_fdr(pd.DataFrame(rows, columns=["component", "of", *_MEASURES]))


def of_groups(data: Prepared, groups: ndarray, sheets: Sheets) -> pd.DataFrame:
    """Test each column against each group's membership."""
    subjects: dict[tuple[str, ...], ndarray] = {
        (f"G{group + 1}",): groups == group for group in range(groups.max() + 1)
    }
    rows = _tested(data, subjects, groups >= 0, sheets)
    return with_fdr(pd.DataFrame(rows, columns=["group", *_MEASURES]))


def _against_the_first(means: pd.DataFrame) -> Iterator[tuple[str, str, by_donor.Design]]:
    """Set each level against the one that most donors have, or the first of those by name."""
    levels = means.index.get_level_values("level")
    first, *others = (
        levels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    )
    for level in others:
        pair = means[levels.isin([first, level])].rename({first: 0, level: 1}, level="level")
        yield level, first, by_donor.of_levels(pair)


def donor_tables(
    shares: pd.DataFrame, donors: pd.Series, columns: dict[str, pd.Series]
) -> dict[str, pd.DataFrame]:
    """Tabulate the tests of the `columns`, and the donors' mean shares that they rest on."""
    tests = []
    points = []
    for name, column in columns.items():
        column = column[donors[column.index] != ""]
        if name == DEPTH or column.nunique() < 2:
            continue
        if pd.api.types.is_numeric_dtype(column):
            designs = [("per unit", "", by_donor.of_numbers(shares, donors, column))]
        elif column.nunique() <= _MOST_LEVELS:
            means = by_donor.means_by_donor(shares, donors, column)
            designs = [each for each in _against_the_first(means) if each[2].freedom]
            long = means.rename_axis(columns="component").stack().rename("share").reset_index()
            points += [(name, *row) for row in long.itertuples(index=False) if designs]
        else:
            continue
        for level, against, design in (each for each in designs if each[2].freedom):
            about = design.is_paired, design.donors
            tests += [(name, level, against, *row, *about) for row in design.results().itertuples()]
    return {
        "donor_tests": with_fdr(pd.DataFrame(tests, columns=[*_HEADINGS, "paired", "donors"])),
        "donor_shares": pd.DataFrame(
            points, columns=["column", "donor", "level", "component", "share"]
        ),
    }
