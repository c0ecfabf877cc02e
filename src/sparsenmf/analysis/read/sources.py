"""The files that a `matrix` key stands for, and their digests. This is light to import."""

import glob
import hashlib
import os
import re
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from sparsenmf.data.file_record import file_digest

PACKED_ENDINGS = (".gz", ".bgz", ".bz2", ".xz", ".zst")
_TOOLS_ENDING = re.compile(
    r"[._-]?(ReadsPerGene\.out|abundance|quant|genes|(filtered|raw)_(feature|gene)_bc_matri\w+|"
    r"matrix|cells_x_genes|htseq([._-]counts?)?|feature[Cc]ounts?)$"
)
_HASHED_UP_TO = 32e6  # bytes
Given = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
_SHEET_ENDINGS = (".csv", ".tsv", ".txt")
_LARGEST_SHEET = 2_000_000  # bytes
_WIDEST_SHEET = 100
_CELL = re.compile(r'"([^"]*)"|([^,;\t"]+)')


def is_packed(path: Path) -> bool:
    """Return whether a file's name ends as a compressed file's does."""
    return path.suffix.lower() in PACKED_ENDINGS


def bare_name(path: Path) -> str:
    """Return a file's name without the ending of its compression."""
    return path.stem if is_packed(path) else path.name


def ending(path: Path) -> str:
    """Return the ending of a file's format in lower case, such as ".tsv" for a.tsv.gz."""
    return Path(bare_name(path)).suffix.lower()


def without_endings(file: str) -> str:
    """Return a file's name less its endings, and less what its tool calls every such file."""
    return _TOOLS_ENDING.sub("", Path(bare_name(Path(file))).stem)


def sample_name(path: Path) -> str:
    """Name a sample after its file, less what its tool calls every such file, or its folder."""
    for each in (path.absolute(), *path.absolute().parents):
        name = _TOOLS_ENDING.sub("", each.name) if each.is_dir() else without_endings(each.name)
        if name not in ("", "outs"):
            return name
    return "sample"


def files_in(folder: Path) -> list[Path]:
    """Return a folder's files and broken links at any depth, less the hidden ones.

    Links are followed last, so that a folder is read once, and under its own name if it has one.
    """
    files = []
    seen = set(folder.resolve().parents)
    waiting = deque([folder])
    while waiting:
        path = waiting.popleft()
        if not path.is_dir():
            files.append(path)
        elif path.resolve() not in seen:
            seen.add(path.resolve())
            inside = sorted(each for each in path.iterdir() if not each.name.startswith("."))
            waiting.extend(each for each in inside if each.is_symlink())
            waiting.extendleft(each for each in inside if not each.is_symlink())
    return sorted(files)


def matrices_in(folder: Path) -> list[Path]:
    """Find a folder's Matrix Market files at any depth. A packed copy of one does not count."""
    found = (path for path in _files(folder) if ending(path) == ".mtx")
    return list({path.with_name(bare_name(path)): path for path in found}.values())


def companions(matrix: Path) -> dict[str, Path]:
    """Return the files of names beside a Matrix Market file, by what they hold."""
    stem = Path(bare_name(matrix)).stem
    before, found, after = stem.rpartition("matrix")
    names = {role: [f"{stem}.{role}"] for role in ("terms", "docs", "classes")}
    names["genes"] = [f"{stem}.genes.txt"]
    names["barcodes"] = [f"{stem}.barcodes.txt"]
    names["symbols"] = [f"{stem}.genes.names.txt"]
    for start in (before, "") if found else ():
        names["genes"] += [f"{start}{each}{after}.tsv" for each in ("features", "genes")]
        names["barcodes"].append(f"{start}barcodes{after}.tsv")
    paths = {
        role: [matrix.parent / (name + end) for name in choices for end in ("", *PACKED_ENDINGS)]
        for role, choices in names.items()
    }
    present = {role: next(filter(Path.is_file, choices), None) for role, choices in paths.items()}
    return {role: path for role, path in present.items() if path and path != matrix}


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        return [each for each in files_in(path) if each.is_file()]
    return [path, *companions(path).values()] if path.exists() else []


def _digest(lines: list[str]) -> str:
    return hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest()


def content_digest(path: Path) -> str:
    """Return a file's SHA-256, or for a folder or a file with companions, that of all of theirs."""
    files = _files(path)
    if files == [path]:
        return file_digest(path)
    folder = path if path.is_dir() else path.parent
    return _digest([f"{each.relative_to(folder)} {file_digest(each)}\n" for each in files])


def stamp(path: Path) -> str:
    """Return a digest of an input's content, or for a large input, of its sizes and times."""
    facts = {each: each.stat() for each in _files(path)}
    if sum(fact.st_size for fact in facts.values()) <= _HASHED_UP_TO:
        return content_digest(path)[:16]
    # A copy can be given its original's date, but not its time of change.
    lines = [f"{each.name} {fact.st_size} {fact.st_ctime_ns}\n" for each, fact in facts.items()]
    return _digest(lines)[:16]


def expanded(given: Given) -> list[Path]:
    """Expand the patterns. One that fits no file stands for itself, so that reading it says so."""
    paths = []
    for path in map(Path, [given] if isinstance(given, str | os.PathLike) else given):
        is_pattern = glob.has_magic(str(path)) and not os.path.lexists(path)
        matches = glob.glob(str(path), recursive=True) if is_pattern else []  # noqa: PTH207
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
