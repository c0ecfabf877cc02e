"""Kaplan–Meier curves, and the log-rank test."""

import re

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import stats

from sparsenmf.data.labelled import Columns, some_of
from sparsenmf.data.readers.numbers import is_missing
from sparsenmf.data.sheet_cells import holds_numbers
from sparsenmf.errors import InputError, unknown
from sparsenmf.settings.keys import Plain

_OCCURRED = re.compile(
    r"1(\.0)?(:.*)?|true|yes|dead|died|deceased|event|relapsed?|progressed", re.I
)
_CENSORED = re.compile(r"0(\.0)?(:.*)?|false|no|alive|living|censored", re.I)
_LOOKS_LIKE_A_TIME = re.compile(
    r"(os|pfs|dfs|dss|rfs|efs|pfi|dfi)([ _.-]?(time|months?|days?|years?))|.*surv.*|futime|"
    r"(days|months|time)[ _.]to[ _.](death|event|last.*|relapse)|follow[ _.-]?up.*",
    re.I,
)


def likely_times(columns: Columns) -> list[str]:
    """Return the columns that seem to hold survival times, which are no plain numbers."""
    named = filter(_LOOKS_LIKE_A_TIME.fullmatch, columns)
    return [name for name in named if len(set(columns[name])) > 3 and holds_numbers(columns[name])]


def times_and_events(columns: Columns, keys: Plain) -> tuple[ndarray, ndarray]:
    """Read each sample's time and whether its event occurred. The time is NaN if either lacks."""
    for role in ("time", "event"):
        if keys[role] not in columns:
            raise unknown(f"column in `survival.{role}`:", keys[role], columns)
    times = pd.to_numeric(pd.Series(columns[keys["time"]]), errors="coerce").to_numpy(float)
    if not (times >= 0).any() or (times < 0).any():
        raise InputError(f'`survival`: "{keys["time"]}" must hold numbers from 0 up.')
    cells = columns[keys["event"]]
    is_known = [
        not is_missing(cell) and not re.match(r"\[?(unknown|not )", cell, re.I) for cell in cells
    ]
    states = sorted(set(np.array(cells)[is_known].tolist()))
    if "occurred" in keys:
        occurred = list(map(str, keys["occurred"]))
        is_clear = bool(set(occurred) & set(states))
    else:
        occurred = list(filter(_OCCURRED.fullmatch, states))
        is_clear = all(state in occurred or _CENSORED.fullmatch(state) for state in states)
    if not is_clear:
        raise InputError(
            f'`survival`: "{keys["event"]}" holds {some_of(states)}. List those that mean the '
            "event occurred, as in `survival: {…, occurred: [2]}`."
        )
    return np.where(is_known, times, np.nan), np.isin(cells, occurred)


def _members(times: ndarray, names: ndarray) -> dict[str, ndarray]:
    known = ~np.isnan(times) & (names != "")
    ordered = sorted(set(names[known].tolist()), key=lambda name: (len(name), name))
    return {name: known & (names == name) for name in ordered}


def curves(times: ndarray, events: ndarray, groups: ndarray) -> pd.DataFrame:
    """Tabulate each group's Kaplan–Meier curve."""
    rows = []
    for name, members in _members(times, groups).items():
        own = times[members]
        at, places, leaving = np.unique(own, return_inverse=True, return_counts=True)
        ended = np.bincount(places[events[members]], minlength=len(at))
        at_risk = leaving[::-1].cumsum()[::-1]
        estimate = stats.ecdf(stats.CensoredData.right_censored(own, ~events[members]))
        columns = (at, at_risk, ended, leaving - ended, estimate.sf.evaluate(at))
        rows += [(name, *row) for row in zip(*columns, strict=True)]
    return pd.DataFrame(
        rows, columns=["group", "time", "at_risk", "events", "censored", "survival"]
    )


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


def survival_tables(
    columns: Columns, keys: Plain, partitions: dict[str, ndarray]
) -> dict[str, pd.DataFrame]:
    """Tabulate the curves of the partition "group", and a test for each partition."""
    times, events = times_and_events(columns, keys)
    tests = [{"by": by} | log_rank(times, events, names) for by, names in partitions.items()]
    return {"survival": curves(times, events, partitions["group"]), "log_rank": pd.DataFrame(tests)}
