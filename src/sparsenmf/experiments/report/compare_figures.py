"""Kim and Park's consensus figure, the measures over a grid, and the tally over data sets."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparsenmf.analysis.findings.tally import OUTCOMES
from sparsenmf.experiments.consensus_by_rank import ConsensusByRank
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, ORANGE
from sparsenmf.experiments.report.names import MEASURES, setting_title
from sparsenmf.experiments.report.palette import label_colours, palette
from sparsenmf.experiments.tables import option_and_value
from sparsenmf.solvers.registry import METHODS

_OUTCOME_COLOURS = dict(zip(OUTCOMES, (BLUE, "#d0d4d9", ORANGE), strict=True))


@drawing.styled
def consensus_figure(consensus: ConsensusByRank, dataset: str) -> Figure:
    """Draw the consensus matrix at each rank, beside the cophenetic correlations."""
    fitting = consensus.experiment.fitting
    setting = setting_title(fitting.method, *option_and_value(fitting.options))
    title = f"{dataset}: consensus of {consensus.experiment.runs} runs of {setting}"
    maps = consensus.maps
    if not maps:
        return drawing.message_figure(title, consensus.table.note.iloc[0])
    rows = -(-len(maps) // 2)
    figure = drawing.new_figure(9.5, 2.6 * rows + 0.8)
    grid = figure.add_gridspec(rows, 3, width_ratios=(1, 1, 1.4))
    colours = label_colours(consensus.labels or [])
    panels = [figure.add_subplot(grid[divmod(place, 2)]) for place in range(len(maps))]
    for axes, (k, each) in zip(panels, maps.items(), strict=True):
        names = [consensus.labels[place] if consensus.labels else "" for place in each.places]
        image = drawing.consensus_map(axes, each.matrix, f"k = {k}", names, colours)
    figure.colorbar(image, ax=panels, shrink=0.5, label="Share of runs in one cluster")

    axes = figure.add_subplot(grid[:, 2])
    correlations = [each.cophenetic for each in maps.values()]
    axes.plot(list(maps), correlations, "o-", color=BLUE)
    backing = {"fc": "white", "ec": "none", "pad": 0.5}
    for k, rho in zip(maps, correlations, strict=True):
        axes.annotate(
            f"{rho:.4f}", (k, rho), (0, 7), textcoords="offset points", ha="center", bbox=backing
        )
    axes.set(xlabel="k", ylabel="Cophenetic correlation", xticks=list(maps), xmargin=0.15)
    axes.set_ylim(min(0.93, min(correlations) - 0.01), 1.005)
    if failed := [str(k) for k in consensus.table.k if k not in maps]:
        axes.set_title(f"Every run failed at k = {', '.join(failed)}")
    drawing.legend(figure, colours, "Label")
    figure.suptitle(title)
    return figure


@drawing.styled
def measures_figure(cells: pd.DataFrame, dataset: str) -> Figure:
    """Draw each measure against the option's value. A method without one is a level line."""
    title = f"{dataset}, k = {cells.k.iloc[0]}: means, with their spread"
    done = cells[cells.restarts > 0]
    if done.empty:
        return drawing.message_figure(title, cells.note.iloc[0])
    measures = list(dict.fromkeys(done.measure))
    figure = drawing.new_figure(3.3 * len(measures) / 2, 5.6)
    panels = dict(zip(measures, figure.subplots(2, len(measures) // 2).T.ravel(), strict=True))
    series = done.groupby(["method", "option"], sort=False)
    colours = palette(len(series))
    for place, ((method, option), rows) in enumerate(series):
        colour = colours[place]
        label = setting_title(method, option)
        style = drawing.nested_style(place, len(series)) | {"color": colour, "label": label}
        for measure, line in rows.sort_values("value").groupby("measure"):
            axes = panels[measure]
            if line.value.isna().all():
                axes.axhline(line.ours.iloc[0], **style | {"marker": "", "ls": "--"})
                axes.axhspan(line.low.iloc[0], line.high.iloc[0], color=colour, alpha=0.15, lw=0)
            else:
                axes.plot(line.value, line.ours, **style)
                axes.vlines(line.value, line.low, line.high, color=colour, alpha=0.4, lw=4)
    weights = done.value.dropna()
    positive = weights[weights > 0]
    for measure, axes in panels.items():
        axes.set(xlabel="The option's value", ylabel=MEASURES[measure][0])
        if weights.empty:
            axes.set(xlabel="", xticks=[])
        elif positive.max() > 20 * positive.min():
            if weights.all():
                axes.set_xscale("log")
            else:
                axes.set_xscale("symlog", linthresh=positive.min())
            axes.xaxis.set_major_formatter("{x:g}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.suptitle(title)
    return figure


@drawing.styled
def tally_figure(tally: pd.DataFrame) -> Figure:
    """Draw each setting's wins, ties and losses as bars."""
    if tally.empty:
        return drawing.message_figure("Wins, ties and losses", "No table has two columns.")
    names = [setting_title(row.method, row.option, row.value) for row in tally.itertuples()]
    firsts = {
        against: " ".join([METHODS[against.split()[0]].title, *against.split()[1:]])
        for against in tally.against
    }
    if len(firsts) > 1:
        names = [f"{n} against {firsts[a]}" for n, a in zip(names, tally.against, strict=True)]
    rows = {name: place for place, name in enumerate(dict.fromkeys(names))}
    measures = tally.assign(row=[rows[name] for name in names]).groupby("measure", sort=False)
    figure = drawing.new_figure(2.5 + 2.4 * len(measures), 1.5 + 0.3 * len(rows))
    panels = figure.subplots(1, len(measures), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (measure, counts) in zip(panels, measures, strict=True):
        left = 0 * counts.wins
        for outcome, colour in _OUTCOME_COLOURS.items():
            bars = axes.barh(counts.row, counts[outcome], left=left, color=colour)
            ink = "black" if outcome == "ties" else "white"
            labels = [str(count or "") for count in counts[outcome]]
            axes.bar_label(bars, labels, label_type="center", color=ink)
            left = left + counts[outcome]
        axes.set(title=MEASURES[measure][0], xlabel="Data sets")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set_yticks(range(len(rows)), list(rows))
    panels[0].invert_yaxis()
    drawing.legend(figure, _OUTCOME_COLOURS, "Outcome")
    figure.suptitle(f"Against {' or '.join(firsts.values())}; a tie is within the restarts' spread")
    return figure
