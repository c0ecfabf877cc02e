"""The files that make up an input, and their digests. This is light to import."""

import hashlib
import re
from pathlib import Path

from sparsenmf.data.file_record import file_digest

PACKED_ENDINGS = (".gz", ".bgz", ".bz2", ".xz", ".zst")
_TOOLS_ENDING = re.compile(
    r"[._-]?(ReadsPerGene\.out|abundance|quant|genes|(filtered|raw)_(feature|gene)_bc_matri\w+|"
    r"matrix|cells_x_genes|htseq([._-]counts?)?|feature[Cc]ounts?)$"
)
_HASHED_UP_TO = 32e6  # bytes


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


def matrices_in(folder: Path) -> list[Path]:
    """Find a folder's Matrix Market files at any depth. A packed copy of one does not count."""
    found = (path for path in _files(folder) if ending(path) == ".mtx")
    visible = (path for path in found if not path.name.startswith("."))
    return list({path.with_name(bare_name(path)): path for path in visible}.values())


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
        return sorted(each for each in path.rglob("*") if each.is_file())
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
