"""The tables that make a finding of components: their names, tests by donor, and survival."""

import numpy as np
import pandas as pd

from sparsenmf.analysis.findings import associations, contrasts, gene_sets, survival
from sparsenmf.analysis.findings.recurrence import recurrence
from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.read.gene_set_files import read_gene_sets
from sparsenmf.analysis.report import group_tables

Tables = dict[str, pd.DataFrame]
_OWNERS = {"components": "component", "group_profiles": "group"}


def _shares(result: Result) -> pd.DataFrame:
    return pd.DataFrame(result.solution.shares.T, columns=result.solution.model.names)


def add_gene_sets(tables: Tables, result: Result, scores: pd.DataFrame, notes: list[str]) -> None:
    """Add the tests of `gene_sets` on the genes with the highest `scores`, and the best sets."""
    if sets := read_gene_sets(result.answering.gene_sets, result.data):
        tables["gene_sets"] = gene_sets.gene_set_table(scores, sets, result.answering.markers)
        for name, owner in _OWNERS.items():
            tables[name]["gene_set"] = gene_sets.best_sets(tables["gene_sets"], tables[name][owner])
        notes.append(sets.note)


def names_in(tables: Tables) -> dict[str, str]:
    """Return what a reference or a gene set calls each component or group that has a name."""
    names = {}
    for table, owner in _OWNERS.items():
        for row in tables[table].to_dict("records"):
            if name := "; ".join(filter(None, map(row.get, ("name", "gene_set")))):
                names[row[owner]] = name
    return names


def add_donors(tables: Tables, result: Result, notes: list[str]) -> None:
    """Add the tests by `donor`, and the number of donors in which each component is found."""
    data = result.data
    donor = result.sheets.donor
    if not donor:
        return
    groups = result.grouping.shown.groups
    names = tables["group_profiles"].group
    members = pd.DataFrame(1.0 * (groups[:, None] == np.arange(len(names))), columns=list(names))
    donors = pd.Series(data.sample_columns[donor])
    columns = associations.testable_columns(data, result.sheets, groups >= 0)
    tables |= contrasts.donor_tables(_shares(result).join(members), donors, columns)
    counts, fitted = recurrence(data, result.solution.model, donor, result.fitting.seed)
    tables["components"]["found_in_donors"] = counts if fitted else np.nan
    tables["components"]["fitted_donors"] = fitted
    notes.append(
        f"Every test counts the {donors[donors != ''].nunique():,} donors, and not their samples "
        f"(`donor`). We also fitted {fitted:,} of the donors alone."
    )
    if lacking := (donors == "").sum():
        notes.append(f"{lacking:,} samples have no donor, and are in no test.")


def add_survival(tables: Tables, result: Result) -> None:
    """Add the curves, the log-rank tests and the Cox models of `survival`."""
    data = result.data
    if not result.sheets.survival:
        return
    partitions = group_tables.partitions(tables, data.labels)
    shares = _shares(result).set_axis(data.samples)
    tables |= survival.survival_tables(data.sample_columns, result.sheets, partitions, shares)
