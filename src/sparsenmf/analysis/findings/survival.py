"""Kaplan–Meier curves, the log-rank test, and all the tables of survival."""

import warnings

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import stats

from sparsenmf.analysis.findings.cox import cox_table
from sparsenmf.analysis.read.follow_up import FollowUp
from sparsenmf.analysis.settings.stages import Sheets
from sparsenmf.data.labelled import Columns, natural_order

_NEED_REPLICATES = ["low", "high", "chi2", "p_value", "fdr"]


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
    return next(iter(names[names != ""].mode()), "")


def survival_tables(
    columns: Columns, sheets: Sheets, partitions: pd.DataFrame, shares: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Tabulate the curves of the partition "group", a test of each partition, and the Cox models.

    Both tables have a row for each sample, under its name. A donor has the mean of its samples'
    shares, and their most common group.
    """
    assert sheets.survival
    follow_up = FollowUp.of(columns, list(shares.index), sheets.survival, sheets.donor)
    if sheets.donor:
        donors = np.array(columns[sheets.donor])
        shares = shares.groupby(donors).mean().loc[follow_up.patients]
        partitions = partitions.groupby(donors).agg(_most_common).loc[follow_up.patients]
    names = {by: column.to_numpy(str) for by, column in partitions.items()}
    outcome = follow_up.times, follow_up.events
    tests = pd.DataFrame([{"by": by} | log_rank(*outcome, each) for by, each in names.items()])
    tables = {
        "survival": curves(*outcome, names["group"]),
        "log_rank": tests.assign(incomplete=int(np.isnan(follow_up.times).sum())),
        "cox": cox_table(follow_up, names["group"], shares),
    }
    if sheets.lack_replicates:
        for table in tables.values():
            table[table.columns.intersection(_NEED_REPLICATES)] = np.nan
    return tables
