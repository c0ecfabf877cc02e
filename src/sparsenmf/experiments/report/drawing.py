"""What all figures share."""

import io
import textwrap
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch

from sparsenmf.data.atomic_files import PathLike, atomic
from sparsenmf.experiments.report.names import cut_to
from sparsenmf.experiments.report.palette import COLOURS, OTHERS

Arguments = ParamSpec("Arguments")
Drawn = TypeVar("Drawn")

Style = dict[str, Any]  # keywords for matplotlib
BLUE, ORANGE, GREY = "#0173b2", "#d55e00", "#767676"
_LONGEST_NAME = 28
TIGHT_LEGEND: Style = {"fontsize": 8, "handlelength": 1, "handletextpad": 0.4, "columnspacing": 1.2}
_STYLE: dict[Any, object] = {
    "text.parse_math": False,  # a $ in a user's name stays a $
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def styled(draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Apply our style for the call alone: a notebook's own settings stay as they are."""

    @wraps(draw)
    def in_our_style(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Drawn:
        with mpl.rc_context(_STYLE):
            return draw(*arguments, **keywords)

    return in_our_style


class _ShownInNotebooks(Figure):
    """A figure that shows itself in a notebook, as a plain one does only once pyplot is set up."""

    @styled
    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """Return an empty figure of this size in inches."""
    return _ShownInNotebooks((width, height), dpi=130, layout="constrained")


@styled
def message_figure(title: str, message: str) -> Figure:
    """Draw a message, in the place of a figure whose fits all failed."""
    figure = new_figure(8, 1.8)
    figure.suptitle(title)
    figure.text(0.5, 0.4, textwrap.fill(message, 110), ha="center", va="center", color=ORANGE)
    return figure


@styled
def save(figure: Figure, path: PathLike) -> None:
    """Write a figure whole, in the format of the path's ending, and without a date."""
    metadata = {"CreationDate": None} if Path(path).suffix == ".pdf" else {}
    with atomic(path) as partial:
        figure.savefig(partial, metadata=metadata)


@styled
def save_as(figure: Figure, stem: PathLike) -> None:
    """Write a PNG and a PDF. The layout takes as long as either, so it is worked out once."""
    if figure.axes:
        figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine(None)
    save(figure, f"{stem}.png")
    save(figure, f"{stem}.pdf")


def short(name: str) -> str:
    """Cut a name to the length that a figure has room for."""
    return cut_to(name, _LONGEST_NAME)


def basis_images(
    axes: Axes, Wt: np.ndarray, shape: tuple[int, int], columns: int, names: Sequence[str] = ()
) -> AxesImage:
    """Draw each row as a picture, from white to black at its own maximum."""
    rows = -(-len(Wt) // columns)
    tiles = np.zeros((rows * columns, *shape))
    tiles[: len(Wt)] = (Wt / np.maximum(Wt.max(axis=1, keepdims=True), 1e-300)).reshape(-1, *shape)
    frame = 1 + min(shape) // 50
    tiles = np.pad(tiles, ((0, 0), (frame, frame), (frame, frame)), constant_values=0.3)
    image = axes.imshow(np.block([list(row) for row in np.split(tiles, rows)]), cmap="Greys")
    for place, name in enumerate(names):
        corner = (place % columns * tiles.shape[2], place // columns * tiles.shape[1])
        axes.text(*corner, name, va="top", bbox={"fc": "white", "ec": "none", "pad": 1})
    axes.set(xticks=[], yticks=[], frame_on=False)
    return image


def strip(axes: Axes, names: Sequence[str], colours: dict[str, str], title: str = "") -> None:
    """Draw a band of colour, with one cell for each sample."""
    pixels = to_rgba_array([colours[name] for name in names])[None]
    axes.imshow(pixels, aspect="auto", interpolation="nearest")
    axes.set(xticks=[], yticks=[0] if title else [], frame_on=False)
    if title:
        axes.set_yticklabels([title])
        axes.tick_params(length=0)


def legend_entries(colours: dict[str, str], inches: float) -> tuple[list[Patch], list[str], int]:
    """Return a legend's patches and labels, and how many columns of them fit that width."""
    names = [name for name in colours if name]
    if len(names) > len(COLOURS) + 1:
        rest = f"{len(names) - len(COLOURS):,} others"
        names = [*names[: len(COLOURS)], rest]
        colours = colours | {rest: OTHERS}
    labels = list(map(short, names))
    columns = max(1, int(inches / (0.45 + 0.07 * max(map(len, labels), default=0))))
    return [Patch(color=colours[name]) for name in names], labels, columns


def legend_rows(colours: dict[str, str], inches: float) -> int:
    """Count the rows that a legend takes at this width."""
    _, labels, columns = legend_entries(colours, inches)
    return max(1, -(-len(labels) // columns))


def legend(figure: Figure, colours: dict[str, str], title: str) -> None:
    """Add a titled legend under the figure, which grows to hold it."""
    handles, labels, columns = legend_entries(colours, figure.get_figwidth() - 0.3)
    if labels:
        placing: Style = {"loc": "outside lower center", "ncols": columns}
        figure.legend(handles, labels, title=short(title), **placing, **TIGHT_LEGEND)
        rows = legend_rows(colours, figure.get_figwidth() - 0.3)
        figure.set_figheight(figure.get_figheight() + 0.18 * rows)


def consensus_map(
    axes: Axes, matrix: np.ndarray, title: str, names: Sequence[str], colours: dict[str, str]
) -> AxesImage:
    """Draw a consensus matrix, under a band that is coloured by the samples' `names`."""
    image = axes.imshow(matrix, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="#cccccc")
    axes.set_title(title, y=1.09)
    strip(axes.inset_axes((0, 1.015, 1, 0.06)), names, colours)
    return image
