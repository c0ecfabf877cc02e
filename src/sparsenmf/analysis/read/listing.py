"""The files of a study, from a list, a pattern, a folder or a sample sheet."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from sparsenmf.analysis.read import sources
from sparsenmf.analysis.read.grid import grid_of, read_sheet, trimmed
from sparsenmf.analysis.read.registry import blaming, tables_in, visible_files
from sparsenmf.analysis.read.sample_sheet import NAMES_THE_SAMPLE
from sparsenmf.analysis.read.sheet_cells import tidied
from sparsenmf.analysis.read.sources import bare_name, sample_name
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import Columns, examples
from sparsenmf.errors import InputError


@dataclass(frozen=True)
class Listing:
    """The files of a study, with a short name for each. `columns` has a cell for each file."""

    paths: list[Path]
    names: list[str]
    columns: Columns = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _short_names(paths: list[Path]) -> list[str]:
    """Name each file, with as many of its folders as tell it from the others."""
    choices = [[sample_name(path) for path in paths]]
    parts = [(*path.absolute().parent.parts, bare_name(path.absolute())) for path in paths]
    for depth in range(2, 5):
        choices.append(["/".join(each[-depth:-1]) for each in parts])
    for depth in range(1, max(map(len, parts)) + 1):
        choices.append(["/".join(each[-depth:]) for each in parts])
    for names in choices:
        if len(set(names)) == len(paths):
            return names
    twice = next(path for path, each in zip(paths, parts, strict=True) if parts.count(each) > 1)
    raise InputError(f"{twice}: it is given twice. Give each file once.")


def _in_folder(folder: Path, reading: Reading) -> Listing | None:
    with blaming(folder):
        paths = tables_in(folder, reading)
    if not paths:
        return None
    if raw := [each for each in paths if re.search(r"raw_(feature|gene)_bc|molecule_", each.name)]:
        raise InputError(
            f"{folder}: it holds {raw[0].name} too. Name the files, or give a pattern."
        )
    others = sorted({each.name for each in set(visible_files(folder)) - set(paths)})
    notes = [f"The files that hold no counts were not read.{examples(others)}"] if others else []
    return Listing(paths, _short_names(paths), notes=notes)


def _in_sheet(path: Path) -> Listing:
    notes: list[str] = []
    with blaming(path):
        sheet = read_sheet(path, Reading())
        _, rows = trimmed(sheet, None)
        has_header = not any(sources.place_of(cell, path) for cell in rows[0].cells)
        grid = grid_of(rows, has_header, Reading(), notes)
        columns = {
            heading or f"column{place + 1}": grid.column(place)
            for place, heading in enumerate(grid.headings)
        }
        found = {
            name: [sources.place_of(c, path) for c in cells] for name, cells in columns.items()
        }
        # A sample's name may be its folder's too, and is then the shorter.
        chosen = max(columns, key=lambda n: (len(set(found[n]) - {None}), len("".join(columns[n]))))
        for row, cell, each in zip(grid.body, columns.pop(chosen), found[chosen], strict=True):
            if each is None:
                raise InputError(
                    f'line {row.line}: there is no file "{cell}". Paths start from the sheet\'s '
                    "folder. If this is itself the matrix, set `layout: matrix`."
                )
        columns = tidied(columns, None, sheet.separator, notes)
    paths = list(filter(None, found[chosen]))
    names = _short_names(paths)
    for heading, cells in columns.items():
        if NAMES_THE_SAMPLE.fullmatch(heading) and len(set(cells) - {""}) == len(cells):
            names = columns.pop(heading)
            break
    notes.append(f'The files to read were taken from the column "{chosen}" of "{path.name}".')
    return Listing(paths, names, columns, notes)


def listing(given: sources.Given, reading: Reading) -> Listing | None:
    """List the files of a study, or return None for a single matrix."""
    paths = sources.expanded(given)
    if not paths:
        raise InputError("The list of files is empty.")
    if len(paths) > 1:
        return Listing(paths, _short_names(paths))
    if paths[0].is_dir():
        return _in_folder(paths[0], reading)
    is_sheet = not (reading.layout or reading.text_column) and sources.named_in(paths[0])
    return _in_sheet(paths[0]) if is_sheet else None
