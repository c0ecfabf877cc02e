"""A digest of the code and the libraries that a job runs. Snakemake itself sees only the script."""

import hashlib
import re
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# Patterns for all that one of the papers' fits runs, and for what any table or figure adds to it.
CORE = ("solvers/**/*.py", "pareto/*.py", "data/*.py", "experiments/*.py")
PRESENTING = (*CORE, "__init__.py", "experiments/report/*.py", "experiments/report/templates/*")
_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "scikit-learn")
# Parsing the package would add half a second to every start of Snakemake.
_DOCSTRING = re.compile(rb'(\A|:\n *)r?""".*?"""', re.DOTALL)
_COMMENT = re.compile(rb"^ *#.*|  # .*", re.MULTILINE)


def without_remarks(source: bytes) -> bytes:
    """Return Python source without its docstrings, comments and blank lines."""
    code = _DOCSTRING.sub(rb'\1""', _COMMENT.sub(b"", source))
    return b"\n".join(line for line in code.splitlines() if line.strip())


@cache
def _content(path: Path) -> bytes:
    return without_remarks(path.read_bytes()) if path.suffix == ".py" else path.read_bytes()


@cache
def _package(patterns: tuple[str, ...]) -> bytes:
    files = sorted(file for pattern in patterns for file in PACKAGE.glob(pattern))
    # Under conda they may be absent here. Snakemake then watches the environment itself.
    versions = [each.version for name in _LIBRARIES for each in distributions(name=name)]
    return hashlib.sha256(b"".join([*map(_content, files), str(versions).encode()])).digest()


def code_digest(script: Path, patterns: tuple[str, ...]) -> str:
    """Digest a script, with the files of the package that match these patterns."""
    return hashlib.sha256(_content(script) + _package(patterns)).hexdigest()[:16]
