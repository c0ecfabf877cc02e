"""The figures behind Kim and Park's remarks: SNMF/PGD's sweep, and the faces."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sparsenmf.errors import InputError
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, ORANGE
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
