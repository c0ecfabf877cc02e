"""The papers' own figures: Kim and Park's sweep and faces, and Foley et al.'s fronts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sparsenmf.errors import InputError
from sparsenmf.experiments.fronts import front_of
from sparsenmf.experiments.report import drawing, figures
from sparsenmf.experiments.report.drawing import BLUE, GREY, ORANGE
from sparsenmf.experiments.report.names import front_title
from sparsenmf.experiments.report.palette import palette
from sparsenmf.experiments.runs import Runs
from sparsenmf.experiments.tables import option_and_value

_VISIBLE = 0.1  # of an image's darkest pixel


def basis_images(cells: list[Runs]) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """Return each setting's Wᵀ, and its `cover`: the mean share of pixels that an image shows."""
    rows = []
    bases = []
    for runs in cells:
        method = runs.experiment.fitting.method
        option, value = option_and_value(runs.experiment.fitting.options)
        setting = f"{method}-{option}{value!r}" if option else method
        if not runs.done:
            raise InputError(f"{setting} on the faces: {runs.failure}")
        run = runs.done[0]
        cover = (run.Wt > _VISIBLE * run.Wt.max(axis=1, keepdims=True)).mean()
        rows.append((setting, method, value, cover, run.error))
        bases.append(run.Wt)
    return pd.DataFrame(rows, columns=["setting", "method", "value", "cover", "error"]), bases


@drawing.styled
def sweep_figure(runs: pd.DataFrame) -> Figure:
    """Draw SNMF/PGD's purity, entropy and error over its sweep, beside SNMF/R's."""
    figure = drawing.new_figure(9.5, 3.1)
    pgd, ours = (
        runs[(runs.method == m) & (runs.dataset == "allaml_scaled")] for m in ("pgd", "snmf_r")
    )
    for axes, measure in zip(figure.subplots(1, 3), ("purity", "entropy", "error"), strict=True):
        axes.plot(
            pgd.value, pgd[measure], "o", color=BLUE, alpha=0.3, ms=4, label="SNMF/PGD, each run"
        )
        axes.plot(pgd.groupby("value")[measure].mean(), color=BLUE, label="SNMF/PGD, mean")
        axes.axhline(
            ours[measure].mean(), color=ORANGE, ls="--", label=f"SNMF/R, β = {ours.value.iloc[0]:g}"
        )
        axes.set(xlabel="Sparseness s_H", ylabel=measure.capitalize())
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@drawing.styled
def faces_figure(table: pd.DataFrame, bases: list[np.ndarray], shape: tuple[int, int]) -> Figure:
    """Draw each setting's basis images of the faces."""
    figure = drawing.new_figure(3.3 * len(bases), 4.6)
    for axes, row, Wt in zip(
        figure.subplots(1, len(bases)), table.itertuples(), bases, strict=True
    ):
        title = "Standard NMF" if row.method == "mu" else f"SNMF/L, α = {row.value:g}"
        title += f"\nan image covers {row.cover:.0%} of the pixels"
        drawing.basis_images(axes, Wt, shape, int(np.ceil(np.sqrt(len(Wt)))))
        axes.set_title(title)
    return figure


@drawing.styled
def acceptance_figure(changes: np.ndarray, probability: np.ndarray) -> Figure:
    """Draw Figure 1. `probability` is the change in distance × the change in non-zeros."""
    figure = drawing.new_figure(5.8, 4.7)
    axes = figure.subplots()
    image = axes.imshow(
        probability,
        cmap="Blues",
        vmin=0,
        vmax=1.6,
        origin="lower",
        extent=(*changes[[0, -1]], *changes[[0, -1]]),
    )
    axes.axhline(0, color="black", lw=0.8)
    axes.axvline(0, color="black", lw=0.8)
    axes.plot([0, 1], [1, 0], ":", color="black", lw=0.8, transform=axes.transAxes)
    axes.plot(0, 0, "o", color="black")
    axes.annotate("x", (0, 0), (6, 6), textcoords="offset points")
    either = "Neither dominates:\nthe weights decide"
    box = {"facecolor": "white", "alpha": 0.85, "edgecolor": "none"}
    for x, y, text in (
        (0.25, 0.25, "x′ dominates x\nP = 1"),
        (0.75, 0.75, "x dominates x′\nP < 1"),
        (0.25, 0.75, either),
        (0.75, 0.25, either),
    ):
        axes.text(x, y, text, ha="center", va="center", transform=axes.transAxes, bbox=box)
    axes.set(xlabel="Relative change in non-zeros / T", ylabel="Relative change in distance / T")
    figure.colorbar(image, label="Probability of accepting x′").ax.set_ylim(0, 1)
    return figure


@drawing.styled
def front_figure(points: pd.DataFrame, title: str, circled: pd.DataFrame | None = None) -> Figure:
    """Draw Figure 2 or 3: the annealed front beside the runs of standard NMF."""
    figure = drawing.new_figure(6.8, 4.4)
    axes = figure.subplots()
    figures.draw_points(axes, points[points.seed == points.seed.min()], "psa", "distance")
    for number, point in [] if circled is None else circled.iterrows():
        place = (point.nonzero, point.distance)
        axes.plot(*place, "o", ms=13, mfc="none", color="black")
        axes.annotate(f"Figure {number}", place, (8, 7), textcoords="offset points")
    axes.set_title(title)
    axes.legend()
    return figure


@drawing.styled
def membership_figure(H: np.ndarray, point: int, classes: Sequence[str], title: str) -> Figure:
    """Draw one of Figures 4 to 7: H at one point of the front."""
    figure = drawing.new_figure(4.2, 5.2)
    axes = figure.subplots()
    figures.shade_bar(figure, figures.draw_memberships(axes, H, point, classes, title), axes)
    axes.set_ylabel("Documents")
    axes.tick_params(axis="y", labelrotation=90)
    for label in axes.get_yticklabels():
        label.set_verticalalignment("center")
    return figure


@drawing.styled
def comparison_figure(points: pd.DataFrame, table: pd.DataFrame, k: int) -> Figure:
    """Draw every method's fronts, with their hypervolumes, purities and times."""
    figure = drawing.new_figure(10, 7)
    panels = figure.subplot_mosaic("aaabbb;ccddee", height_ratios=(1.7, 1))
    methods = list(table.groupby("method").hypervolume.median().sort_values(ascending=False).index)
    for place, (method, colour) in enumerate(zip(methods, palette(len(methods)), strict=True)):
        for seed, front in points[points.method == method].groupby("seed"):
            first = seed == points.seed.iloc[0]
            style: drawing.Style = {
                "color": colour,
                "alpha": 1 if first else 0.3,
                "lw": 1.2,
                "zorder": 20 - place,
            }
            marks: drawing.Style = {
                "marker": "os^vDPXh"[place % 8],
                "ms": 2.5 if len(front) > 20 else 5,
            }
            label = front_title(method) if first else None
            panels["a"].plot(front.nonzero, front.explained, label=label, **style, **marks)
            panels["b"].plot(front.nonzero, front.purity, **style, **marks)
        rows = table[table.method == method]
        for panel, column in zip(
            "cde", ("hypervolume", "purity_of_best_fit", "seconds"), strict=True
        ):
            panels[panel].plot(rows[column], [place] * len(rows), "o", color=colour, alpha=0.7)
    knee = front_of(points, "budget").query("knee").iloc[0]
    panels["a"].annotate(
        "recommended",
        (knee.nonzero, knee.explained),
        (35, -85),
        textcoords="offset points",
        arrowprops={"arrowstyle": "->"},
    )
    for panel, label in (("a", "Explained share"), ("b", "Purity")):
        panels[panel].axvline(1 / k, color=GREY, ls=":", lw=0.8)
        panels[panel].set(xlabel=f"{figures.SHARE} (dotted: 1/k)", ylabel=label, ylim=(-0.03, 1.05))
    names = [front_title(method) for method in methods]
    for panel, label in zip(
        "cde", ("Hypervolume", "Purity of the best fit", "Seconds a front"), strict=True
    ):
        panels[panel].set_yticks(range(len(methods)), names if panel == "c" else [""] * len(names))
        panels[panel].set(xlabel=label, ylim=(len(methods) - 0.5, -0.5))
        panels[panel].grid(color="#eeeeee")
    panels["e"].set_xlim(left=0)
    figure.legend(loc="outside upper center", ncols=4)
    return figure
