"""Read Excel workbooks."""

import zipfile
from pathlib import Path

import openpyxl

from sparsenmf.analysis.read.rows import Row
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import some_of
from sparsenmf.data.limits import require_memory
from sparsenmf.errors import InputError


def _text(cell: object, decimal: str | None) -> str:
    """Return a cell as text, with a number written so that its decimal mark cannot be doubted."""
    if not isinstance(cell, float):
        return "" if cell is None else str(cell)
    text = repr(cell)
    if len(text.partition(".")[2]) == 3 and "e" not in text:
        text += "0"
    return text.replace(".", decimal or ".")


def workbook_rows(path: Path, options: Reading) -> list[Row]:
    """Read the rows of a workbook's chosen sheet."""
    with zipfile.ZipFile(path) as archive:
        require_memory(4 * sum(member.file_size for member in archive.infolist()), "reading it")
    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write wrong ones
            if any(cell is not None for row in sheet.iter_rows(values_only=True) for cell in row):
                sheets[sheet.title] = sheet
        if not sheets:
            raise InputError("it is empty.")
        if options.worksheet not in sheets and (options.worksheet or len(sheets) > 1):
            raise InputError(f"set `worksheet` to one of its sheets: {some_of(list(sheets), 20)}.")
        cells = sheets[options.worksheet or next(iter(sheets))].iter_rows(values_only=True)
        rows = [
            Row.of(line, (_text(cell, options.decimal) for cell in row))
            for line, row in enumerate(cells, start=1)
        ]
    width = max(row.length for row in rows)
    return [Row(row.line, row.joined + "\0" * (width - row.length)) for row in rows if row.filled]
