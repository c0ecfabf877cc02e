"""The figures of a user's report."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from sparsenmf.data.follow_up import time_title
from sparsenmf.fits.factor_tables import component_names
from sparsenmf.model.result import Result
from sparsenmf.report import drawing
from sparsenmf.report.component_figures import component_titles, components_figure
from sparsenmf.report.donor_figure import donor_figure
from sparsenmf.report.drawing import BLUE, GREY, ORANGE
from sparsenmf.report.group_figure import groups_figure
from sparsenmf.report.palette import colours_of
from sparsenmf.report.sample_figures import heat_map, map_figure
from sparsenmf.report.signature_figures import exposures_figure
from sparsenmf.report.survival_figure import forest_figure, survival_figure


@drawing.styled
def survey_figure(result: Result) -> Figure:
    """Draw the held-out error, the stability and the consensus of each rank."""
    survey = result.tables["rank_survey"]
    figure = drawing.new_figure(10, 3.3)
    error, stability, consensus = figure.subplots(1, 3)
    error.plot([1, *survey.k], [1, *survey.held_out_error], "o-", color=BLUE)
    error.set(title="Held-out error (lower is better)", ylabel="Share of rank 1's")
    stability.plot(
        survey.k, survey.stable_share, "o-", color=BLUE, label="their share of the weight"
    )
    stability.plot(
        survey.k, survey.stability, "o--", ms=3, color=GREY, label="the least stable one"
    )
    stability.set(title="Components that survive resampling", ylim=(None, 1.03))
    stability.legend()
    for name, colour in (("cophenetic", BLUE), ("dispersion", ORANGE), ("silhouette", GREY)):
        consensus.plot(survey.k, survey[name], "o-", ms=3, color=colour, label=name)
        if f"resampled_{name}" in survey:
            consensus.plot(survey.k, survey[f"resampled_{name}"], "o--", ms=3, color=colour)
    consensus.set(title="Clusters' consensus (dashed: resampled)")
    consensus.legend()
    for axes in (error, stability, consensus):
        axes.axvspan(result.k - 0.2, result.k + 0.2, color="#f0e442", alpha=0.4, lw=0)
        axes.set(xlabel="k", xticks=survey.k[:: 1 + len(survey) // 12])
    return figure


@drawing.styled
def consensus_figure(result: Result) -> Figure:
    """Draw each rank's consensus, under a band of the labels or else of its own clusters."""
    labels = result.data.shown_labels(result.fitting)
    ranks = {each.k: each.pooled for each in result.ranks if each.pooled}
    figure, panels = drawing.new_panels(len(ranks), min(4, len(ranks)), (2.3, 2.5), (0.9, 0.5))
    colours = colours_of(labels or component_names(max(ranks)))
    for axes, (k, pooled) in zip(panels, ranks.items(), strict=True):
        names = np.asarray(labels or result.tables["clusters_by_rank"][f"k{k}"])[
            pooled.drawn.places
        ]
        image = drawing.consensus_map(axes, pooled.drawn.matrix, f"k = {k}", list(names), colours)
    figure.colorbar(image, ax=panels, shrink=0.7, label="Share of resamples in one cluster")
    drawing.legend(figure, colours)
    return figure


def _exposures_figure(result: Result) -> Figure:
    own = result.tables["H"].set_axis(component_titles(result), axis=1)
    return exposures_figure(result.tables.get("reference_H", own))


def figures_of(result: Result) -> dict[str, Callable[[Result], Figure]]:
    """Return the functions that draw a result's figures, by their files' names."""
    figures: dict[str, Callable[[Result], Figure]] = {
        "groups": groups_figure,
        "components": components_figure,
        "heatmap": heat_map,
        "rank_survey": survey_figure,
        "consensus": consensus_figure,
        "map": map_figure,
        "exposures": _exposures_figure,
    }
    if survival := result.sheets.survival:
        time = time_title(survival)
        figures["survival"] = lambda result: survival_figure(result.tables, result.names, time)
        figures["cox"] = lambda result: forest_figure(result.tables, result.names)
    if result.sheets.donor:
        hidden = result.data.hidden_columns
        figures["donors"] = lambda result: donor_figure(result.tables, result.names, hidden)
    return figures
