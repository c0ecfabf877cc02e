"""The groups' survival."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sparsenmf.report import drawing
from sparsenmf.report.palette import colours_of


@drawing.styled
def survival_figure(tables: dict[str, pd.DataFrame], time_column: str) -> Figure:
    """Draw each group's Kaplan–Meier curve."""
    colours = colours_of(list(tables["group_profiles"].group))
    figure = drawing.new_figure(7, 4.2)
    axes = figure.subplots()
    for name, curve in tables["survival"].groupby("group", sort=False):
        label = f"{name}: {curve.at_risk.iloc[0]} samples, {curve.events.sum()} events"
        axes.step(
            [0, *curve.time], [1, *curve.survival], where="post", color=colours[name], label=label
        )
        censored = curve[curve.censored > 0]
        axes.plot(censored.time, censored.survival, "|", color=colours[name])
    p_value = tables["log_rank"].p_value.iloc[0]
    title = (
        "No test: one group, or no events" if np.isnan(p_value) else f"Log-rank p = {p_value:.2g}"
    )
    axes.set(title=title, xlabel=time_column, ylabel="Share without the event")
    axes.set(xlim=(0, None), ylim=(0, 1.03))
    figure.legend(loc="outside right upper")
    return figure
