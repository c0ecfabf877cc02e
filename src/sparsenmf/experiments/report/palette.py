"""Colours that can be told apart, for figures and pages alike."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.categories import natural_order

OTHERS = "#bbbbbb"
_NONE = {"": "#ffffff"}
_NUMBER_OR_RANGE = re.compile(r"[-\d.e+]+( to [-\d.e+]+)?")
# Seven that colour-blind readers tell apart, and then always the one furthest from all before it.
COLOURS = [
    "#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#56b4e9", "#ece133", "#5a1e1e",
    "#4b0087", "#0f3c00", "#ff2d69", "#5af078", "#78960f", "#6978ff", "#00f0f0", "#ff9687",
    "#69695a", "#960069", "#c3e196", "#2d2d5a", "#785a00", "#a50f1e", "#f0c3ff", "#003c3c",
    "#ffc378", "#a55a69", "#a5965a", "#e178ff", "#784ba5", "#f03ca5", "#00a52d", "#008796",
    "#006900", "#b42db4", "#69f0b4", "#96a5ff", "#96d23c", "#8787a5", "#0f694b", "#e15a4b",
]  # fmt: skip
# Those are the groups'. No colour is in two lists, so that no legend can be read for another thing.
# The components start with Paul Tol's muted colours, and the labels with pale ones.
_OF_COMPONENTS = [
    "#332288", "#ddcc77", "#882255", "#44aa99", "#cc6677", "#117733", "#88ccee", "#aa4499",
    "#999933", "#003c4b", "#0087f0", "#ffa5ff", "#5a3c00", "#5af0a5", "#697896", "#960f0f",
    "#f0874b", "#96785a", "#a55a00", "#4bb45a", "#ffa5a5", "#2d4b87", "#78f0e1", "#a5a5f0",
    "#3c695a", "#a5e169", "#f0d2ff", "#f069b4", "#b478e1", "#2d4b00", "#694b5a", "#d24b3c",
    "#78690f", "#96a578", "#5a5ac3", "#964b3c", "#ffb44b", "#c3e1b4", "#0096d2", "#c387b4",
]  # fmt: skip
_OF_LABELS = [
    "#00f0c3", "#c396ff", "#ff965a", "#96b44b", "#ff87a5", "#00d2ff", "#ffd269", "#c3e1a5",
    "#005a4b", "#96001e", "#2d4b96", "#b42d87", "#695a00", "#876978", "#0096f0", "#2d7800",
    "#0096a5", "#b45a1e", "#69875a", "#00b469", "#693c2d", "#a58700", "#e14b5a", "#ffc3f0",
    "#875ac3", "#b48769", "#a5b4f0", "#ffc3a5", "#69c3a5", "#e169c3", "#2d5a78", "#96f087",
    "#783c69", "#781e87", "#a578b4", "#69f0f0", "#a54b4b", "#b4e1ff", "#c3b478", "#005a1e",
]  # fmt: skip
CHANGES = {
    "C>A": "#03bcee",
    "C>G": "#010101",
    "C>T": "#e32926",
    "T>A": "#cac9c9",
    "T>C": "#a1ce63",
    "T>G": "#ebc6c4",
}


def palette(count: int, colours: list[str] = COLOURS) -> list[str]:
    """Return so many colours. Beyond those that can be told apart, all are one grey."""
    return (colours + [OTHERS] * count)[:count]


def group_colours(names: Iterable[str]) -> dict[str, str]:
    """Colour each group by its number, with white for none."""
    return {name: palette(int(name[1:]))[-1] for name in names} | _NONE


def component_colours(names: Sequence[str]) -> dict[str, str]:
    """Colour components in their order, with white for none."""
    return dict(zip(names, palette(len(names), _OF_COMPONENTS), strict=True)) | _NONE


def level_colours(levels: Sequence[str], start: int = 0) -> dict[str, str]:
    """Colour a column's values in their order. Numbers and ranges get ordered shades.

    Several columns in one figure each `start` at another colour.
    """
    colours = palette(len(levels), _OF_LABELS[start:] + _OF_LABELS[:start])
    if 2 < len(levels) <= 12 and all(map(_NUMBER_OR_RANGE.fullmatch, levels)):
        import seaborn

        colours = seaborn.color_palette("viridis", len(levels)).as_hex()
    return dict(zip(levels, colours, strict=True)) | _NONE


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    """Return a colour for each distinct label, with white for none."""
    return level_colours(sorted(set(labels) - {""}, key=natural_order))


def channel_layout(features: list[str]) -> tuple[np.ndarray, list[str], list[str]]:
    """Return the customary order of the channels, and their names and colours in that order."""
    names = channels.standard(features)
    if channels.mutation_class(names) != channels.SUBSTITUTIONS:
        return np.arange(len(names)), names, [COLOURS[0]] * len(names)
    order = np.lexsort((names, [name[2:5] for name in names]))
    names = [names[place] for place in order]
    return order, names, [CHANGES[name[2:5]] for name in names]
