"""Texts as term counts: a folder of files, a table with a column of texts, or JSON Lines."""

import json
import re
import unicodedata
import warnings
from functools import cache
from pathlib import Path

from sparsenmf.data.feature_lists import stop_words
from sparsenmf.data.fingerprints import ending
from sparsenmf.data.labelled import EXCERPT, Columns, LabelledMatrix, numbered, some_of
from sparsenmf.data.readers.grid import counts_rows, grid_of, read_sheet, trimmed
from sparsenmf.data.readers.headings import IDS
from sparsenmf.data.readers.text import read_text
from sparsenmf.data.sheet_cells import tidied
from sparsenmf.errors import InputError
from sparsenmf.settings.stages import Reading

_SUFFIXES = ("", ".txt", ".text", ".md", ".rst")
_EXCERPT_LENGTH = 240
# Thai, Lao, Myanmar, Khmer, kana and Chinese characters, in a run too long for one word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{8,}")


@cache
def _word_pattern() -> str:
    """Return the pattern of a word: two or more letters, digits or marks, with a letter in it."""
    characters = map(chr, range(0x20000))  # the planes that hold the marks of scripts
    marks = "".join(each for each in characters if unicodedata.category(each)[0] == "M")
    return rf"(?=\d*[^\W\d_])[^\W_](?:[^\W_]+|(?=[^\0-\x7f])[{marks}\u200c\u200d])+"


def count_terms(
    texts: list[str], names: list[str], columns: Columns, options: Reading
) -> LabelledMatrix:
    """Count the terms of each text, as terms × documents."""
    from sklearn.feature_extraction.text import CountVectorizer

    choice = "english" if options.stop_words is None else options.stop_words
    dropped = stop_words(choice)
    counter = CountVectorizer(
        preprocessor=lambda text: unicodedata.normalize("NFKC", text).lower(),
        token_pattern=_word_pattern(),
        stop_words=dropped or None,
        ngram_range=(1, options.ngrams or 1),
    )
    with warnings.catch_warnings(action="ignore"):  # about stop words such as "don't"
        if not any(map(counter.build_analyzer(), texts)):
            raise InputError("its texts hold no word, besides any stop words.")
        counts = counter.fit_transform(texts)
    excerpts = [" ".join(text[: 2 * _EXCERPT_LENGTH].split()) for text in texts]
    excerpts = [
        each if len(each) <= _EXCERPT_LENGTH else each[:_EXCERPT_LENGTH] + "…" for each in excerpts
    ]
    terms = counter.get_feature_names_out().tolist()
    matrix = LabelledMatrix(
        counts.T, terms, names, {}, columns | {EXCERPT: excerpts}, are_words=True
    )
    phrases = f", and runs of up to {options.ngrams} of them" if (options.ngrams or 1) > 1 else ""
    matrix.notes.append(
        f"Counted words of two or more characters, less {len(dropped):,} stop words{phrases}."
    )
    unspaced = sum(len(run) for text in texts for run in _UNSPACED.findall(text))
    if unspaced > 0.1 * sum(map(len, texts)):
        matrix.warnings.append(
            "Much of the text is in a script that is written without spaces, so whole phrases "
            "count as words. Put spaces between its words first, with a segmenter for the language."
        )
    return matrix


def _is_document(path: Path) -> bool:
    return ending(path) in _SUFFIXES or ending(path)[1:].isdecimal()


def read_documents(folder: Path, options: Reading) -> LabelledMatrix:
    """Read a folder of text files. Its subfolders are the documents' labels."""
    files = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files = [path for path in files if not any(part.startswith(".") for part in path.parts)]
    documents = [path for path in files if _is_document(path)]
    if not documents:
        raise InputError("this folder holds neither a 10x matrix.mtx nor .txt files.")

    def text_of(path: Path) -> str:
        try:
            return read_text(folder / path, options.encoding)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None

    labels = [path.parts[0] if len(path.parts) > 1 else "" for path in documents]
    columns = {"label": labels} if len(set(labels) - {""}) > 1 else {}
    names = [path.as_posix() for path in documents]
    matrix = count_terms(list(map(text_of, documents)), names, columns, options)
    if skipped := [str(path) for path in files if not _is_document(path)]:
        matrix.notes.append(f"Skipped files that are not plain text: {some_of(skipped)}.")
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
        given = sorted(usable, key=lambda name: counts_rows(columns[name]))[:1]
    parts = [columns.pop(name) for name in given]
    names = list(map("_".join, zip(*parts, strict=True))) or numbered("document", len(texts))
    columns.pop("", None)
    notes: list[str] = []
    matrix = count_terms(texts, names, tidied(columns, options.decimal, separator, notes), options)
    matrix.notes += notes
    return matrix


def read_table_of_texts(path: Path, options: Reading) -> LabelledMatrix:
    """Read a delimited file or a workbook that has a column of texts."""
    sheet = read_sheet(path, options, is_prose=True)
    rows = sheet.rows
    if options.header is None:  # a text may start with #, or stand alone in its row
        start = next((row for row in rows if options.text_column in row.cells), rows[0])
        rows = rows[rows.index(start) :]
        if start is not sheet.rows[0]:
            sheet.notes.append(f"Skipped as titles: the lines above line {start.line}.")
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
