"""A result's figures, tables and model, as the files of its folder."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.read.follow_up import time_title
from sparsenmf.analysis.report import exports, files
from sparsenmf.analysis.report.answer_figures import (
    component_titles,
    components_figure,
    heat_map,
    map_figure,
)
from sparsenmf.analysis.report.exports import write_enrichment
from sparsenmf.analysis.report.finding_figures import donor_figure, forest_figure, survival_figure
from sparsenmf.analysis.report.forked import Writer, write_all
from sparsenmf.analysis.report.group_figures import dot_plot, groups_figure
from sparsenmf.analysis.report.group_tables import consensus_by_rank
from sparsenmf.analysis.report.names import component_colours, marked
from sparsenmf.analysis.report.panels import highlight, new_panels
from sparsenmf.analysis.report.signature_figures import exposures_figure
from sparsenmf.analysis.report.summary import summary_of
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.analysis.settings.thresholds import STABLE_FROM
from sparsenmf.data import file_record
from sparsenmf.data.atomic_files import write_text
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, GREY
from sparsenmf.experiments.report.palette import label_colours
from sparsenmf.experiments.report.tsv import write_tables
from sparsenmf.experiments.tables import component_names
from sparsenmf.progress import announce


@drawing.styled
def survey_figure(result: Result) -> Figure:
    """Draw the two measures that chose the number of components, and each one's stability."""
    nouns = result.nouns
    survey = result.tables["rank_survey"].query("k > 1")
    components = result.tables["components"]
    figure = drawing.new_figure(10, 3.2)
    error, merging, final = figure.subplots(1, 3)
    error.plot([1, *survey.k], [1, *survey.svd_error], "o-", ms=3, color=BLUE, label="SVD")
    if result.ranks:
        error.plot(
            [1, *survey.k], [1, *survey.held_out_error], ".--", color=GREY, label="Your survey"
        )
        error.legend()
    error.set(title="Error on held-out data", ylabel=f"Relative to one {nouns.component}")
    merging.plot(survey.k, survey.stability, "o-", ms=3, color=BLUE)
    merging.set(title="Lowest stability while merging", ylabel="Stability")
    for axes in (error, merging):
        highlight(axes, result.k)
        axes.set_xlabel(f"Number of {nouns.components}, k")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    colours = component_colours(list(components.component))
    final.bar(components.component, components.stability, color=list(colours.values()))
    final.set(title="Stability after the final fit", xlabel=nouns.component.capitalize())
    final.tick_params("x", labelsize=min(7, 200 / result.k), rotation=90 if result.k > 8 else 0)
    for axes in (merging, final):
        axes.axhline(STABLE_FROM, color=GREY, ls="--", lw=0.8)
        axes.set_ylim(min(0, survey.stability.min(), components.stability.min()) - 0.03, 1.03)
    return figure


@drawing.styled
def consensus_figure(result: Result) -> Figure:
    """Draw each rank's consensus, under a band of the labels or else of its own clusters."""
    labels = result.data.shown_labels(result.fitting)
    ranks = consensus_by_rank(result)
    figure, panels = new_panels(len(ranks), min(4, len(ranks)), (2.3, 2.5), (0.9, 0.5))
    colours = label_colours(labels) if labels else component_colours(component_names(max(ranks)))
    for axes, (k, consensus) in zip(panels, ranks.items(), strict=True):
        names = np.asarray(labels or result.tables["clusters_by_rank"][f"k{k}"])[consensus.places]
        image = drawing.consensus_map(axes, consensus.matrix, f"k = {k}", list(names), colours)
    figure.colorbar(image, ax=panels, shrink=0.7, label="Share of resamples in one cluster")
    drawing.legend(figure, colours, "Label" if labels else "Cluster")
    return figure


def _exposures_figure(result: Result) -> Figure:
    own = result.tables["H"].set_axis(component_titles(result), axis=1)
    return exposures_figure(result.tables.get("reference_H", own), result.nouns)


def figures_of(result: Result) -> dict[str, Callable[[Result], Figure]]:
    """Return the functions that draw a result's figures, by their files' names."""
    figures: dict[str, Callable[[Result], Figure]] = {
        "groups": groups_figure,
        "dot_plot": dot_plot,
        "components": components_figure,
        "heatmap": heat_map,
        "rank_survey": survey_figure,
        "consensus": consensus_figure,
        "map": map_figure,
        "exposures": _exposures_figure,
    }
    names = marked(result.names, result.flagged)
    if survival := result.sheets.survival:
        time = time_title(survival)
        figures["survival"] = lambda result: survival_figure(result.tables, names, time)
        figures["cox"] = lambda result: forest_figure(result.tables, names)
    if result.sheets.donor:
        hidden = result.data.hidden_columns
        figures["donors"] = lambda result: donor_figure(result.tables, names, hidden)
    return figures


def _write_figure(folder: Path, result: Result, name: str) -> None:
    drawing.save_as(figures_of(result)[name](result), folder / name)


def _write_model_and_summary(folder: Path, result: Result, summary: Summary) -> None:
    result.model.save(folder / "model.npz")
    write_text(folder / "summary.json", json.dumps(summary, indent=2, ensure_ascii=False) + "\n")


def _drop_outdated(folder: Path) -> None:
    """Remove an earlier answer's optional files, which must not stand beside a new one."""
    found = (path for pattern in files.OPTIONAL_FILES for path in folder.glob(pattern))
    endings = (".tsv", ".png", ".pdf", ".md", ".tex", ".txt", ".rnk", ".gmt")
    file_record.remove(path for path in found if path.suffix in endings)
    for summary in list(folder.glob(f"cohorts/*/{files.COHORT_SUMMARY}")):
        file_record.remove(map(summary.with_name, files.OF_A_COHORT))
    inner = [*folder.glob("front/*/"), *folder.glob("cohorts/*/")]
    for emptied in (*inner, *map(folder.joinpath, ("front", "cohorts", "compare", "enrichment"))):
        with suppress(OSError):
            emptied.rmdir()


def _writers(folder: Path, result: Result) -> list[Writer]:
    """Return functions that write every file. The slowest come first."""
    summary = summary_of(result)
    sheets = {
        name: table for name, table in result.tables.items() if name not in files.FOR_PROGRAMS
    }
    return [
        partial(exports.write_workbook, folder / "tables.xlsx", sheets),
        partial(write_tables, folder, result.tables),
        partial(_write_model_and_summary, folder, result, summary),
        partial(exports.write_h5ad, folder / "result.h5ad", result, summary),
        partial(write_enrichment, folder / "enrichment", result),
        *(partial(_write_figure, folder, result, name) for name in files.FIGURES),
    ]


def write_result(folder: Path, result: Result, cores: int) -> None:
    """Write the result's tables, figures and model."""
    import matplotlib.backends.backend_pdf  # noqa: F401 (or every process would load it anew)

    announce("Writing the tables and figures")
    _drop_outdated(folder)
    write_all(_writers(folder, result), cores)
