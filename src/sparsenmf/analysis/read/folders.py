"""Whether a folder holds tables of counts, or texts."""

import re
from pathlib import Path

from sparsenmf.analysis.read import sources
from sparsenmf.analysis.read.sources import matrices_in
from sparsenmf.analysis.read.text import streamed
from sparsenmf.analysis.settings.stages import Reading

_START_CHARACTERS = 1 << 18
_ENDS_IN_A_NUMBER = re.compile(r"[\t,;][-+]?\.?\d[\d.eE+-]*[\s,;]*$")


def visible_files(folder: Path) -> list[Path]:
    """Return a folder's files at any depth, less the hidden ones."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [
        path
        for path in files
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def _is_table_of_numbers(path: Path, reading: Reading) -> bool:
    if path.suffix == ".summary":  # featureCounts' account of the reads
        return False
    with streamed(path, reading.encoding) as text:
        lines = text.readlines(_START_CHARACTERS)
    _, *rows = [line for line in lines if line.strip() and not line.startswith("#")] or [""]
    numeric = [row for row in rows if _ENDS_IN_A_NUMBER.search(row[-60:])]
    return len(numeric) > max(1, 0.9 * len(rows))


def tables_in(folder: Path, reading: Reading) -> list[Path]:
    """Return a folder's files of counts. A folder of Matrix Market, or of texts, has none."""
    if matrices_in(folder):
        return []
    files = visible_files(folder)
    known = [each for each in files if sources.holds_samples(each) and each.name != "abundance.h5"]
    if known or reading.kind == "topics":
        return known
    tables = [each for each in files if _is_table_of_numbers(each, reading)]
    return tables if reading.rules_out_texts or len(tables) >= len(files) / 4 else []
