"""Colours that can be told apart, for figures and pages alike."""

import re
from collections.abc import Iterable, Sequence

from sparsenmf.data.labelled import natural_order

OTHERS = "#bbbbbb"
NO_VALUE = {"": "#ffffff"}
_NUMBER_OR_RANGE = re.compile(r"[-\d.e+]+( to [-\d.e+]+)?")
# Seven that colour-blind readers tell apart, and then always the one furthest from all before it.
COLOURS = [
    "#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#56b4e9", "#ece133", "#5a1e1e",
    "#4b0087", "#0f3c00", "#ff2d69", "#5af078", "#78960f", "#6978ff", "#00f0f0", "#ff9687",
    "#69695a", "#960069", "#c3e196", "#2d2d5a", "#785a00", "#a50f1e", "#f0c3ff", "#003c3c",
    "#ffc378", "#a55a69", "#a5965a", "#e178ff", "#784ba5", "#f03ca5", "#00a52d", "#008796",
    "#006900", "#b42db4", "#69f0b4", "#96a5ff", "#96d23c", "#8787a5", "#0f694b", "#e15a4b",
]  # fmt: skip
_OF_LABELS = [
    "#00f0c3", "#c396ff", "#ff965a", "#96b44b", "#ff87a5", "#00d2ff", "#ffd269", "#c3e1a5",
    "#005a4b", "#96001e", "#2d4b96", "#b42d87", "#695a00", "#876978", "#0096f0", "#2d7800",
    "#0096a5", "#b45a1e", "#69875a", "#00b469", "#693c2d", "#a58700", "#e14b5a", "#ffc3f0",
    "#875ac3", "#b48769", "#a5b4f0", "#ffc3a5", "#69c3a5", "#e169c3", "#2d5a78", "#96f087",
    "#783c69", "#781e87", "#a578b4", "#69f0f0", "#a54b4b", "#b4e1ff", "#c3b478", "#005a1e",
]  # fmt: skip


def palette(count: int, colours: list[str] = COLOURS) -> list[str]:
    """Return so many colours. Beyond those that can be told apart, all are one grey."""
    return (colours + [OTHERS] * count)[:count]


def level_colours(levels: Sequence[str], start: int = 0) -> dict[str, str]:
    """Colour a column's values in their order. Numbers and ranges get ordered shades.

    Several columns in one figure each `start` at another colour.
    """
    colours = palette(len(levels), _OF_LABELS[start:] + _OF_LABELS[:start])
    if 2 < len(levels) <= 12 and all(map(_NUMBER_OR_RANGE.fullmatch, levels)):
        import seaborn

        colours = seaborn.color_palette("viridis", len(levels)).as_hex()
    return dict(zip(levels, colours, strict=True)) | NO_VALUE


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    """Return a colour for each distinct label, with white for none."""
    return level_colours(sorted(set(labels) - {""}, key=natural_order))
