"""The customary figures of mutational signatures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sparsenmf.data import margins
from sparsenmf.report import drawing
from sparsenmf.report.palette import OTHERS, palette
from sparsenmf.signatures import channels
from sparsenmf.solvers.seeds import sample_of

_CHANGES = {
    "C>A": "#03bcee",
    "C>G": "#010101",
    "C>T": "#e32926",
    "T>A": "#cac9c9",
    "T>C": "#a1ce63",
    "T>G": "#ebc6c4",
}
MOST_TUMOURS = 300
_MOST_STACKED = 18
_MOST_NAMED = 100


def profiles_figure(W: pd.DataFrame, titles: list[str], mixes: pd.DataFrame | None) -> Figure:
    """Draw each signature as bars, with its mix of the reference's over them."""
    names = channels.standard(list(W.index))
    is_customary = channels.mutation_class(names) == channels.SUBSTITUTIONS
    order = (
        np.lexsort((names, [name[2:5] for name in names])) if is_customary else np.arange(len(W))
    )
    names = [names[place] for place in order]
    colours = [_CHANGES[name[2:5]] if is_customary else drawing.BLUE for name in names]
    figure, panels = drawing.new_panels(W.shape[1], 1, (10, 1.15), (0, 1))
    for axes, title, (name, weights) in zip(panels, titles, W.iloc[order].items(), strict=True):
        drawing.bars(axes, np.zeros(len(W)), weights.to_numpy(), colours)
        if mixes is not None and name in mixes:
            axes.plot(
                mixes[name].reindex(weights.index).to_numpy(),
                "o",
                ms=2.6,
                mfc="white",
                mec="#333333",
                mew=0.7,
            )
        axes.set_title(title, loc="left", pad=2)
        axes.set(xticks=[], xlim=(-1, len(W)), ylim=(0, None))
        axes.locator_params(axis="y", nbins=3)
    if len(names) <= _MOST_NAMED:
        labels = [name[0] + name[2] + name[6] for name in names] if is_customary else names
        axes.set_xticks(range(len(names)), labels, rotation=90, fontsize=6, family="monospace")
    figure.supylabel("Share of the signature's mutations", size=9)
    drawing.legend(figure, _CHANGES if is_customary else {})
    return figure


@drawing.styled
def exposures_figure(H: pd.DataFrame) -> Figure:
    """Draw each sample's amounts and shares as stacks, from the largest total down."""
    totals = H.sum(axis=1).to_numpy()
    shares = H * margins.reciprocal(totals)[:, None]
    order = shares.sum().sort_values(ascending=False, kind="stable")[lambda sums: sums > 0].index
    stacked = shares[order[:_MOST_STACKED]]
    colours = dict(zip(stacked, palette(stacked.shape[1]), strict=True))
    if len(order) > _MOST_STACKED:
        rest = f"{len(order) - _MOST_STACKED} others"
        stacked = stacked.assign(**{rest: shares[order[_MOST_STACKED:]].sum(axis=1)})
        colours[rest] = OTHERS
    shown = sample_of(len(H), MOST_TUMOURS, 0)
    shown = shown[np.argsort(-totals[shown], kind="stable")]
    figure = drawing.new_figure(10, 5.6)
    amounts, parts = figure.subplots(2, sharex=True)
    below = np.zeros(len(shown))
    for name, column in stacked.iloc[shown].items():
        above = below + column.to_numpy()
        drawing.bars(amounts, below * totals[shown], above * totals[shown], colours[name], 1)
        drawing.bars(parts, below, above, colours[name], 1)
        below = above
    highest = min(totals[shown].max(), 4 * np.quantile(totals[shown], 0.9)) or 1
    is_cut = highest < totals[shown].max()
    amounts.set(ylabel="Exposure" + " (the tallest are cut)" * int(is_cut), ylim=(0, highest))
    parts.set(ylabel="Share", ylim=(0, 1), xlim=(-0.5, len(shown) - 0.5), xticks=[])
    parts.set_xlabel(f"{len(shown):,} of {len(H):,} samples, by their totals")
    if len(shown) <= _MOST_NAMED / 2:
        parts.set_xticks(range(len(shown)), list(map(drawing.short, H.index[shown])), rotation=90)
    drawing.legend(figure, colours)
    return figure
