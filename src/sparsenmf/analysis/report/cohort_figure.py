"""A model's groups and components, in its own samples and in another cohort."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sparsenmf.analysis.report.names import titles
from sparsenmf.analysis.report.nouns import Nouns
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, GREY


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
