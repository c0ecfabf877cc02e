"""The files that a `matrix` key stands for. This is light to import."""

import glob
import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from sparsenmf.analysis.read.fingerprints import bare_name, content_digest, ending

Given = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
_SHEET_ENDINGS = (".csv", ".tsv", ".txt")
_LARGEST_SHEET = 2_000_000  # bytes
_WIDEST_SHEET = 100
_CELL = re.compile(r'"([^"]*)"|([^,;\t"]+)')


def is_pattern(path: Path) -> bool:
    """Return whether a path has wildcards, and is no file's own name."""
    return glob.has_magic(str(path)) and not os.path.lexists(path)


def expanded(given: Given) -> list[Path]:
    """Expand the patterns. One that fits no file stands for itself, so that reading it says so."""
    paths = []
    for path in map(Path, [given] if isinstance(given, str | os.PathLike) else given):
        matches = glob.glob(str(path), recursive=True) if is_pattern(path) else []  # noqa: PTH207
        paths += sorted(map(Path, matches)) or [path]
    return paths


def place_of(cell: str, sheet: Path) -> Path | None:
    """Return the file or folder that a sheet's cell names, if there is one."""
    path = sheet.parent / cell.strip()
    is_name = any(map(str.isalpha, cell)) and len(cell) < 1000
    return path if is_name and os.path.lexists(path) else None


def named_in(sheet: Path) -> list[Path]:
    """Return the paths in a sample sheet that has one on most lines.

    A job reads the sheet properly.
    """
    is_small = sheet.is_file() and sheet.stat().st_size <= _LARGEST_SHEET
    if not is_small or sheet.suffix.lower() not in _SHEET_ENDINGS:
        return []
    lines = os.fsdecode(sheet.read_bytes().replace(b"\0", b"")).lstrip("\ufeff").splitlines()
    lines = [line for line in lines if line.strip(' ,;\t"')]
    found: list[Path] = []
    misses = 0
    for line in lines:
        cells = ["".join(pair) for pair in _CELL.findall(line)]
        if len(cells) > _WIDEST_SHEET:
            return []
        paths = [path for cell in cells if (path := place_of(cell, sheet))]
        found += paths
        misses += not paths
        if misses > min(20, len(lines) / 2 + 1):
            return []
    return list(dict.fromkeys(found))


def may_have_column(sheet: Path, column: str) -> bool:
    """Return whether a sheet could have a column. Only plain text without its words cannot."""
    is_unwritten = re.fullmatch(r"label|column\d+", column)  # our names where there are no headings
    if is_unwritten or not sheet.is_file() or sheet.suffix.lower() not in (*_SHEET_ENDINGS, ".cls"):
        return True
    content = sheet.read_bytes().replace(b"\0", b"")  # UTF-16 too
    return all(word in content for word in re.findall(rb"\w+", column.encode()))


def watched(given: Given) -> list[Path]:
    """Return every file and folder whose change changes the matrix."""
    paths = expanded(given)
    return paths + named_in(paths[0]) if len(paths) == 1 else paths


def input_digest(given: Given, known: Mapping[Path, str] | None = None) -> str:
    """Return the SHA-256 of one file, or that of several files' digests."""
    digests = [(known or {}).get(path) or content_digest(path) for path in watched(given)]
    return (
        digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    )


def holds_samples(path: Path) -> bool:
    """Return whether a file's name alone shows that a tool wrote counts or mutations into it."""
    names = ("ReadsPerGene.out.tab", "abundance.tsv", "quant.sf", ".genes.results")
    endings = (".h5", ".h5ad", ".maf", ".vcf")
    of_the_gdc = "star_gene_counts.tsv"
    return ending(path) in endings or bare_name(path).endswith((*names, of_the_gdc))
