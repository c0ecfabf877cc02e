"""The format of projection.json, and what a cohort's headline says. This is light to import."""

from typing import TypedDict

import pandas as pd

from sparsenmf.analysis.report.names import listed, numbered_list, verb
from sparsenmf.analysis.settings.nouns import NOUNS

Tables = dict[str, pd.DataFrame]
VERSION = 2


class CohortSummary(TypedDict):
    """What projection.json holds. docs/outputs.md says what each key means."""

    version: int
    samples: int
    model_features: int
    unmeasured: int
    recentred: bool
    unexplained: int | None
    label_column: str | None
    shows_labels: bool
    group_agreement: dict[str, float] | None
    names: dict[str, str]
    time: str | None
    unit: str
    nouns: str
    notes: list[str]


def _unmeasured(tables: Tables, summary: CohortSummary) -> list[str]:
    """Say what the cohort lacks of the model's features, and of any absent component's weight."""
    if not summary["unmeasured"]:
        return []
    known = NOUNS[summary["nouns"]].counted(summary["model_features"], "feature")
    sentences = [f"This cohort has no values for {summary['unmeasured']:,} of the model's {known}."]
    if "components" in tables and len(absent := tables["components"].query("not present")):
        parts = [f"{row.unmeasured:.0%} of {row.component}" for row in absent.itertuples()]
        sentences.append(f"By weight, that is {listed(parts)}.")
    return sentences


def presence(tables: Tables, summary: CohortSummary) -> str:
    """Say which of the model's groups and components were found, and from how much of it."""
    nouns = NOUNS[summary["nouns"]]
    size = nouns.counted(summary["samples"], "sample")
    if "components" not in tables:
        return " ".join([f"We scored {size}.", *_unmeasured(tables, summary)])
    groups, components = tables["group_profiles"], tables["components"]
    sentences = [
        f"In {size}, we found {groups.present.sum()} of the model's {len(groups)} groups, and "
        f"{components.present.sum()} of its {nouns.counted(len(components), 'component')}."
    ]
    if absent := [*groups.group[~groups.present], *components.component[~components.present]]:
        where = f"in the {nouns.features} that were measured" if summary["unmeasured"] else "here"
        sentences.append(
            f"{numbered_list(absent)} {verb(absent, 'is', 'are')} absent, rare or faint {where}."
        )
    return " ".join(sentences + _unmeasured(tables, summary))


def cohort_findings(tables: Tables, summary: CohortSummary) -> list[str]:
    """Return a line on what is present, one on the groups' sizes, and one on the fit."""
    nouns = NOUNS[summary["nouns"]]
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
        return [presence(tables, summary), old, fit]
    groups = tables["group_profiles"]
    sizes = listed([f"{row.samples:,} in {row.group}" for row in groups.itertuples()])
    placed = f"We placed {sizes}."
    if unexplained := summary["unexplained"]:
        placed += (
            f" We left {unexplained:,} without a group, as unexplained: "
            f"{'it has' if unexplained == 1 else 'they have'} "
            f"{nouns.features} that the model does not account for, as a new type would."
        )
    return [presence(tables, summary), placed, fit]
