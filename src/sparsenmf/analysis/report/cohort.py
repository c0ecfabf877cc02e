"""The folder of a cohort that was scored with a model: its tables, figures and page."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sparsenmf.analysis.findings.survival import beside_the_models, survival_tables
from sparsenmf.analysis.groups.grouping import group_columns, group_names
from sparsenmf.analysis.model.projection import Projection
from sparsenmf.analysis.model.recentring import FittedFeatures
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.report import files
from sparsenmf.analysis.report.cohort_text import CohortSummary, cohort_findings
from sparsenmf.analysis.report.finding_figures import forest_figure, survival_figure
from sparsenmf.analysis.report.group_tables import confusion, partitions
from sparsenmf.analysis.report.names import titles
from sparsenmf.analysis.report.page_rows import write_report_page
from sparsenmf.analysis.settings.nouns import NOUNS, Nouns
from sparsenmf.analysis.settings.stages import Sheets
from sparsenmf.data import file_record, matrices
from sparsenmf.data.atomic_files import require_free, write_text
from sparsenmf.data.labelled import Annotations, without_examples
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, GREY
from sparsenmf.experiments.report.tsv import write_tables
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


@drawing.styled
def presence_figure(tables: dict[str, pd.DataFrame], names: dict[str, str], nouns: Nouns) -> Figure:
    """Draw each group's and each component's share in both cohorts."""
    parts = {
        f"Each group's share of the {nouns.samples}": tables["group_profiles"],
        f"Each {nouns.component}'s mean share of a {nouns.sample}": tables["components"],
    }
    figure = drawing.new_figure(9, 1.3 + 0.3 * max(map(len, parts.values())))
    for axes, (label, table) in zip(figure.subplots(1, 2), parts.items(), strict=True):
        rows = np.arange(len(table))
        axes.barh(rows - 0.19, table.model_share, 0.38, color=GREY, label="The first cohort")
        axes.barh(rows + 0.19, table.share, 0.38, color=BLUE, label="This cohort")
        axes.set_yticks(rows, list(map(drawing.short, titles(table.iloc[:, 0], names))))
        axes.set(xlabel=label, ylim=(len(table) - 0.4, -0.6))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, title="Cohort"
    )
    return figure


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier cohort."""
    require_free(folder, "cohort", files.COHORT_SUMMARY)


def write_cohort(
    folder: Path, title: str, tables: dict[str, pd.DataFrame], summary: CohortSummary
) -> None:
    """Write a cohort's tables, figures and page, in the place of any earlier ones."""
    file_record.remove(folder / name for name in files.OF_A_COHORT)
    write_text(folder / files.COHORT_SUMMARY, json.dumps(summary, indent=2, ensure_ascii=False))
    write_tables(folder, tables)
    names = summary["names"]
    nouns = NOUNS[summary["nouns"]]
    if "components" in tables:
        drawing.save_as(presence_figure(tables, names, nouns), folder / "presence")
    if summary["time"]:
        drawing.save_as(survival_figure(tables, names, summary["time"]), folder / "survival")
        drawing.save_as(forest_figure(tables, names), folder / "cox")
    write_report_page(
        folder,
        "cohort.html",
        title=title,
        tables=tables,
        summary=summary,
        names=names,
        n=nouns,
        findings=cohort_findings(tables, summary),
        notes=list(map(without_examples, summary["notes"])),
        files={f"{name}.tsv": files.COHORT_TABLES[name].format(**vars(nouns)) for name in tables},
    )
