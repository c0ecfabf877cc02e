"""The tables of a cohort that was scored with a model."""

import numpy as np
import pandas as pd

from sparsenmf.analysis.findings.survival import beside_the_models, survival_tables
from sparsenmf.analysis.groups.grouping import group_columns, group_names
from sparsenmf.analysis.model.projection import Projection
from sparsenmf.analysis.model.recentring import FittedFeatures
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.report.group_tables import confusion, partitions
from sparsenmf.analysis.settings.stages import Sheets
from sparsenmf.data import matrices
from sparsenmf.data.labelled import Annotations
from sparsenmf.experiments.tables import cluster_names, factor_tables

Tables = dict[str, pd.DataFrame]
_FREQUENT_FROM = 0.2  # of a set's frequency among the model's own samples
_STRONG_FROM = 1 / 3


def _sample_tables(model: Model, scored: Projection) -> Tables:
    samples = pd.Index(scored.samples, name="sample")
    clusters = np.where(scored.unexplained == 1, -1, model.clusters(scored.H))
    levels = dict(zip(model.level_counts, scored.groups, strict=True))
    groups = pd.DataFrame({"sample": samples, "group": ""} | group_columns(levels))
    groups.insert(2, "confidence", scored.confidence)
    fit = {name: getattr(scored, name) for name in ("cosine", "confidence", "unexplained")}
    return {
        "H": factor_tables(model.W, scored.H, model.features, scored.samples)["H"],
        "groups": groups,
        "clusters": pd.DataFrame(
            {"sample": samples, "cluster": cluster_names(clusters, len(scored.H))}
        ),
        "fit": pd.DataFrame(fit, samples),
    }


def _presence_tables(
    model: Model, scored: Projection, fitted: FittedFeatures, shares: pd.DataFrame
) -> Tables:
    """Tabulate how common and how distinct each component and group is, in both cohorts."""
    first = model.first_cohort
    assert first
    members = first.members(shares.to_numpy().T, scored.groups[0]) & ~scored.unexplained
    names = model.names + group_names(np.arange(model.level_counts[0])).tolist()
    table = pd.DataFrame({"name": [first.names.get(name, "") for name in names]}, names)
    table["samples"] = members.sum(axis=1)
    table["frequency"] = members.mean(axis=1)
    table["model_frequency"] = first.frequencies
    table["strength"] = first.strengths(fitted.matrix.values, fitted.present, members)
    is_frequent = (table.frequency >= _FREQUENT_FROM * first.frequencies) & (table.samples > 0)
    table["present"] = is_frequent & ~(table.strength < _STRONG_FROM)
    k = len(model.names)
    components = table[:k].assign(share=shares.mean(), model_share=first.mean_shares)
    groups = table[k:].rename(columns={"frequency": "share", "model_frequency": "model_share"})
    return {
        "components": components.reset_index(names="component"),
        "group_profiles": groups.reset_index(names="group"),
    }


def cohort_tables(
    model: Model,
    scored: Projection,
    fitted: FittedFeatures | None,
    known: Annotations,
    sheets: Sheets,
    is_measured: np.ndarray,
) -> Tables:
    """Return every table. `fitted` is None for a model that was saved without a first cohort."""
    tables = _sample_tables(model, scored)
    H = tables["H"]
    shares = H.mul(matrices.reciprocal(H.sum(axis=1).to_numpy()), axis=0)
    if fitted:
        tables |= _presence_tables(model, scored, fitted, shares)
        tables["components"]["unmeasured"] = model.W[~is_measured].sum(axis=0)
    heading = known["label_column"]
    labels = known["sample_columns"][heading] if heading else None
    if labels:
        tables["group_confusion"] = confusion(labels, tables["groups"].group)
    if sheets.survival:
        named = partitions(tables, labels)
        earlier = model.first_cohort.hazard_ratios if model.first_cohort else {}
        reference = next(filter(None, earlier.get("against", [])), "G1")
        tables |= survival_tables(known["sample_columns"], sheets, named, shares, reference)
        tables["cox"] = beside_the_models(tables["cox"], earlier)
    return tables
