"""Colours that can be told apart, for figures and pages alike."""

import re
from collections.abc import Sequence

import numpy as np

from sparsenmf.data import channels

OTHERS = "#bbbbbb"
# Seven that colour-blind readers tell apart, and then always the one furthest from all before it.
COLOURS = [
    "#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#56b4e9", "#ece133", "#5a1e1e",
    "#4b0087", "#0f3c00", "#ff2d69", "#5af078", "#78960f", "#6978ff", "#00f0f0", "#ff9687",
    "#69695a", "#960069", "#c3e196", "#2d2d5a", "#785a00", "#a50f1e", "#f0c3ff", "#003c3c",
    "#ffc378", "#a55a69", "#a5965a", "#e178ff", "#784ba5", "#f03ca5", "#00a52d", "#008796",
    "#006900", "#b42db4", "#69f0b4", "#96a5ff", "#96d23c", "#8787a5", "#0f694b", "#e15a4b",
]  # fmt: skip
CHANGES = {
    "C>A": "#03bcee",
    "C>G": "#010101",
    "C>T": "#e32926",
    "T>A": "#cac9c9",
    "T>C": "#a1ce63",
    "T>G": "#ebc6c4",
}


def palette(count: int) -> list[str]:
    """Return so many colours. Beyond those that can be told apart, all are one grey."""
    return (COLOURS + [OTHERS] * count)[:count]


def colours_in_order(names: Sequence[str]) -> dict[str, str]:
    """Colour names in their order, with white for none. Numbers and ranges get ordered shades."""
    colours = palette(len(names))
    if 2 < len(names) <= 12 and all(re.fullmatch(r"[-\d.e+]+( to [-\d.e+]+)?", n) for n in names):
        import seaborn

        colours = seaborn.color_palette("viridis", len(names)).as_hex()
    return dict(zip(names, colours, strict=True)) | {"": "#ffffff"}


def colours_of(names: Sequence[str]) -> dict[str, str]:
    """Return a colour for each distinct name; white for none."""
    distinct = sorted(
        set(names) - {""}, key=lambda name: (len(name), name) if name[1:].isdecimal() else (0, name)
    )
    return dict(zip(distinct, palette(len(distinct)), strict=True)) | {"": "#ffffff"}


def channel_layout(features: list[str]) -> tuple[np.ndarray, list[str], list[str]]:
    """Return the customary order of the channels, and their names and colours in that order."""
    names = channels.standard(features)
    if channels.mutation_class(names) != channels.SUBSTITUTIONS:
        return np.arange(len(names)), names, [COLOURS[0]] * len(names)
    order = np.lexsort((names, [name[2:5] for name in names]))
    names = [names[place] for place in order]
    return order, names, [CHANGES[name[2:5]] for name in names]
