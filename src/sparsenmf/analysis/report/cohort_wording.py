"""The findings about another cohort, for its page and for the terminal."""

from typing import TYPE_CHECKING

import pandas as pd

from sparsenmf.analysis.report.names import listed, numbered_list, verb
from sparsenmf.analysis.report.nouns import NOUNS, Nouns

if TYPE_CHECKING:
    from sparsenmf.analysis.report.cohort_files import CohortSummary


def _presence(tables: dict[str, pd.DataFrame], size: str, nouns: Nouns) -> str:
    groups, components = tables["group_profiles"], tables["components"]
    claim = (
        f"In {size}, we found {groups.present.sum()} of the model's {len(groups)} groups, and "
        f"{components.present.sum()} of its {nouns.counted(len(components), 'component')}."
    )
    absent = [*groups.group[~groups.present], *components.component[~components.present]]
    if not absent:
        return claim
    return (
        f"{claim} {numbered_list(absent)} {verb(absent, 'is', 'are')} absent, rare or faint here."
    )


def cohort_findings(tables: dict[str, pd.DataFrame], summary: "CohortSummary") -> list[str]:
    """Return a line on what is present, one on the groups' sizes, and one on the fit."""
    nouns = NOUNS[summary["nouns"]]
    size = nouns.counted(summary["samples"], "sample")
    cosine = tables["fit"].cosine.median()
    fit = (
        f"For a typical {nouns.sample}, the cosine similarity to the model's fit is {cosine:.2f}, "
        "where 1 is perfect."
    )
    if "components" not in tables:
        old = (
            "The model is from an earlier version, so it cannot say which of its groups and "
            f"{nouns.components} are here."
        )
        return [f"We scored {size}.", old, fit]
    groups = tables["group_profiles"]
    sizes = listed([f"{row.samples:,} in {row.group}" for row in groups.itertuples()])
    placed = f"We placed {sizes}."
    if unexplained := summary["unexplained"]:
        placed += (
            f" We left {unexplained:,} without a group, as unexplained: they have "
            f"{nouns.features} that the model does not account for, as a new type would."
        )
    return [_presence(tables, size, nouns), placed, fit]
