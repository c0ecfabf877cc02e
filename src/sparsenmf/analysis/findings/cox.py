"""Cox models of the groups, and of each component's share, with any covariates."""

import warnings

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import stats

from sparsenmf.analysis.findings.associations import with_fdr
from sparsenmf.analysis.read.follow_up import FollowUp, is_unfilled
from sparsenmf.analysis.read.sheet_cells import holds_numbers

_HEADINGS = ["model", "term", "against", "hazard_ratio", "low", "high", "p_value"]
_WIDEST_ERROR = 100  # of a standardised coefficient; beyond it, the estimate is infinite

Term = tuple[str, str]  # what it is, and the level that it is set against, if it is a level


def _terms(variables: dict[str, pd.Series], events: pd.Series) -> dict[Term, pd.Series]:
    """Return a term for each variable of numbers, and for each level but the one of most events."""
    terms: dict[Term, pd.Series] = {}
    for name, values in variables.items():
        if pd.api.types.is_numeric_dtype(values):
            terms[name, ""] = values
        else:
            first = values[events].mode()[0]
            for level in sorted(set(values) - {first}, key=lambda level: (len(level), level)):
                terms[f"{name}: {level}" if name else level, first] = 1.0 * (values == level)
    return terms


def _estimates(X: ndarray, times: ndarray, events: ndarray) -> tuple[ndarray, ndarray]:
    """Return the coefficients and their errors, with Efron's ties; NaN where there are none."""
    from statsmodels.duration.hazard_regression import PHReg

    unknown = np.full(X.shape[1], np.nan)
    spreads = X.std(axis=0)
    scaled = (X - X.mean(axis=0)) / spreads
    if np.linalg.matrix_rank(scaled) < X.shape[1]:
        return unknown, unknown
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = PHReg(times, scaled, events.astype(int), ties="efron").fit()
        except (np.linalg.LinAlgError, ValueError):
            return unknown, unknown
        errors = np.where(fit.bse < _WIDEST_ERROR, fit.bse, np.nan)
    return np.where(np.isnan(errors), np.nan, fit.params) / spreads, errors / spreads


def _model(follow_up: FollowUp, variables: dict[str, pd.Series]) -> pd.DataFrame:
    """Fit one model to the patients who have every variable."""
    table = pd.DataFrame(variables)[~np.isnan(follow_up.times)].dropna()
    events = pd.Series(follow_up.events)[table.index]
    if not events.any():
        return pd.DataFrame(columns=[*_HEADINGS[1:], "samples", "events"])
    terms = _terms(dict(table.items()), events)
    found = pd.DataFrame(list(terms), columns=["term", "against"])
    X = np.array(list(terms.values()), float).reshape(len(terms), len(table)).T
    # A level without events has a ratio of zero, at which its patients drop out of the model.
    is_level = (found.against != "").to_numpy()
    is_eventless = is_level & ~X[events].any(axis=0)
    used = ~X[:, is_eventless].any(axis=1)
    varies = np.ptp(X[used], axis=0) > 0
    slopes, errors = np.full((2, len(terms)), np.nan)
    if varies.any():
        outcome = follow_up.times[table.index][used], events.to_numpy()[used]
        slopes[varies], errors[varies] = _estimates(X[used][:, varies], *outcome)
    margins = stats.norm.ppf(0.975) * errors
    with np.errstate(over="ignore"):
        return found.assign(
            hazard_ratio=np.exp(slopes),
            low=np.exp(slopes - margins),
            high=np.exp(slopes + margins),
            p_value=2 * stats.norm.sf(abs(slopes / errors)),
            samples=len(table),
            events=int(events.sum()),
        )


def _covariate(cells: list[str]) -> pd.Series:
    column = pd.Series([None if is_unfilled(cell) else cell for cell in cells], dtype=object)
    if holds_numbers(list(column.dropna())):
        return pd.to_numeric(column, errors="coerce").where(np.isfinite)
    return column


def cox_table(follow_up: FollowUp, groups: ndarray, shares: pd.DataFrame) -> pd.DataFrame:
    """Tabulate one model of the groups and covariates, and then one for each component.

    A component's ratio is for one standard deviation of its share, which is its `deviation`.
    """
    covariates = {name: _covariate(cells) for name, cells in follow_up.covariates.items()}
    named = pd.Series(groups, dtype=object).where(groups != "")
    parts = [_model(follow_up, {"": named} | covariates).assign(model="groups", deviation=np.nan)]
    for name, share in shares.reset_index(drop=True).items():
        deviation = share[~np.isnan(follow_up.times)].std()
        own = _model(follow_up, {"": share / (deviation or 1)} | covariates).head(1)
        parts.append(own.assign(model=name, term=name, deviation=deviation))
    rows = [row for part in parts for row in part.to_dict("records")]
    return with_fdr(pd.DataFrame(rows, columns=[*_HEADINGS, "samples", "events", "deviation"]))
