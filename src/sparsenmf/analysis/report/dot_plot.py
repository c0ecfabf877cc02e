"""The dot plot of the groups' leading markers."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.report.names import marked, titles
from sparsenmf.analysis.report.nouns import nouns_of
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.palette import OTHERS

_LARGEST_DOT = 130  # in square points
_INCHES_A_DOT = 0.21


@drawing.styled
def dot_plot(result: Result) -> Figure:
    """Draw each marker in each group: how many of its samples have it, and how high it is."""
    table = result.tables["dot_plot"]
    nouns = nouns_of(result)
    if table.empty:
        return drawing.message_figure("Markers", f"No {nouns.feature} is a marker of any group.")
    markers = table.drop_duplicates("feature")
    groups = list(table.group.unique())
    size = 3.6 + _INCHES_A_DOT * len(markers), 1.3 + _INCHES_A_DOT * 1.3 * max(len(groups), 5)
    figure = drawing.new_figure(*size)
    axes = figure.subplots()
    x, y = np.divmod(np.arange(len(table)), len(groups))
    relative = table["mean"] / table.groupby("feature")["mean"].transform("max")
    dots = axes.scatter(
        x,
        y,
        _LARGEST_DOT * table.above_zero,
        relative,
        cmap="Reds",
        vmin=0,
        vmax=1,
        ec=OTHERS,
        lw=0.4,
    )
    for edge in markers.groupby("marker_of", sort=False).size().cumsum()[:-1]:
        axes.axvline(edge - 0.5, color=OTHERS, lw=0.5)
    axes.set_xticks(range(len(markers)), map(drawing.short, markers["name"]), rotation=90)
    axes.set_yticks(
        range(len(groups)), map(drawing.short, titles(groups, marked(result.names, result.flagged)))
    )
    axes.set(xlim=(-0.7, len(markers) - 0.3), ylim=(len(groups) - 0.4, -0.6))
    scale: drawing.Style = {
        "format": PercentFormatter(1),
        "pad": 0.01,
        "aspect": 12,
        "fraction": 0.05,
    }
    figure.colorbar(dots, label="Mean, as a share\nof the highest", **scale)
    shares = (0.25, 0.5, 1)
    keys = [axes.scatter([], [], _LARGEST_DOT * share, color=OTHERS, lw=0) for share in shares]
    above = "above its baseline" if result.data.steps["baseline"] else "that have it"
    title = f"{nouns.samples.capitalize()}\n{above}"
    figure.legend(keys, map("{:.0%}".format, shares), title=title, loc="outside right upper")
    return figure
