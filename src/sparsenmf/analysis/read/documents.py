"""Texts as term counts: a folder of files, a table with a column of texts, or JSON Lines."""

import json
import warnings
from pathlib import Path

from sparsenmf.analysis.read import words
from sparsenmf.analysis.read.cells import IDS
from sparsenmf.analysis.read.feature_lists import stop_words
from sparsenmf.analysis.read.grid import counts_rows, grid_of, read_sheet, trimmed
from sparsenmf.analysis.read.registry import visible_files
from sparsenmf.analysis.read.sheet_cells import tidied
from sparsenmf.analysis.read.sources import ending
from sparsenmf.analysis.read.text import read_names, read_text
from sparsenmf.analysis.settings.stages import EXCERPT, Reading
from sparsenmf.data.labelled import Columns, LabelledMatrix, examples, numbered, some_of
from sparsenmf.errors import InputError

_SUFFIXES = ("", ".txt", ".text", ".md", ".rst")
_EXCERPT_LENGTH = 240


def count_terms(
    texts: list[str], names: list[str], columns: Columns, options: Reading
) -> LabelledMatrix:
    """Count the terms of each text, as terms × documents."""
    from sklearn.feature_extraction.text import CountVectorizer

    choice = "english" if options.stop_words is None else options.stop_words
    dropped = stop_words(choice)
    compounds = words.compounds(dropped)
    counter = CountVectorizer(
        lowercase=False,
        token_pattern=words.word_pattern(),
        stop_words=sorted(set(dropped) - set(compounds)) or None,
        ngram_range=(1, options.ngrams or 1),
    )
    counted = words.without(compounds, list(map(words.normalised, texts)))
    if not any(map(counter.build_analyzer(), counted)):
        raise InputError("its texts hold no word, besides any stop words.")
    with warnings.catch_warnings(action="ignore"):  # about a stop word such as "a_b"
        counts = counter.fit_transform(counted)
    excerpts = [" ".join(text[: 2 * _EXCERPT_LENGTH].split()) for text in texts]
    excerpts = [
        each if len(each) <= _EXCERPT_LENGTH else each[:_EXCERPT_LENGTH] + "…" for each in excerpts
    ]
    terms = counter.get_feature_names_out().tolist()
    matrix = LabelledMatrix(
        counts.T, terms, names, {}, columns | {EXCERPT: excerpts}, are_words=True
    )
    phrases = f", and phrases of up to {options.ngrams} words" if (options.ngrams or 1) > 1 else ""
    matrix.notes.append(
        f"We counted words of two or more characters{phrases}. A list of {len(dropped):,} stop "
        "words was left out."
    )
    return matrix


def _is_document(path: Path) -> bool:
    return ending(path) in _SUFFIXES or ending(path)[1:].isdecimal()


def read_documents(folder: Path, options: Reading) -> LabelledMatrix:
    """Read a folder of text files. Its subfolders are the documents' labels."""
    files = [path.relative_to(folder) for path in visible_files(folder)]
    documents = [path for path in files if _is_document(path)]
    if not documents:
        raise InputError("this folder holds no matrix.mtx, tables of counts or .txt files.")
    skipped = [path for path in files if not _is_document(path)]
    stems = {path.with_suffix("") for path in documents}
    lost = [path.name for path in skipped if path.with_suffix("") not in stems]
    if len(lost) > max(1, len(documents) / 10):
        raise InputError(
            f"{len(lost):,} of its files are not named as plain text, and would be left out: "
            f"{some_of(lost)}. Save them as .txt, or move them out of the folder."
        )

    def text_of(path: Path) -> str:
        try:
            return read_text(folder / path, options.encoding)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None

    labels = [path.parts[0] if len(path.parts) > 1 else "" for path in documents]
    columns = {"label": labels} if len(set(labels) - {""}) > 1 else {}
    names = [path.as_posix() for path in documents]
    matrix = count_terms(list(map(text_of, documents)), names, columns, options)
    if skipped:
        quoted = examples([path.name for path in skipped])
        matrix.notes.append(
            f"We skipped {len(skipped):,} of the files, which are not plain text.{quoted}"
        )
    return matrix


def from_columns(columns: Columns, options: Reading, separator: str = ",") -> LabelledMatrix:
    """Count the terms in a table's column of texts. The other columns name or describe them."""
    columns = dict(columns)
    given = [options.id_column] if isinstance(options.id_column, str) else options.id_column or []
    for key, name in (
        ("text_column", options.text_column),
        *(("id_column", each) for each in given),
    ):
        if name not in columns:
            raise InputError(f"set `{key}` to one of its columns: {some_of(list(columns), 20)}.")
    texts = columns.pop(options.text_column or "")
    if not given and options.row_names is not False:
        usable = [
            n
            for n, cells in columns.items()
            if IDS.fullmatch(n) and len(set(cells) - {""}) == len(texts)
        ]
        # The first that is more than a program's row numbers. A later one may name people.
        given = sorted(usable, key=lambda name: not name and counts_rows(columns[name]))[:1]
    parts = [columns.pop(name) for name in given]
    names = list(map("_".join, zip(*parts, strict=True))) or numbered("document", len(texts))
    columns.pop("", None)
    notes = (
        [f"The documents are named by {some_of(given)} (see `id_column`)."] if any(given) else []
    )
    matrix = count_terms(texts, names, tidied(columns, options.decimal, separator, notes), options)
    matrix.notes += notes
    return matrix


def read_table_of_texts(path: Path, options: Reading) -> LabelledMatrix:
    """Read a delimited file or a workbook that has a column of texts."""
    sheet = read_sheet(path, options, is_prose=True)
    rows = [row for row in sheet.rows if row.joined != "```"] or sheet.rows  # Markdown's fence
    if options.header is None:  # a text may start with #, or stand alone in its row
        start = next((row for row in rows if options.text_column in row.cells), rows[0])
        is_first = start is rows[0]
        rows = rows[rows.index(start) :]
        if not is_first:
            sheet.notes.append(f"The lines above line {start.line} were skipped as titles.")
    else:
        _, rows = trimmed(sheet, options.header)
    for row in rows if options.short_header is None else []:
        if rows[1:] and row.filled > max(rows[0].filled, min(each.length for each in rows[1:50])):
            raise InputError(f"line {row.line} has more cells than the header. Quote its text.")
    grid = grid_of(rows, options.header is not False, options, sheet.notes)
    columns = {name: grid.column(place) for place, name in enumerate(grid.headings)}
    matrix = from_columns(columns, options, sheet.separator)
    matrix.notes[:0] = sheet.notes
    return matrix


def read_lines(path: Path, options: Reading) -> LabelledMatrix:
    """Read a file that has a text on each line."""
    texts = read_names(path, options.encoding)
    return count_terms(texts, numbered("document", len(texts)), {}, options)


def _cell(value: object) -> str:
    if isinstance(value, str | None):
        return (value or "").encode(errors="replace").decode()  # JSON allows half a character
    return json.dumps(value, ensure_ascii=False)


def read_json_lines(path: Path, options: Reading) -> LabelledMatrix:
    """Read JSON Lines that have a field of texts."""
    records = []
    for number, line in enumerate(read_text(path, options.encoding).split("\n"), start=1):
        try:
            records += [{**json.loads(line)}] if line.strip() else []
        except (ValueError, TypeError):
            raise InputError(f"line {number} is not one JSON object. Correct it.") from None
    keys = dict.fromkeys(key for record in records for key in record)
    return from_columns({key: [_cell(each.get(key)) for each in records] for key in keys}, options)
