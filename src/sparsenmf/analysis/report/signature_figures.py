"""The customary figures of mutational signatures."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sparsenmf.analysis.read import channels
from sparsenmf.analysis.report.names import CHANGES, channel_layout, component_colours
from sparsenmf.analysis.report.panels import bars, new_panels
from sparsenmf.analysis.settings.nouns import Nouns
from sparsenmf.data import matrices
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.names import cut_to
from sparsenmf.experiments.report.palette import OTHERS
from sparsenmf.solvers.seeds import sample_of

MOST_TUMOURS = 300
_MOST_STACKED = 18
_MOST_NAMED = 100


def _draw_matches(
    axes: Axes, tables: dict[str, pd.DataFrame], own: pd.Series, order: pd.Index
) -> None:
    """Draw a component's best single match as diamonds, and any other mix as circles."""
    best = f"Best match: {drawing.short(own.best_match)} (cosine {own.best_cosine:.2f})"
    marks = [("reference_nearest", best, "D", "#ffb000")]
    if own.mix not in ("", f"100% {own.best_match}"):
        mix = f"Mix: {cut_to(own.mix, 60)} (cosine {own.mix_cosine:.2f})"
        marks.append(("reference_W", mix, "o", "white"))
    for table, label, marker, colour in marks:
        heights = tables[table][own.name].reindex(order).to_numpy()
        axes.plot(heights, marker, ms=2.6, mfc=colour, mec="#333333", mew=0.5, label=label)
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=2,
        borderaxespad=0,
        borderpad=0,
        fontsize=8,
        frameon=False,
        handletextpad=0,
        markerscale=1.6,
    )


def profiles_figure(tables: dict[str, pd.DataFrame], titles: list[str]) -> Figure:
    """Draw each signature as bars, with its best match and its mix of the reference's over them."""
    W = tables["W"]
    order, names, colours = channel_layout(list(W.index))
    is_customary = channels.mutation_class(names) == channels.SUBSTITUTIONS
    figure, panels = new_panels(W.shape[1], 1, (10, 1.3), (0, 1))
    described = tables["components"].set_index("component")
    for axes, title, (name, weights) in zip(panels, titles, W.iloc[order].items(), strict=True):
        bars(axes, weights.to_numpy(), colours)
        if "reference_nearest" in tables:
            _draw_matches(axes, tables, described.loc[name], weights.index)
        axes.set_title(title, loc="left", pad=2)
        axes.set(xticks=[], xlim=(-1, len(W)), ylim=(0, None))
        axes.locator_params(axis="y", nbins=3)
    if len(names) <= _MOST_NAMED:
        labels = [name[0] + name[2] + name[6] for name in names] if is_customary else names
        axes.set_xticks(range(len(names)), labels, rotation=90, fontsize=6, family="monospace")
    figure.supylabel("Share of the signature's mutations", size=9)
    drawing.legend(figure, CHANGES if is_customary else {}, "Substitution")
    return figure


@drawing.styled
def exposures_figure(H: pd.DataFrame, nouns: Nouns) -> Figure:
    """Draw each sample's amounts and shares as stacks, from the largest total down."""
    totals = H.sum(axis=1).to_numpy()
    shares = H * matrices.reciprocal(totals)[:, None]
    order = shares.sum().sort_values(ascending=False, kind="stable")[lambda sums: sums > 0].index
    stacked = shares[order[:_MOST_STACKED]]
    colours = component_colours(list(stacked))
    if len(order) > _MOST_STACKED:
        rest = f"{len(order) - _MOST_STACKED} others"
        stacked = stacked.assign(**{rest: shares[order[_MOST_STACKED:]].sum(axis=1)})
        colours[rest] = OTHERS
    shown = sample_of(len(H), MOST_TUMOURS, 0)
    shown = shown[np.argsort(-totals[shown], kind="stable")]
    figure = drawing.new_figure(10, 5.6)
    amounts, parts = figure.subplots(2, sharex=True)
    below = np.zeros(len(shown))
    edges = np.arange(len(shown) + 1).repeat(2)[1:-1] - 0.5
    for name, column in stacked.iloc[shown].items():
        above = below + column.to_numpy()
        for axes, heights in ((amounts, totals[shown]), (parts, 1)):
            ends = ((each * heights).repeat(2) for each in (below, above))
            axes.fill_between(edges, *ends, color=colours[name], lw=0, antialiased=False)
        below = above
    highest = min(totals[shown].max(), 4 * np.quantile(totals[shown], 0.9)) or 1
    is_cut = highest < totals[shown].max()
    amounts.set(ylabel="Amount (tallest cut off)" if is_cut else "Amount", ylim=(0, highest))
    parts.set(ylabel="Share", ylim=(0, 1), xlim=(-0.5, len(shown) - 0.5), xticks=[])
    part = f"{len(shown):,} of " if len(shown) < len(H) else ""
    parts.set_xlabel(f"{part}{nouns.counted(len(H), 'sample')}, sorted by their total amount")
    if len(shown) <= _MOST_NAMED / 2:
        parts.set_xticks(range(len(shown)), list(map(drawing.short, H.index[shown])), rotation=90)
    drawing.legend(figure, colours, nouns.component.capitalize())
    return figure
