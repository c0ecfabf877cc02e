"""Kaplan–Meier curves, and the log-rank test."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.special import chdtrc

from sparsenmf.data.labelled import Columns, some_of
from sparsenmf.data.readers.numbers import is_missing
from sparsenmf.errors import InputError, unknown

_OCCURRED = re.compile(
    r"1(\.0)?(:.*)?|true|yes|dead|died|deceased|event|relapsed?|progressed", re.I
)
_CENSORED = re.compile(r"0(\.0)?(:.*)?|false|no|alive|living|censored", re.I)
_LOOKS_LIKE_A_TIME = re.compile(
    r"(os|pfs|dfs|dss|rfs|efs|pfi|dfi)([ _.-]?(time|months?|days?|years?))|.*surv.*|futime|"
    r"(days|months|time)[ _.]to[ _.](death|event|last.*|relapse)|follow[ _.-]?up.*",
    re.I,
)


def unnamed_times(columns: Columns) -> list[str]:
    """A warning for columns that seem to hold survival times."""
    names = [n for n in columns if _LOOKS_LIKE_A_TIME.fullmatch(n) and len(set(columns[n])) > 3]
    if not names:
        return []
    return [
        f"{some_of(names)} looks like a survival time, and was tested as a plain number, which "
        "ignores censoring. Set `survival: {time: COLUMN, event: COLUMN}`."
    ]


def times_and_events(columns: Columns, keys: dict[str, Any]) -> tuple[ndarray, ndarray]:
    """The time is NaN for a sample that lacks either."""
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


def _counts(times: ndarray, events: ndarray, at: ndarray) -> tuple[ndarray, ndarray]:
    """How many are at risk, and how many have the event, at each of those times."""
    ended = np.sort(times[events])
    at_risk = len(times) - np.searchsorted(np.sort(times), at)
    return at_risk, np.searchsorted(ended, at, "right") - np.searchsorted(ended, at)


def _members(times: ndarray, names: ndarray) -> dict[str, ndarray]:
    known = ~np.isnan(times) & (names != "")
    ordered = sorted(set(names[known].tolist()), key=lambda name: (len(name), name))
    return {name: known & (names == name) for name in ordered}


def curves(times: ndarray, events: ndarray, groups: ndarray) -> pd.DataFrame:
    rows = []
    for name, members in _members(times, groups).items():
        at, leaving = np.unique(times[members], return_counts=True)
        at_risk, ended = _counts(times[members], events[members], at)
        columns = (at, at_risk, ended, leaving - ended, np.cumprod(1 - ended / at_risk))
        rows += [(name, *row) for row in zip(*columns, strict=True)]
    return pd.DataFrame(
        rows, columns=["group", "time", "at_risk", "events", "censored", "survival"]
    )


def log_rank(times: ndarray, events: ndarray, names: ndarray) -> dict[str, float]:
    members = list(_members(times, names).values())
    known = np.any(members, axis=0) if members else np.zeros(len(times), bool)
    at = np.unique(times[known & events])
    found = {"samples": int(known.sum()), "events": int((known & events).sum())}
    if len(members) < 2 or not len(at):
        return found | {"chi2": np.nan, "df": 0, "p_value": np.nan}
    at_risk, ended = np.array(
        [_counts(times[each], events[each], at) for each in members]
    ).swapaxes(0, 1)
    everyone = at_risk.sum(axis=0)
    all_ended = ended.sum(axis=0)
    shares = at_risk / everyone
    surplus = (ended - shares * all_ended).sum(axis=1)
    weighted = shares * all_ended * (everyone - all_ended) / np.maximum(everyone - 1, 1)
    variance = np.diag(weighted.sum(axis=1)) - weighted @ shares.T
    chi2 = float(surplus @ np.linalg.pinv(variance, rcond=1e-10, hermitian=True) @ surplus)
    df = int(np.linalg.matrix_rank(variance, tol=1e-9))
    return found | {"chi2": chi2, "df": df, "p_value": float(chdtrc(df, chi2))}


def survival_tables(
    columns: Columns, keys: dict[str, Any], partitions: dict[str, ndarray]
) -> dict[str, pd.DataFrame]:
    """The curves are of the partition "group", and there is a test for each."""
    times, events = times_and_events(columns, keys)
    tests = [{"by": by} | log_rank(times, events, names) for by, names in partitions.items()]
    return {"survival": curves(times, events, partitions["group"]), "log_rank": pd.DataFrame(tests)}
