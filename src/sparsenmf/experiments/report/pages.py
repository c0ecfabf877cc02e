"""HTML pages: each is one file that works offline."""

import base64
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

import jinja2
import pandas as pd
from markupsafe import Markup

from sparsenmf import __version__
from sparsenmf.data.atomic_files import PathLike, write_text
from sparsenmf.data.keys import Plain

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


@cache
def _environment(folder: Path) -> jinja2.Environment:
    """Return the templates of a folder, which take longer to compile than to fill in."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, Path(__file__).with_name("templates")]),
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
        "spaced": lambda table: table.rename(columns=lambda heading: heading.replace("_", " ")),
    }
    return environment


def write_page(path: PathLike, template: Path, filters: Plain, **context: object) -> None:
    """Fill in a template, with all text escaped, and write the page. `filters` join our own."""
    environment = _environment(template.parent)
    environment.filters |= filters
    versions = {"sparsenmf": __version__, "Python": platform.python_version()} | {
        name: version(name) for name in _LIBRARIES
    }
    write_text(
        path,
        environment.get_template(template.name).render(
            plotly=_plotly, versions=versions, **context
        ),
    )
