"""A digest of the code and the libraries that a job runs. Snakemake itself sees only the script."""

import hashlib
import re
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# No fit runs these: the layers in pyproject.toml put them above all that does.
_PRESENTING = ("api", "cli", "papers", "report")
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
def _package(presents: bool) -> bytes:
    files = [*PACKAGE.glob("*.py"), *PACKAGE.glob("**/templates/*")]
    for folder in (marker.parent for marker in PACKAGE.glob("*/__init__.py")):
        files += folder.rglob("*.py")
    kept = (f for f in files if presents or f.relative_to(PACKAGE).parts[0] not in _PRESENTING)
    # Under conda they may be absent here. Snakemake then watches the environment itself.
    versions = [each.version for name in _LIBRARIES for each in distributions(name=name)]
    return hashlib.sha256(b"".join([*map(_content, sorted(kept)), str(versions).encode()])).digest()


def code_digest(script: Path, presents: bool) -> str:
    """Digest a script with all that fitting depends on, and with the rest if it `presents`."""
    return hashlib.sha256(_content(script) + _package(presents)).hexdigest()[:16]
