"""What a table's cells say: numbers as people write them, and well-known headings."""

import re
from collections.abc import Iterable

import numpy as np

from sparsenmf.errors import InputError

MISSING = {"", "na", "n/a", "nan", "null", "none", "#n/a", "<na>", ".", "-", "?", "–", "—"}
_ANY_NUMBER = re.compile(r"[+\-−]?([.,]?\d[\d.,'’\s]*([eE][+\-−]?\d+)?|[Ii]nf(inity)?)")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_PLAIN_FORMS = str.maketrans("−－．，", "--.,")
_THREE_AFTER = {mark: re.compile(rf"[+\-−]?[1-9]\d{{0,2}}\{mark}\d{{3}}") for mark in ".,"}
_GROUPED = {
    decimal: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other}'’\s]\d{{3}})+(\{decimal}\d*)?")
    for decimal, other in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    """Return whether a cell is one of the usual marks for a missing value."""
    return cell.strip().lower() in MISSING


def looks_numeric(cell: str) -> bool:
    """Return whether a cell has the characters of a number, in whatever arrangement."""
    return _ANY_NUMBER.fullmatch(cell.strip()) is not None


def is_number(cell: str, plain: bool = False) -> bool:
    """Return whether a cell is a number with either decimal mark, or if `plain`, a program's."""
    text = cell.strip().translate(_PLAIN_FORMS)
    if plain:
        return bool(_PLAIN.fullmatch(cell))
    is_grouped = any(form.fullmatch(text) for form in _GROUPED.values())
    return is_grouped or bool(_PLAIN.fullmatch(text.replace(",", ".")))


def guess_decimal(cells: Iterable[tuple[int | str, str]], separator: str) -> str:
    """Find the decimal mark of cells, each given after its line. "1,234" alone does not tell."""
    doubtful = None
    whole_numbers = False
    ungrouped = False
    for place, cell in cells:
        if not is_number(cell):
            continue
        marks = [character for character in cell if character in ".,"]
        if not marks:
            whole_numbers = True
            ungrouped = ungrouped or len(cell.lstrip("+-")) > 3
        elif len(marks) > 1 and len(set(marks)) == 1:
            return "," if marks[0] == "." else "."
        elif _THREE_AFTER[marks[-1]].fullmatch(cell):
            doubtful = doubtful or (place, cell, marks[-1])
        else:
            return marks[-1]
    if doubtful is None:
        return "."
    place, cell, mark = doubtful
    if mark == "." and (separator == "," or ungrouped or not (whole_numbers or separator == ";")):
        return "."
    where = f"line {place}" if isinstance(place, int) else place
    raise InputError(
        f'{where}: "{cell}" could have a decimal mark or a thousands separator. '
        'Set `decimal: "."` or `decimal: ","`.'
    )


def parse_number(cell: str, decimal: str) -> float:
    """Parse a cell. A missing value gives NaN, and any other text raises a ValueError."""
    text = cell.strip().translate(_PLAIN_FORMS)
    if text.lower() in MISSING:
        return np.nan
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^\d+\-{decimal}]", "", text)
    if "_" in text or (decimal == "," and "." in text):
        raise InputError(cell)
    return float(text.replace(decimal, "."))


def parse_numbers(cells: list[str], decimal: str, line: int, columns: list[str]) -> np.ndarray:
    """Parse a row's cells, and name the place of any that is no number."""
    if decimal == "." and "_" not in "".join(cells):  # Python would read 1_0 as 10
        try:
            return np.array(cells, float)
        except ValueError:
            pass
    values = np.empty(len(cells))
    for place, cell in enumerate(cells):
        try:
            values[place] = parse_number(cell, decimal)
        except ValueError:
            raise InputError(
                f'line {line}, column "{columns[place]}": "{cell[:40]}" is not a number with the '
                f'decimal mark "{decimal}". Correct it, set `decimal`, or list the column under '
                "`annotations`."
            ) from None
    return values


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


IDS = _any_of(
    r"|#.*|unnamed: 0|(.*[ _.])?(ids?|names?)|index|row(\.?names)?|type|id_ref",
    r"(gene|probe|feature|entrez|term|word|sample|cell|patient|document|otu|symbol|barcode)"
    r"s?([ _.]?(set|gene|id|name|symbol))*",
)
SAMPLE_IDS = _any_of(r"#?(sample|cell|barcode|patient|document|doc)s?([ _.-]?(id|name|barcode))?")
ROW_NUMBERS = _any_of(r"|#|n[or]?\.?|num(ber)?|row([ _.]?(no|number))?|index|unnamed: 0|x|\.\.\.1")
# Ids that are measurements.
AXES = _any_of(
    r"(m/?z|mass|ppm|nm|cm\^?-1|wave[ _.]?(length|number)s?|(raman|chemical)?[ _.]?shift|"
    r"frequency|energy|2[ _-]?theta|channel|bin|pixel)([ _.]*[(\[].*|[ _.](nm|cm-?1|hz|ev))?"
)
# Numbers that describe a feature, under a name that no sample has.
OF_FEATURES = _any_of(
    r"(gene|transcript|effective|eff|exon)[ _.]?(length|start|end|stop|width|position)",
    r"length|description|gweight|gc[ _.]?content|(entrez|gene|ncbi|tax)([ _.]?(gene|id))+|entrez",
)
# The same, under a name that a sample could have.
OF_FEATURES_OR_SAMPLES = _any_of(r"start|end|stop|width|position|chr(om(osome)?)?|strand|gc")
# The headings of a place in the genome, a line each, as featureCounts, BED and GRanges have them.
LOCUS = re.compile(r"(?im)^#?(chr(om(osome)?)?|seqnames)\nstart\n(end|stop)(\nwidth)?(\nstrand)?$")
# Numbers that describe a sample.
OF_SAMPLES = _any_of(r"labels?|class|target|group|cluster|batch|condition|(sub)?type|age|sex|year")
TOTALS = _any_of(r"(grand |row[ _.]?|col(umn)?[ _.]?)?(totals?|sums?)([ _.](counts?|reads))?:?")
MEANS = _any_of(r"(row[ _.]?|base)?(means?|average|avg):?")
