"""Ranked lists and gene sets, as GSEA and its kin take them."""

from pathlib import Path

import pandas as pd

from sparsenmf.data.atomic_files import write_text
from sparsenmf.model.result import Result
from sparsenmf.report.names import leading_markers


def _as_ids(names: pd.Series) -> pd.Series:
    """Replace the characters in names that would need quotes, which neither format has."""
    return names.str.replace(r"\s+", "_", regex=True).str.replace(r'^#|"', "_", regex=True)


def write_enrichment(folder: Path, result: Result) -> None:
    """Write genes' .rnk and .gmt files. A shared symbol stands for the feature of most weight."""
    folder.mkdir(parents=True, exist_ok=True)
    if result.kind != "genes":
        return
    effects = result.tables["effects"]
    effects = effects.loc[
        result.tables["W"].sum(axis=1).sort_values(ascending=False, kind="stable").index
    ]
    effects = effects[effects.iloc[:, 1:].any(axis=1)]
    effects = (
        effects.assign(name=_as_ids(effects["name"])).drop_duplicates("name").set_index("name")
    )
    for owner, column in effects.items():
        ranked = column.sort_values(ascending=False, kind="stable")
        text = "".join(map("{}\t{}\n".format, ranked.index, ranked.tolist()))
        write_text(folder / f"{owner}.rnk", text)
    of_components = leading_markers(result.tables["markers"], "genes", result.answering.markers)
    for owner, markers in (("component", of_components), ("group", result.tables["group_markers"])):
        sets = _as_ids(markers["name"]).groupby(markers[owner]).unique()
        names = sorted(sets.index, key=lambda name: int(name[1:]))
        lines = (
            "\t".join([name, f"markers of {owner} {name}", *sets[name]]) + "\n" for name in names
        )
        write_text(folder / f"{owner}s.gmt", "".join(lines))
