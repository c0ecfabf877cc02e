"""The figures of a user's report."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sparsenmf.data.follow_up import time_title
from sparsenmf.fits.factor_tables import component_names
from sparsenmf.model.result import Result
from sparsenmf.report import drawing
from sparsenmf.report.component_figures import component_titles, components_figure
from sparsenmf.report.donor_figure import donor_figure
from sparsenmf.report.dot_plot import dot_plot
from sparsenmf.report.drawing import BLUE, GREY
from sparsenmf.report.group_figure import groups_figure
from sparsenmf.report.nouns import nouns_of
from sparsenmf.report.palette import component_colours, label_colours
from sparsenmf.report.sample_figures import heat_map, map_figure
from sparsenmf.report.signature_figures import exposures_figure
from sparsenmf.report.survival_figure import forest_figure, survival_figure
from sparsenmf.settings.thresholds import NEARLY_STABLE_SHARE, STABLE_SHARE


@drawing.styled
def survey_figure(result: Result) -> Figure:
    """Draw the two measures that choose the number of components, and mark the number shown."""
    nouns = nouns_of(result)
    survey = result.tables["rank_survey"]
    figure = drawing.new_figure(9, 3.2)
    error, stability = figure.subplots(1, 2)
    error.plot([1, *survey.k], [1, *survey.held_out_error], "o-", ms=4, color=BLUE)
    error.set(
        title="Error on held-out data (lower is better)",
        ylabel=f"Relative to one {nouns.component}",
    )
    stability.plot(survey.k, survey.stable_share, "o-", ms=4, color=BLUE)
    stability.axhline(STABLE_SHARE, color=GREY, ls="--", lw=0.8)
    stability.axhline(NEARLY_STABLE_SHARE, color=GREY, ls=":", lw=0.8)
    stability.set(
        title=f"Share of the fit in {nouns.components} that come back", ylim=(-0.03, 1.03)
    )
    stability.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in (error, stability):
        drawing.highlight(axes, result.k)
        axes.set_xlabel(f"Number of {nouns.components}, k")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


@drawing.styled
def consensus_figure(result: Result) -> Figure:
    """Draw each rank's consensus, under a band of the labels or else of its own clusters."""
    labels = result.data.shown_labels(result.fitting)
    ranks = {each.k: each.pooled for each in result.ranks if each.pooled}
    figure, panels = drawing.new_panels(len(ranks), min(4, len(ranks)), (2.3, 2.5), (0.9, 0.5))
    colours = label_colours(labels) if labels else component_colours(component_names(max(ranks)))
    for axes, (k, pooled) in zip(panels, ranks.items(), strict=True):
        names = np.asarray(labels or result.tables["clusters_by_rank"][f"k{k}"])[
            pooled.drawn.places
        ]
        image = drawing.consensus_map(axes, pooled.drawn.matrix, f"k = {k}", list(names), colours)
    figure.colorbar(image, ax=panels, shrink=0.7, label="Share of resamples in one cluster")
    drawing.legend(figure, colours, "Label" if labels else "Cluster")
    return figure


def _exposures_figure(result: Result) -> Figure:
    own = result.tables["H"].set_axis(component_titles(result), axis=1)
    return exposures_figure(result.tables.get("reference_H", own), nouns_of(result))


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
    if survival := result.sheets.survival:
        time = time_title(survival)
        figures["survival"] = lambda result: survival_figure(result.tables, result.names, time)
        figures["cox"] = lambda result: forest_figure(result.tables, result.names)
    if result.sheets.donor:
        hidden = result.data.hidden_columns
        figures["donors"] = lambda result: donor_figure(result.tables, result.names, hidden)
    return figures
