"""Kaplan–Meier curves, the log-rank test, and Cox models of the groups and the components."""

import warnings

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import optimize, stats

from sparsenmf.analysis.findings.associations import with_fdr
from sparsenmf.analysis.read.follow_up import FollowUp
from sparsenmf.analysis.read.sheet_cells import holds_amounts
from sparsenmf.analysis.settings.stages import Sheets
from sparsenmf.data.labelled import Columns, natural_order

_KEYS = ["model", "term", "against"]
_ESTIMATES = ["hazard_ratio", "low", "high"]
_HEADINGS = [*_KEYS, *_ESTIMATES, "p_value"]
_WIDEST_ERROR = 100  # of a standardised coefficient; beyond it, the estimate is infinite
_FLAT = 1e-7  # a slope of the likelihood at which an infinite estimate's error is far wider
_LONGEST_STEP = 2

Term = tuple[str, str]  # what it is, and the level that it is set against, if it is a level
_NEED_REPLICATES = ["low", "high", "chi2", "p_value", "fdr"]


def _terms(
    variables: dict[str, pd.Series], events: pd.Series, reference: str | None
) -> dict[Term, pd.Series]:
    """Return a term for each variable of numbers, and for each level but the one of most events.

    The groups, which have no name, are set against the `reference` if that has any events.
    """
    terms: dict[Term, pd.Series] = {}
    for name, values in variables.items():
        if pd.api.types.is_numeric_dtype(values):
            terms[name, ""] = values
        else:
            is_given = not name and reference in set(values[events])
            first = str(reference if is_given else values[events].mode()[0])
            for level in sorted(set(values) - {first}, key=lambda level: (len(level), level)):
                terms[f"{name}: {level}" if name else level, first] = (values == level).astype(
                    float
                )
    return terms


def _estimates(X: ndarray, times: ndarray, events: ndarray) -> tuple[ndarray, ndarray]:
    """Return the coefficients and their errors, with Efron's ties; NaN where there are none."""
    from statsmodels.duration.hazard_regression import PHReg

    unknown = np.full(X.shape[1], np.nan)
    spreads = X.std(axis=0)
    scaled = (X - X.mean(axis=0)) / spreads
    if np.linalg.matrix_rank(scaled) < X.shape[1]:
        return unknown, unknown
    model = PHReg(times, scaled, events.astype(int), ties="efron")
    with np.errstate(all="ignore"):
        try:
            # The library's own Newton steps overshoot a strong effect. A trust region bounds them.
            slopes = optimize.minimize(
                lambda at: -model.loglike(at),
                np.zeros(X.shape[1]),
                jac=lambda at: -model.score(at),
                hess=lambda at: -model.hessian(at),
                method="trust-exact",
                options={"gtol": _FLAT, "max_trust_radius": _LONGEST_STEP},
            ).x
            errors = np.sqrt(np.diag(np.linalg.inv(-model.hessian(slopes))))
        except (np.linalg.LinAlgError, ValueError):
            return unknown, unknown
    scale = np.where(errors < _WIDEST_ERROR, spreads, np.nan)
    return slopes / scale, errors / scale


def _model(
    follow_up: FollowUp, variables: dict[str, pd.Series], reference: str | None = None
) -> pd.DataFrame:
    """Fit one model to the patients who have every variable."""
    table = pd.DataFrame(variables)[~np.isnan(follow_up.times)].dropna()
    events = pd.Series(follow_up.events)[table.index]
    if not events.any():
        return pd.DataFrame(columns=[*_HEADINGS[1:], "samples", "events"])
    terms = _terms(dict(table.items()), events, reference)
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
    column = pd.Series([cell or None for cell in cells], dtype=object)
    if holds_amounts(cells):
        return pd.to_numeric(column, errors="coerce").where(np.isfinite)
    return column


def cox_table(
    follow_up: FollowUp, groups: ndarray, shares: pd.DataFrame, reference: str | None = None
) -> pd.DataFrame:
    """Tabulate one model of the groups and covariates, and then one for each component.

    A component's ratio is for one standard deviation of its share, which is its `deviation`.
    """
    covariates = {name: _covariate(cells) for name, cells in follow_up.covariates.items()}
    named = pd.Series(groups, dtype=object).where(groups != "")
    parts = [
        _model(follow_up, {"": named} | covariates, reference).assign(
            model="groups", deviation=np.nan
        )
    ]
    for name, share in shares.reset_index(drop=True).items():
        deviation = share[~np.isnan(follow_up.times)].std()
        own = _model(follow_up, {"": share / (deviation or 1)} | covariates).head(1)
        parts.append(own.assign(model=name, term=name, deviation=deviation))
    rows = [row for part in parts for row in part.to_dict("records")]
    return with_fdr(pd.DataFrame(rows, columns=[*_HEADINGS, "samples", "events", "deviation"]))


def kept_ratios(cox: pd.DataFrame) -> dict[str, list]:
    """Return what a model keeps of a Cox table. The covariates' levels may be private."""
    is_ours = (cox.model != "groups") | cox.term.str.fullmatch(r"G\d+") & (cox.against != "")
    return cox.loc[is_ours, [*_KEYS, *_ESTIMATES]].to_dict("list")


def beside_the_models(cox: pd.DataFrame, kept: dict[str, list]) -> pd.DataFrame:
    """Add the `kept` ratios of the first cohort, where they compare the same things."""
    if not kept.get("term"):
        return cox
    earlier = pd.DataFrame(kept).rename(columns={name: f"model_{name}" for name in _ESTIMATES})
    return cox.merge(earlier.astype(cox[_KEYS].dtypes), "left", _KEYS)


def _members(times: ndarray, names: ndarray) -> dict[str, ndarray]:
    known = ~np.isnan(times) & (names != "")
    ordered = sorted(set(names[known].tolist()), key=natural_order)
    return {name: known & (names == name) for name in ordered}


def curves(times: ndarray, events: ndarray, groups: ndarray) -> pd.DataFrame:
    """Tabulate each group's Kaplan–Meier curve, with its 95% band on the log-log scale."""
    rows = []
    for name, members in _members(times, groups).items():
        own = times[members]
        at, places, leaving = np.unique(own, return_inverse=True, return_counts=True)
        ended = np.bincount(places[events[members]], minlength=len(at))
        at_risk = leaving[::-1].cumsum()[::-1]
        estimate = stats.ecdf(stats.CensoredData.right_censored(own, ~events[members]))
        with warnings.catch_warnings(action="ignore"):  # a curve at 0 or 1 has no band
            band = estimate.sf.confidence_interval(method="log-log")
        heights = (each.evaluate(at) for each in (estimate.sf, band.low, band.high))
        columns = (at, at_risk, ended, leaving - ended, *heights)
        rows += [(name, *row) for row in zip(*columns, strict=True)]
    headings = ["group", "time", "at_risk", "events", "censored", "survival", "low", "high"]
    return pd.DataFrame(rows, columns=headings)


def log_rank(times: ndarray, events: ndarray, names: ndarray) -> dict[str, float]:
    """Test whether the groups in `names` differ in survival.

    A sample without a name is left out.
    """
    from statsmodels.duration.survfunc import survdiff

    known = ~np.isnan(times) & (names != "")
    times, events, names = times[known], events[known], names[known]
    found = {"samples": len(times), "events": int(events.sum())}
    # A group that has left before the first event says nothing, and would leave no variance.
    first_event = times[events].min(initial=np.inf)
    at_risk = times >= first_event
    df = len(set(names[at_risk])) - 1
    has_survivors = (at_risk & ~(events & (times == first_event))).any()
    if df < 1 or not has_survivors:
        return found | {"chi2": np.nan, "df": 0, "p_value": np.nan}
    chi2, _ = survdiff(times[at_risk], events[at_risk], names[at_risk])
    # The library's own p-value is 1 − cdf, which is zero below 1e-16.
    return found | {"chi2": float(chi2), "df": df, "p_value": float(stats.chi2.sf(chi2, df))}


def _most_common(names: pd.Series) -> str:
    """Return the one commonest name, or nothing if there is a tie."""
    commonest = names[names != ""].mode()
    return str(commonest[0]) if len(commonest) == 1 else ""


def survival_tables(
    columns: Columns,
    sheets: Sheets,
    partitions: pd.DataFrame,
    shares: pd.DataFrame,
    reference: str | None = None,
) -> dict[str, pd.DataFrame]:
    """Tabulate the curves of the partition "group", a test of each partition, and the Cox models.

    Both tables have a row for each sample, under its name. A donor has the mean of its samples'
    shares, and their most common group, or none if two groups tie.
    """
    assert sheets.survival
    samples = list(map(str, shares.index))
    follow_up = FollowUp.from_columns(columns, samples, sheets.survival, sheets.donor)
    if sheets.donor:
        donors = np.array(columns[sheets.donor])
        shares = shares.groupby(donors).mean().loc[follow_up.patients]
        partitions = partitions.groupby(donors).agg(_most_common).loc[follow_up.patients]
    names = {by: column.to_numpy(str) for by, column in partitions.items()}
    outcome = follow_up.times, follow_up.events
    tests = pd.DataFrame([{"by": by} | log_rank(*outcome, each) for by, each in names.items()])
    is_complete = ~np.isnan(follow_up.times)
    tests["incomplete"] = int((~is_complete).sum())
    tests["ungrouped"] = is_complete.sum() - tests.samples
    tables = {
        "survival": curves(*outcome, names["group"]),
        "log_rank": tests,
        "cox": cox_table(follow_up, names["group"], shares, reference),
    }
    if sheets.lack_replicates:
        for table in tables.values():
            table[table.columns.intersection(_NEED_REPLICATES)] = np.nan
    return tables
