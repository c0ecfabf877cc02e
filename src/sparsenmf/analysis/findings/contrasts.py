"""How much each component's and group's share differs between conditions, donor by donor."""

from collections.abc import Iterator

import pandas as pd

from sparsenmf.analysis.findings import donors as by_donor
from sparsenmf.analysis.findings.associations import with_fdr
from sparsenmf.analysis.settings.stages import DEPTH

_MOST_LEVELS = 40
_HEADINGS = ["column", "level", "against", "component", "effect", "low", "high", "p_value"]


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
