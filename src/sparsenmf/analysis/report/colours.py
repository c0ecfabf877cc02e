"""The colours of groups, components and mutation types, for figures and pages alike."""

from collections.abc import Iterable, Sequence

import numpy as np

from sparsenmf.analysis.read import channels
from sparsenmf.experiments.report.palette import COLOURS, NO_VALUE, palette

# Those are the groups'. No colour is in two lists, so that no legend can be read for another thing.
# The components start with Paul Tol's muted colours, and the labels with pale ones.
_OF_COMPONENTS = [
    "#332288", "#ddcc77", "#882255", "#44aa99", "#cc6677", "#117733", "#88ccee", "#aa4499",
    "#999933", "#003c4b", "#0087f0", "#ffa5ff", "#5a3c00", "#5af0a5", "#697896", "#960f0f",
    "#f0874b", "#96785a", "#a55a00", "#4bb45a", "#ffa5a5", "#2d4b87", "#78f0e1", "#a5a5f0",
    "#3c695a", "#a5e169", "#f0d2ff", "#f069b4", "#b478e1", "#2d4b00", "#694b5a", "#d24b3c",
    "#78690f", "#96a578", "#5a5ac3", "#964b3c", "#ffb44b", "#c3e1b4", "#0096d2", "#c387b4",
]  # fmt: skip
CHANGES = {
    "C>A": "#03bcee",
    "C>G": "#010101",
    "C>T": "#e32926",
    "T>A": "#cac9c9",
    "T>C": "#a1ce63",
    "T>G": "#ebc6c4",
}


def group_colours(names: Iterable[str]) -> dict[str, str]:
    """Colour each group by its number, with white for none."""
    return {name: palette(int(name[1:]))[-1] for name in names} | NO_VALUE


def component_colours(names: Sequence[str]) -> dict[str, str]:
    """Colour components in their order, with white for none."""
    return dict(zip(names, palette(len(names), _OF_COMPONENTS), strict=True)) | NO_VALUE


def channel_layout(features: list[str]) -> tuple[np.ndarray, list[str], list[str]]:
    """Return the customary order of the channels, and their names and colours in that order."""
    names = channels.standard(features)
    if channels.mutation_class(names) != channels.SUBSTITUTIONS:
        return np.arange(len(names)), names, [COLOURS[0]] * len(names)
    order = np.lexsort((names, [name[2:5] for name in names]))
    names = [names[place] for place in order]
    return order, names, [CHANGES[name[2:5]] for name in names]
