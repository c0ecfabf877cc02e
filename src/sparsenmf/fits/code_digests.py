"""Digests of the code that a job runs. Snakemake itself sees only the script."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sparsenmf.solvers.registry import method_named, module_of

PACKAGE = Path(__file__).resolve().parents[1]
# Parsing these alone takes a twentieth of the time, which every job would pay.
_OWN_IMPORT = re.compile(
    rb"^ *(import sparsenmf.*|from (?:sparsenmf|\.)[\w.]* import (?:\([^)]*\)|.*))", re.MULTILINE
)
# What a job takes from these tables is among its settings. Their other entries must not rerun it.
_TABLES = {
    PACKAGE / "__init__.py",
    PACKAGE / "settings" / "presets.py",
    PACKAGE / "solvers" / "registry.py",
}


def _files_of(module: str) -> Iterator[Path]:
    """Yield a module's file, and those of the packages around it."""
    parts = module.split(".")
    if parts[0] != PACKAGE.name:
        return
    for depth in range(len(parts)):
        stem = PACKAGE.joinpath(*parts[1 : depth + 1])
        yield from (
            path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.exists()
        )


def _absolute(node: ast.ImportFrom, source: Path) -> str:
    if not node.level:
        return node.module or ""
    package = source.parents[node.level - 1].relative_to(PACKAGE.parent).parts
    return ".".join([*package, *filter(None, [node.module])])


@cache
def imports_of(source: Path) -> frozenset[Path]:
    """Return the package's files that a file imports, at its top or later."""
    modules = []
    statements = _OWN_IMPORT.findall(source.read_bytes())
    for node in ast.parse(b"\n".join(statements)).body:
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules += [f"{_absolute(node, source)}.{alias.name}" for alias in node.names]
    return frozenset(path for module in set(modules) for path in _files_of(module))


@cache
def code_digest(source: Path, *extras: str) -> str:
    """Digest a file and all that it imports, with the globs `extras` for what it loads by name."""
    pending = [source, *(path for glob in extras for path in PACKAGE.glob(glob))]
    found: set[Path] = set()
    while pending:
        path = pending.pop()
        if path not in found and path not in _TABLES:
            found.add(path)
            if path.suffix == ".py":
                pending += imports_of(path)
    contents = sorted(path.read_bytes() for path in found)
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


def method_digest(method: str) -> str:
    """Digest a method's code, with the class that its line in the registry names."""
    *_, source = _files_of(module_of(method))
    return f"{method_named(method).solver} {code_digest(source)}"
