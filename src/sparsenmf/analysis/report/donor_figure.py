"""The strongest differences between conditions, with a point for each donor."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sparsenmf.analysis.report.names import titles, without_hidden_levels
from sparsenmf.analysis.report.panels import new_panels
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE
from sparsenmf.experiments.report.palette import OTHERS

_MOST_PANELS = 12
_MOST_COLUMNS = 3


def _strongest(tests: pd.DataFrame) -> pd.DataFrame:
    """Pick the smallest p-values of the columns with the fewest levels, which are conditions."""
    tests = tests[(tests.against != "") & tests.effect.notna()]
    columns = tests.groupby("column", sort=False)["level"].nunique().nsmallest(_MOST_COLUMNS).index
    each = _MOST_PANELS // max(len(columns), 1)
    best = [
        tests[tests.column == name].sort_values("p_value", kind="stable")[:each] for name in columns
    ]
    return pd.concat(best) if best else tests


def _draw_test(axes: Axes, test: pd.Series, points: pd.DataFrame, title: str) -> None:
    points = points[(points.column == test.column) & (points.component == test.component)]
    levels = [test.against, test.level]
    shares = points.pivot(index="donor", columns="level", values="share")[levels].dropna(how="all")
    shares = shares[shares.notna().all(axis=1) == test.paired]
    for place, row in enumerate(shares.to_numpy()):
        aside = 0.3 * ((place + 0.5) / len(shares) - 0.5)
        axes.plot([aside, 1 + aside], row, "o-", color=OTHERS, mfc=BLUE, mec="none", ms=5, lw=1)
    axes.set_xticks([0, 1], list(map(drawing.short, levels)), fontsize=8)
    axes.set(xlim=(-0.5, 1.5), ylim=(0, None), xlabel=drawing.short(test.column))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    effect = f"{100 * test.effect:+.1f}"
    if pd.notna(test.low):
        effect += f" ({100 * test.low:.1f} to {100 * test.high:.1f}), p = {test.p_value:.2g}"
    axes.set_title(f"{drawing.short(title)}\n{effect}", size=9)


@drawing.styled
def donor_figure(
    tables: dict[str, pd.DataFrame], names: dict[str, str], hidden: list[str]
) -> Figure:
    """Draw each donor's mean share in two conditions, joined by a line where it has both."""
    tables = without_hidden_levels(tables, hidden)
    tests = _strongest(tables["donor_tests"])
    if not len(tests):
        message = "No column has two values, each with enough donors to compare them."
        return drawing.message_figure("Tests by donor", message)
    figure, panels = new_panels(len(tests), min(4, len(tests)), (2.5, 2.4), (0.3, 0))
    named = zip(panels, tests.iterrows(), titles(tests.component, names), strict=True)
    for axes, (_, test), title in named:
        _draw_test(axes, test, tables["donor_shares"], title)
    figure.supylabel("Mean share in a donor", size=9)
    return figure
