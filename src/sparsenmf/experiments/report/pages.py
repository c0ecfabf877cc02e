"""HTML pages: each is one file that works offline."""

import base64
import json
import platform
from importlib.metadata import version
from pathlib import Path

import jinja2
import pandas as pd
from markupsafe import Markup

from sparsenmf import __version__
from sparsenmf.data.atomic_files import PathLike, write_text
from sparsenmf.experiments.report.names import numbered_list, titles

_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "matplotlib")


def _embedded(path: PathLike) -> str:
    return "data:image/png;base64," + base64.b64encode(Path(path).read_bytes()).decode()


def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


def _shown(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.1e}" if 0 < abs(value) < 1e-3 else f"{value:.3f}"
    return str(value)


def _rounded(value: float, *thresholds: float) -> float:
    """Round to two decimals, but never up to a threshold that the value does not reach."""
    rounded = round(value, 2)
    return rounded - 0.01 if any(value < each <= rounded for each in thresholds) else rounded


def write_page(path: PathLike, template: str, **context: object) -> None:
    """Fill in a template, with all text escaped, and write the page."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(list(Path(__file__).parents[2].glob("**/templates"))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "embedded": _embedded,
        "shown": _shown,
        "thousands": "{:,}".format,
        "percent": "{:.0%}".format,
        "rounded": _rounded,
        "numbered": numbered_list,
        "titled": lambda owner, *naming: titles([owner], *naming)[0],
        "setting": lambda value: json.dumps(value, ensure_ascii=False),
        "spaced": lambda table: table.rename(columns=lambda heading: heading.replace("_", " ")),
    }
    versions = {"sparsenmf": __version__, "Python": platform.python_version()} | {
        name: version(name) for name in _LIBRARIES
    }
    write_text(
        path,
        environment.get_template(template).render(plotly=_plotly, versions=versions, **context),
    )
