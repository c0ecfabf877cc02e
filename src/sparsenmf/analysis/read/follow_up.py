"""Each patient's time and status, from the columns that `survival` names."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.read.cells import is_missing, is_number
from sparsenmf.analysis.read.matching import starts
from sparsenmf.analysis.read.sheet_cells import holds_amounts, holds_numbers, is_among, is_unfilled
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import Columns, examples, some_of
from sparsenmf.errors import InputError, unknown

_EVENTS = "dead|died|deceased|event|relapsed?|progressed|recurred"
_OCCURRED = re.compile(rf"1(\.0)?(:.*)?|true|yes|{_EVENTS}", re.I)
_CENSORED = re.compile(rf"0(\.0)?(:.*)?|false|no|none|alive|living|censored|not? ({_EVENTS})", re.I)
# Under these headings, 1 or "yes" may mean that the event did not occur.
_MAY_BE_REVERSED = re.compile(
    r"cens|cnsr|alive|living|surviv(ed|or|ing|al$)|free(?!.*surv)|remission|^no[nt]?[ _.-]", re.I
)
_FLAG = re.compile(r"[01](\.0)?|true|false|yes|no", re.I)
_ENDPOINT = "os|pfs|dfs|dss|rfs|efs|pfi|dfi|d?mfs|ttp"
_UNIT = "time|days?|weeks?|months?|years?"
_NAMES_A_TIME = re.compile(
    rf"({_ENDPOINT})[ _.-]?({_UNIT})\b.*|(t|{_UNIT})[ _.-]({_ENDPOINT})|.*surv.*|futime|"
    rf"({_UNIT})[ _.]to[ _.](death|event|last|relapse|recurrence|progression).*|follow[ _.-]?up.*",
    re.I,
)
_NAMES_A_STATUS = re.compile(r"(vital[ _.])?status|event|censor\w*|dead|died", re.I)
_NEARLY_ALL = 0.9
_BY_CHANCE = 0.01


def time_columns(keys: Plain) -> list[str]:
    """Return the columns under `survival.time`."""
    return [keys["time"]] if isinstance(keys["time"], str) else keys["time"]


def time_title(keys: Plain) -> str:
    """Return the title of an axis of time."""
    return " or ".join(time_columns(keys))


def censored_times(columns: Columns, keys: Plain | None) -> list[str]:
    """Return the columns that hold survival times, or seem to. They are no plain numbers."""
    named = list(filter(_NAMES_A_TIME.fullmatch, columns))
    if any(map(_NAMES_A_STATUS.fullmatch, columns)):  # without one, "days" may be a time course
        named += [name for name in columns if re.fullmatch(_UNIT, name, re.I)]
    likely = [n for n in named if len(set(columns[n])) > 3 and holds_numbers(columns[n])]
    return list(dict.fromkeys([*(time_columns(keys) if keys else []), *likely]))


def _by_donor(columns: Columns, donors: list[str]) -> tuple[Columns, list[str]]:
    """Return each donor's one value in each column, and the donors."""
    names = sorted(set(donors) - {""})
    collapsed = {}
    for heading, cells in columns.items():
        own: dict[str, str] = {}
        for donor, cell in dict.fromkeys(zip(donors, cells, strict=True)):
            if donor and cell and own.setdefault(donor, cell) != cell:
                raise InputError(
                    f'`survival`: the donor "{donor}" has both "{own[donor]}" and "{cell}" in '
                    f'"{heading}". Give each donor one value, or set `keep_samples`.'
                )
        collapsed[heading] = [own.get(donor, "") for donor in names]
    return collapsed, names


def _times(columns: Columns, headings: list[str], patients: list[str]) -> ndarray:
    times = np.full(len(patients), np.nan)
    for heading in headings:
        for place in np.flatnonzero(np.isnan(times)):
            cell = columns[heading][place]
            if is_number(cell, plain=True) and 0 <= float(cell) < np.inf:
                times[place] = float(cell)
            elif not (is_missing(cell) or is_unfilled(cell)):
                raise InputError(
                    f'`survival`: "{patients[place]}" has "{cell}" in "{heading}". A time is a '
                    "number from 0 up: correct it, or leave it blank."
                )
    return times


def _statuses(cells: list[str], keys: Plain) -> tuple[ndarray, ndarray]:
    """Return masks of the patients who have a status, and of those whose event occurred."""
    if "occurred" in keys:
        has_status = np.array(cells) != ""
        events = is_among(cells, keys["occurred"]) & has_status
        is_clear = events.any()
    else:
        has_status = np.array([not is_unfilled(cell) for cell in cells])
        events = np.array([bool(_OCCURRED.fullmatch(cell)) for cell in cells])
        is_clear = all(map(_CENSORED.fullmatch, np.array(cells)[has_status & ~events]))
        if _MAY_BE_REVERSED.search(keys["event"]) and any(map(_FLAG.fullmatch, cells)):
            raise InputError(
                f'`survival`: the heading "{keys["event"]}" may mean the opposite of an event. Of '
                f"its values, {some_of(sorted(set(cells) - {''}))}, list those that mean the event "
                "occurred, as in `survival: {…, occurred: [0]}`."
            )
    if not is_clear:
        raise InputError(
            f'`survival`: "{keys["event"]}" holds {some_of(sorted(set(cells) - {""}))}. List those '
            "that mean the event occurred, as in `survival: {…, occurred: [2]}`."
        )
    return has_status, events


def _refuse_one_sided_gaps(
    keys: Plain, has_time: ndarray, has_status: ndarray, events: ndarray
) -> None:
    """Stop where leaving out the incomplete patients would bend the curves."""
    from scipy.stats import hypergeom

    complete = has_time & has_status
    if not complete.any():
        raise InputError("`survival`: no patient has both a time and a status. Check the columns.")
    timeless = has_status & ~has_time
    for alike, whose in ((events, "had the event"), (has_status & ~events, "are censored")):
        count = (timeless & alike).sum()
        chance = hypergeom.sf(count - 1, has_status.sum(), alike.sum(), timeless.sum())
        if count >= _NEARLY_ALL * timeless.sum() and chance < _BY_CHANCE:
            raise InputError(
                f"`survival`: {timeless.sum():,} patients have no time in "
                f"{some_of(time_columns(keys))}, and {count:,} of them {whose}. Without them the "
                "curves would be wrong.\nList the column with their times too, as in "
                "`time: [days_to_death, days_to_last_follow_up]`."
            )
    if events[complete].all() and complete.sum() < _NEARLY_ALL * has_time.sum():
        raise InputError(
            f"`survival`: {(has_time & ~has_status).sum():,} patients have a time but no status in "
            f'"{keys["event"]}", and all the others had the event. Without them the curves would '
            'be wrong.\nIf they are censored, write a status such as "censored" for them.'
        )


def _refuse_repeated_patients(columns: Columns, samples: list[str], times: ndarray) -> None:
    """Stop where the start of the samples' names is a patient's, whose time several repeat."""
    timed = np.flatnonzero(~np.isnan(times))
    for heading, cells in columns.items():
        if not all(starts(cells[place])[0] in starts(samples[place]) for place in timed):
            continue
        patients = {cells[place] for place in timed}
        if len({(cells[place], times[place]) for place in timed}) == len(patients) < len(timed):
            raise InputError(
                f"`survival`: {len(timed):,} samples are of {len(patients):,} patients, so some "
                f'would count twice. Set `donor: "{heading}"`, or keep one sample of each.'
            )


def _checked_covariate(heading: str, cells: list[str], patients: list[str]) -> list[str]:
    """Return a covariate with its gaps blank. Words among amounts would lose their patients."""
    cells = ["" if is_unfilled(cell) else cell for cell in cells]
    for cell in cells if holds_amounts(cells) else []:
        if not (is_number(cell) or is_missing(cell)):
            raise InputError(
                f'`survival`: "{patients[cells.index(cell)]}" has "{cell}" among the numbers in '
                f'"{heading}". Write a number, or leave it blank.'
            )
    return cells


@dataclass(frozen=True)
class FollowUp:
    """The patients, who are the samples or else their donors.

    A time is NaN if the patient lacks a time or a status. `note` says how the statuses were read.
    """

    patients: list[str]
    times: ndarray
    events: ndarray
    covariates: Columns
    note: str

    @classmethod
    def from_columns(
        cls, columns: Columns, samples: list[str], keys: Plain, donor: str | None
    ) -> Self:
        """Read and check the columns that the key `survival` names."""
        covariates = keys.get("covariates", [])
        named = {"time": time_columns(keys), "event": [keys["event"]], "covariates": covariates}
        for role, headings in named.items():
            for heading in (each for each in headings if each not in columns):
                raise unknown(f"column in `survival.{role}`:", heading, columns)
        for heading in set(covariates) & {keys["event"], *censored_times(columns, keys)}:
            raise InputError(f'`survival.covariates`: "{heading}" is an outcome. Leave it out.')
        used = {heading: columns[heading] for each in named.values() for heading in each}
        used, patients = _by_donor(used, columns[donor]) if donor else (used, samples)
        times = _times(used, named["time"], patients)
        if not donor:
            _refuse_repeated_patients(columns, samples, times)
        statuses = used[keys["event"]]
        has_status, events = _statuses(statuses, keys)
        _refuse_one_sided_gaps(keys, ~np.isnan(times), has_status, events)
        censored = np.array(statuses)[has_status & ~events].tolist()
        note = (
            f"The survival data has {events.sum():,} events and {len(censored):,} censored times."
        )
        return cls(
            patients=patients,
            times=np.where(has_status, times, np.nan),
            events=events,
            covariates={
                name: _checked_covariate(name, used[name], patients) for name in covariates
            },
            note=note + examples(sorted(set(censored))) if censored else note,
        )
