"""Which row of a table describes each sample: by its name, its name's start, or its position."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from sparsenmf.analysis.read.cells import SAMPLE_IDS, is_number
from sparsenmf.analysis.read.grid import Grid, counts_rows
from sparsenmf.analysis.read.layout import is_distinct
from sparsenmf.analysis.read.sheet_cells import holds_numbers, is_unfilled
from sparsenmf.analysis.read.sources import without_endings
from sparsenmf.analysis.read.words import as_seen
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.data.labelled import Columns, examples, some_of
from sparsenmf.errors import InputError

NAMES_THE_SAMPLE = re.compile(r"#?(sample|barcode)([ _.-]?(id|name|barcode))?", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^/]+\.(tsv|txt|csv|counts|h5|h5ad)(\.gz)?")
_SEPARATOR = re.compile(r"[-_.: ]")


def starts(name: str) -> list[str]:
    """Return a name and its starts up to each separator, longest first, with hyphens for those."""
    parts = [name] if is_number(name) else _SEPARATOR.split(name)
    return ["-".join(parts[:count]) for count in range(len(parts), 0, -1)]


def _by_look(names: list[str], samples: list[str]) -> dict[str, list[str]]:
    """Return each sample's names in a column: its own, one that looks the same, or its file's."""
    found = {name: [name] for name in set(samples).intersection(names)}
    by_look = {as_seen(sample): sample for sample in samples if sample not in found}
    for name in [each for each in dict.fromkeys(names) if by_look and each not in found]:
        look = without_endings(name) if _FILE_NAME.fullmatch(name) else as_seen(name)
        if look in by_look:
            found.setdefault(by_look[look], []).append(name)
    return found


def _by_start(names: list[str], samples: list[str]) -> dict[str, list[str]]:
    """Match what `_by_look` leaves, where one name starts the other, as a patient's a barcode."""
    found = _by_look(names, samples)
    lacking = [sample for sample in samples if sample not in found]
    if len(lacking) <= len(found):  # then the table names samples, and merely lacks some
        return found
    taken = {name for own in found.values() for name in own}
    whole, longer = defaultdict(list), defaultdict(list)
    for name in (each for each in dict.fromkeys(names) if each and each not in taken):
        own, *shorter = starts(name)
        whole[own].append(name)
        for start in shorter:
            longer[start].append(name)
    for sample in lacking:
        own_starts = starts(sample)
        choices = [whole.get(own_starts[0]), longer.get(own_starts[0]), *map(whole.get, own_starts)]
        if closest := next(filter(None, choices), None):
            found[sample] = closest
    return found


def _key_column(grid: Grid, samples: list[str]) -> int:
    """Find the column of sample names, among those that hold at least half as many as the best."""
    columns = list(map(grid.column, range(len(grid.headings))))
    known = set(samples)
    found = [len(known.intersection(cells)) for cells in columns]
    for match in (_by_look, _by_start):
        if not any(found):
            found = [len({own[0] for own in match(cells, samples).values()}) for cells in columns]
    if not any(found):
        raise InputError(
            f"none of its names ({some_of(grid.column(0), 3)}) is a sample of the matrix "
            f"({some_of(samples, 3)}). It needs a column of sample names; if the matrix has its "
            "samples in rows, set `orientation: samples_in_rows`."
        )
    rivals = [place for place, count in enumerate(found) if count >= max(found) / 2]
    tests = (
        lambda place: NAMES_THE_SAMPLE.fullmatch(grid.headings[place]),
        lambda place: SAMPLE_IDS.fullmatch(grid.headings[place]),
        lambda place: not grid.headings[place] and not counts_rows(grid.column(place)),
        lambda place: not _numbers_the_rows(grid, place),
        lambda place: len(set(grid.column(place))) == len(grid.body),
    )
    for test in tests:
        rivals = list(filter(test, rivals)) or rivals
    if any(grid.column(place) != grid.column(rivals[0]) for place in rivals):
        names = some_of([grid.headings[place] for place in rivals])
        raise InputError(
            f"several columns hold the samples' names. Set `id_column` to one of {names}."
        )
    return rivals[0]


def _numbers_the_rows(grid: Grid, place: int) -> bool:
    return grid.headings[place] in ("", "Unnamed: 0") and counts_rows(grid.column(place))


def _goes_by_position(grid: Grid, samples: list[str]) -> bool:
    """Return whether a table has a row for each sample, and no column that may be their names."""
    known = set(samples)
    places = [place for place in range(len(grid.headings)) if not _numbers_the_rows(grid, place)]

    def may_name(place: int) -> bool:
        cells = grid.column(place)
        if not grid.headings[place] or SAMPLE_IDS.fullmatch(grid.headings[place]):
            return True
        if holds_numbers(cells):  # ages and batches are some numbered samples' names by chance
            return len(places) > 1 and is_distinct(cells) and not known.isdisjoint(cells)
        return is_distinct(cells) or not known.isdisjoint(cells)

    if len(grid.body) != len(samples) or any(map(may_name, places)):
        return False
    if places != [0] and set(grid.column(0)) == known and grid.column(0) != samples:
        raise InputError(
            "its rows are numbered, and the samples' names are those numbers in another order. "
            'If they are the names, call that column or index "sample". If not, leave them out.'
        )
    return bool(places)


def _columns(grid: Grid, keys: list[int]) -> Columns:
    others = [p for p in range(len(grid.headings)) if p not in keys and any(grid.column(p))]
    others = [place for place in others if not _numbers_the_rows(grid, place)]
    if not others:
        raise InputError("it has sample names, but no other column.")
    headings = [grid.headings[place] or f"column{place + 1}" for place in others]
    if repeated := [name for name, count in Counter(headings).items() if count > 1]:
        raise InputError(f"the column name {some_of(repeated)} is repeated. Rename one.")
    return dict(zip(headings, map(grid.column, others), strict=True))


def _agreed(cells: list[str], rows: list[int]) -> str | None:
    """Return the one value that some rows give, beside any gaps, or None if they disagree."""
    if len(rows) < 2:
        return cells[rows[0]] if rows else ""
    filled = {cells[row] for row in rows if not is_unfilled(cells[row])}
    return None if len(filled) > 1 else next(iter(filled), cells[rows[0]])


def _by_sample(
    grid: Grid, keys: list[int], rows: list[list[int]], used: Collection[str], notes: list[str]
) -> Columns:
    """Return the columns in the order of the samples, each of which has its `rows`."""
    columns = _columns(grid, keys)
    agreed = {name: [_agreed(cells, own) for own in rows] for name, cells in columns.items()}
    disputed = [name for name, cells in agreed.items() if None in cells]
    for name in disputed:
        if name in used or len(disputed) == len(columns):
            row = grid.body[rows[agreed[name].index(None)][-1]]
            raise InputError(
                f'line {row.line}: "{row.cell(keys[0])}" has two rows that disagree in "{name}". '
                "Keep one."
            )
    if disputed:
        notes.append(
            f"We left out {some_of(disputed, 12)}, in which one {SLOT.sample}'s rows disagree."
        )
    return {name: [c or "" for c in cells] for name, cells in agreed.items() if None not in cells}


def matched(
    grid: Grid,
    samples: list[str],
    id_column: list[str] | str | None,
    used: Collection[str],
    notes: list[str],
) -> Columns:
    """Return a table's columns in the order of `samples`.

    The rows of one sample must agree in the `used` columns. Any other that differs is left out.
    """
    if not id_column and _goes_by_position(grid, samples):
        notes.append(f"A table without {SLOT.sample} names was matched by position.")
        return _columns(grid, [])
    keys = grid.places("id_column", id_column) if id_column else [_key_column(grid, samples)]
    names = ["_".join(cells) for cells in zip(*map(grid.column, keys), strict=True)]
    names_of = _by_start(names, samples)
    if not names_of:
        raise InputError(f"none of its names ({some_of(names, 3)}) is a sample of the matrix.")
    rows_of = defaultdict(list)
    for row, name in enumerate(names):
        rows_of[name].append(row)
    rows = [[row for name in names_of.get(s, []) for row in rows_of[name]] for s in samples]
    columns = _by_sample(grid, keys, rows, used, notes)
    heading = grid.headings[keys[0]] or "patient"
    if count := len(names_of) - len(_by_look(names, samples)):
        notes.append(
            f"For {SLOT.counted(count, 'sample')}, one name is the start of the other, as a "
            "patient's is of a barcode. We matched those."
        )
        columns.setdefault(heading, [names[own[0]] if own else "" for own in rows])  # for `donor`
    if lacking := [sample for sample in samples if sample not in names_of]:
        notes.append(
            f"It has no row for {SLOT.counted(len(lacking), 'sample')}: {some_of(lacking, 20)}."
        )
    taken = {name for own in names_of.values() for name in own}
    if extra := [name for name in rows_of if name not in taken]:
        # They may be other people's, so a page lists them only where they may be misspelt.
        listed = f": {some_of(extra, 20)}." if lacking else f".{examples(extra, 20)}"
        notes.append(f"The matrix lacks {len(extra):,} of its names{listed}")
    if keys != [0]:
        headings = some_of([grid.headings[place] for place in keys])
        notes.append(f"Its rows were matched by {headings} (see `id_column`).")
    return columns
