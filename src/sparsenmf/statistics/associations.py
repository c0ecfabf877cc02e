"""Test how components, clusters and groups go with what is known about the samples."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import stats

from sparsenmf.fits.scores import is_one_sample
from sparsenmf.model.solution import Solution
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.settings.stages import EXCERPT

DEPTH = "(library size)"
MOSTLY = 0.5
_FEW_LEVELS = 6  # a column of numbers with no more levels than this holds codes
_MEASURES = ["column", "kind", "r2", "p_value", "highest"]


def _by_group(values: ndarray, groups: pd.Series) -> tuple[float, float, str]:
    """Return the adjusted R² between groups, the Kruskal–Wallis p-value, and the highest group."""
    codes, names = pd.factorize(groups, sort=True)
    members = [values[codes == code] for code in range(len(names))]
    means = np.array([each.mean() for each in members])
    within = ((values - means[codes]) ** 2).sum() / (len(values) - len(names))
    adjusted = max(0.0, 1 - within / values.var(ddof=1))
    return adjusted, stats.kruskal(*members).pvalue, names[means.argmax()]


def _by_rank(values: ndarray, numbers: pd.Series) -> tuple[float, float, str]:
    correlation, p_value = stats.spearmanr(values, numbers)
    return correlation**2, p_value, "high values" if correlation > 0 else "low values"


def _covariates(data: Prepared, untested: list[str]) -> Iterator[tuple[str, pd.Series]]:
    yield DEPTH, pd.Series(data.totals)
    for name, cells in data.sample_columns.items():
        if name in (EXCERPT, *untested):
            continue
        text = pd.Series(cells)[lambda column: column != ""]
        numbers = pd.to_numeric(text, errors="coerce").dropna()
        coded = name in data.categorical or numbers.nunique() <= _FEW_LEVELS
        is_numeric = not coded and len(numbers) > len(text) / 2
        yield f"{name} in the sheet" if name == DEPTH else name, numbers if is_numeric else text


def _tested(
    data: Prepared,
    subjects: dict[tuple[str, ...], ndarray],
    assigned: ndarray,
    batch: list[str],
    untested: list[str],
) -> list[tuple[str | float, ...]]:
    """Test each column against each subject. A row starts with the subject's key."""
    rows = []
    for column, covariate in _covariates(data, untested):
        covariate = covariate[assigned[covariate.index]]
        numeric = pd.api.types.is_numeric_dtype(covariate)
        if len(covariate) < 3 or covariate.nunique() < 2:
            continue
        if not numeric and covariate.nunique() > len(covariate) / 2 and column not in batch:
            continue  # ids or free text
        if not numeric and covariate.is_unique:
            continue
        for key, values in subjects.items():
            if np.ptp(values := values[covariate.index]) > 0:
                result = (_by_rank if numeric else _by_group)(values, covariate)
                rows.append((*key, column, "numeric" if numeric else "groups", *result))
    return rows


def _with_fdr(table: pd.DataFrame) -> pd.DataFrame:
    """Add Benjamini and Hochberg's false discovery rate, over all of the table's tests."""
    p_values = table.p_value.astype(float).dropna()
    return table.assign(fdr=pd.Series(stats.false_discovery_control(p_values), p_values.index))


def of_components(
    data: Prepared, solution: Solution, batch: list[str], untested: list[str]
) -> pd.DataFrame:
    """Test each column against each component's share and each cluster's membership."""
    subjects: dict[tuple[str, ...], ndarray] = {}
    for q, (name, shares) in enumerate(zip(solution.model.names, solution.shares, strict=True)):
        subjects[name, "component"] = shares
        subjects[name, "cluster"] = 1.0 * (solution.clusters == q)
    rows = _tested(data, subjects, solution.clusters >= 0, batch, untested)
    return _with_fdr(pd.DataFrame(rows, columns=["component", "of", *_MEASURES]))


def of_groups(
    data: Prepared, groups: ndarray, batch: list[str], untested: list[str]
) -> pd.DataFrame:
    """Test each column against each group's membership."""
    subjects: dict[tuple[str, ...], ndarray] = {
        (f"G{group + 1}",): 1.0 * (groups == group) for group in range(groups.max() + 1)
    }
    rows = _tested(data, subjects, groups >= 0, batch, untested)
    return _with_fdr(pd.DataFrame(rows, columns=["group", *_MEASURES]))


def flags(
    data: Prepared, solution: Solution, table: pd.DataFrame, artefacts: list[str]
) -> list[str]:
    """Say for each component why it may be an artefact, or nothing if there is no sign of that."""
    strong = table[(table.of == "component") & (table.r2 >= MOSTLY) & (table.p_value < 0.05)]
    result = []
    lopsided = is_one_sample(solution.H)
    for q, name in enumerate(solution.model.names):
        weights = solution.H[q]
        reasons = [
            f"follows {'the depth' if row.column == DEPTH else f'the batch column {row.column}'} "
            f"(R² {row.r2:.2f})"
            for row in strong[strong.component == name].itertuples()
            if row.column in artefacts
        ]
        if not weights.any():
            reasons.append("is empty")
        elif not solution.sizes[q]:
            reasons.append("is no sample's largest component, so its cluster is empty")
        elif lopsided[q]:
            top = weights.max() / weights.sum()
            reasons.append(f"is {top:.0%} one sample, {data.samples[weights.argmax()]}")
        elif solution.sizes[q] == 1 and len(weights) > 10 * len(solution.H):
            only = data.samples[(solution.clusters == q).argmax()]
            reasons.append(f"is the largest component of just one sample, {only}")
        result.append("; ".join(reasons))
    return result
