"""The figures of the tests: differences by donor, survival, and hazard ratios."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from sparsenmf.analysis.report.names import group_colours, titles, without_hidden_levels
from sparsenmf.analysis.report.panels import new_panels
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, GREY
from sparsenmf.experiments.report.palette import OTHERS

_MOST_PANELS = 12
_MOST_COLUMNS = 3
_INCHES_A_ROW = 0.22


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
        effect += (
            f" ({100 * test.low:.1f} to {100 * test.high:.1f})\nfalse discovery rate {test.fdr:.2g}"
        )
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
    figure, panels = new_panels(len(tests), min(4, len(tests)), (2.5, 2.6), (0.3, 0))
    named = zip(panels, tests.iterrows(), titles(tests.component, names), strict=True)
    for axes, (_, test), title in named:
        _draw_test(axes, test, tables["donor_shares"], title)
    figure.supylabel("Mean share in a donor", size=9)
    return figure


def _draw_curve(axes: Axes, curve: pd.DataFrame, colour: str, title: str) -> None:
    label = f"{title} ({curve.events.sum():,} events in {curve.at_risk.iloc[0]:,})"
    axes.step([0, *curve.time], [1, *curve.survival], where="post", color=colour, label=label)
    low, high = curve.low.ffill(), curve.high.ffill()  # the band holds until the curve falls to 0
    axes.fill_between(curve.time, low, high, step="post", color=colour, alpha=0.15, lw=0)
    censored = curve[curve.censored > 0]
    axes.plot(censored.time, censored.survival, "|", color=colour)


def _write_at_risk(axes: Axes, curves: dict[str, pd.DataFrame], times: list[float]) -> None:
    colours = group_colours(curves).values()
    for row, (curve, colour) in enumerate(zip(curves.values(), colours, strict=False)):
        for time in times:
            count = next(iter(curve.at_risk[curve.time >= time]), 0)
            axes.text(time, row, f"{count:,}", ha="center", va="center", color=colour)
    axes.set_yticks(range(len(curves)), list(curves))
    axes.set(ylim=(max(len(curves), 1) - 0.5, -0.5), frame_on=False)
    axes.tick_params(length=0, labelbottom=False, pad=14)
    axes.set_title("Number at risk", loc="left", size=9)


@drawing.styled
def survival_figure(tables: dict[str, pd.DataFrame], names: dict[str, str], time: str) -> Figure:
    """Draw each group's Kaplan–Meier curve and its band, over the numbers at risk."""
    curves = dict(list(tables["survival"].groupby("group", sort=False)))
    heights = 3.6, _INCHES_A_ROW * max(len(curves), 1)
    figure = drawing.new_figure(8, sum(heights) + 1.3 + heights[1] / 2)
    axes, below = figure.subplots(2, height_ratios=heights, sharex=True)
    for (group, curve), title in zip(curves.items(), titles(curves, names), strict=True):
        _draw_curve(axes, curve, group_colours(curves)[group], drawing.short(title))
    p_value = tables["log_rank"].p_value.iloc[0]
    axes.set_title("No test" if np.isnan(p_value) else f"Log-rank p = {p_value:.2g}")
    axes.set(xlabel=time, ylabel="Share without the event", xlim=(0, None), ylim=(0, 1.03))
    axes.tick_params(labelbottom=True)
    _write_at_risk(below, curves, [t for t in axes.get_xticks() if t <= axes.get_xlim()[1]])
    if curves:
        figure.legend(loc="outside lower center", ncols=2, title="Group")
    return figure


def _term_text(term: str, against: str, model: str) -> str:
    if against:
        return f"{term}, against {drawing.short(against)}"
    return f"{term}, per {'unit' if model == 'groups' else 'standard deviation'}"


def _ratio_text(ratio: float, low: float, high: float) -> str:
    if np.isnan(ratio):
        return "no estimate"
    return f"{ratio:.3g}" + ("" if np.isnan(low) else f" ({low:.3g} to {high:.3g})")


@drawing.styled
def forest_figure(tables: dict[str, pd.DataFrame], names: dict[str, str]) -> Figure:
    """Draw each hazard ratio with its 95% interval, on a logarithmic axis."""
    cox = tables["cox"]
    if not cox.hazard_ratio.notna().any():
        return drawing.message_figure("Hazard ratios", "There are too few events for any model.")
    has_both = "model_hazard_ratio" in cox
    figure = drawing.new_figure(8.5, (0.9 + _INCHES_A_ROW * len(cox)) * (1.5 if has_both else 1))
    axes = figure.subplots()
    rows = np.arange(len(cox))
    axes.hlines(rows, cox.low, cox.high, color=BLUE)
    axes.plot(cox.hazard_ratio, rows, "s", ms=4, color=BLUE, label="The new cohort")
    if has_both:
        axes.hlines(rows + 0.3, cox.model_low, cox.model_high, color=GREY)
        axes.plot(
            cox.model_hazard_ratio, rows + 0.3, "o", ms=4, color=GREY, label="The first cohort"
        )
        figure.legend(loc="outside lower center", ncols=2)
    axes.axvline(1, color=GREY, lw=0.8)
    axes.axhline((cox.model == "groups").sum() - 0.5, color=GREY, lw=0.5, ls=":")
    terms = list(map(drawing.short, titles(cox.term, names)))
    axes.set_yticks(rows, list(map(_term_text, terms, cox.against, cox.model)))
    axes.set(xscale="log", xlabel="Hazard ratio", ylim=(len(cox) - 0.4, -0.6))
    low, high = axes.get_xlim()
    axes.set_xlim(max(min(low, 0.45), 0.005), min(max(high, 2.2), 200))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(rows, list(map(_ratio_text, cox.hazard_ratio, cox.low, cox.high)))
    beside.tick_params(length=0)
    return figure
