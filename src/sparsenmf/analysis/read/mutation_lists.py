"""Lists of mutations: a MAF is counted into the 96 channels, and others are recognised."""

import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.text import Row, streamed
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.errors import InputError

CORNER = "channel of a MAF"  # over the ids of the counts, whose samples have names of their own
_SAMPLE = "tumor_sample_barcode"
_OLD = "reference_allele"
_NEW = ("tumor_seq_allele2", "tumor_seq_allele1")
_CONTEXTS = ("context", "ref_context", "flanking_bps")
_POSITION = ("chromosome", "start_position")
# What Funcotator, vcf2maf and others write where they were given no name.
_PLACEHOLDER = re.compile(r"_*unknown_*|tumou?r|sample|default|none|n/?a|[.-]", re.IGNORECASE)
_OF_A_LIST = (  # a list of mutations has a heading of each kind
    re.compile(r"mutated_from_allele|ref(erence)?(_?allele)?"),
    re.compile(r"mutated_to_allele|(alt|mut|var)(ernate|ant)?(_?allele)?"),
    re.compile(r"(\w+_)?(donor|sample|patient)(_?(id|name))?"),
)
_BASES = set("ACGT")
_MOST_ABOVE_THE_HEADER = 20  # rows that are no comments
_MOST_UNPLACED = 0.1  # the share of the substitutions that may lack a context
_MAKE_A_CATALOGUE = (
    "Make a catalogue of it, with a row for each channel (such as A[C>A]A) and a column for each "
    "tumour. SigProfilerMatrixGenerator in Python, or MutationalPatterns in R, does that with "
    "the reference genome."
)


def refuse_vcf(start: str) -> None:
    """Refuse a file that starts with this text if it is a VCF."""
    if start.lstrip('\ufeff"').startswith(("##fileformat=VCF", "#CHROM\tPOS\t")):
        raise InputError(
            "it is a VCF, which lists mutations without the bases around them.\n"
            + _MAKE_A_CATALOGUE
        )


def refuse_other_lists(headings: list[str]) -> None:
    """Refuse a table with a row for each mutation of each sample, such as the ICGC's."""
    if all(any(kind.fullmatch(name.lower()) for name in headings) for kind in _OF_A_LIST):
        raise InputError(f"it is a list of mutations, and not a matrix.\n{_MAKE_A_CATALOGUE}")


def is_empty(path: Path) -> bool:
    """Return whether a MAF has nothing but comments and its header."""
    with streamed(path) as text:
        lines = (line for line in text if line.strip() and not line.startswith("#"))
        return all(_SAMPLE in line.lower() for line in lines)


def lacks_its_name(matrix: LabelledMatrix) -> bool:
    """Return whether a MAF has a placeholder for a tumour's name."""
    return matrix.corner == CORNER and any(map(_PLACEHOLDER.fullmatch, matrix.samples))


def refuse_placeholders(matrix: LabelledMatrix) -> None:
    """Refuse a MAF in which one placeholder may stand for any number of tumours."""
    if lacks_its_name(matrix):
        name = next(filter(_PLACEHOLDER.fullmatch, matrix.samples))
        raise InputError(
            f'{matrix.source or "a MAF"}: its Tumor_Sample_Barcode "{name}" is a placeholder, so '
            "its tumours cannot be told apart.\nWrite each tumour's name in that column, or give "
            "several files, with one for each tumour."
        )


def maf_start(rows: list[Row]) -> int | None:
    """Return the place of a MAF's header among the rows, or None for any other table."""
    others = 0
    for place, row in enumerate(rows):
        if _SAMPLE in row.joined.lower() and {_SAMPLE, _OLD} <= set(map(str.lower, row.cells)):
            return place
        others += not row.first.startswith("#")
        if others > _MOST_ABOVE_THE_HEADER:
            break
    return None


def _channel(old: str, new: str, context: str) -> str | None:
    """Return a substitution's channel, or None unless its context has the old base as middle."""
    middle = len(context) // 2
    if len(context) % 2 == 0 or not middle or context[middle] != old:
        return None
    return channels.substitution(f"{context[middle - 1]}[{old}>{new}]{context[middle + 1]}")


def counted(rows: list[Row], notes: list[str]) -> LabelledMatrix:
    """Count each tumour's single-base substitutions. The first of the `rows` is the header."""
    headings = [cell.lower() for cell in rows[0].cells]
    context = next((name for name in _CONTEXTS if name in headings), None)
    if not context or _NEW[0] not in headings:
        lacking = "CONTEXT, ref_context or flanking_bps" if not context else "Tumor_Seq_Allele2"
        raise InputError(
            f"it is a MAF, which lists mutations. They cannot be counted without a column "
            f"{lacking}.\n{_MAKE_A_CATALOGUE}"
        )
    needed = (_SAMPLE, _OLD, *_NEW, context, *_POSITION)
    places = {name: headings.index(name) for name in needed if name in headings}
    counts = defaultdict[str, Counter[str]](Counter)
    seen = set()
    others = repeats = 0
    unplaced = []
    for row in rows[1:]:
        if row.first.startswith("#") or row.joined == rows[0].joined:
            continue  # as when files were put end to end
        cells = row.cells + [""] * len(headings)
        named = {name: cells[place] for name, place in places.items()}
        if not named[_SAMPLE]:
            raise InputError(f"line {row.line} has no Tumor_Sample_Barcode. Correct or remove it.")
        own = counts[named[_SAMPLE]]  # a tumour without substitutions is still a sample
        old = named[_OLD].upper()
        alleles = (named.get(name, "").upper() for name in _NEW)
        new = next((allele for allele in alleles if allele in _BASES - {old}), old)
        position = [named.get(name) for name in _POSITION]
        mutation = (named[_SAMPLE], new, *position) if all(position) else row.line
        if old == new or not {old, new} <= _BASES:
            others += 1
        elif mutation in seen:
            repeats += 1
        elif channel := _channel(old, new, named[context].upper()):
            seen.add(mutation)
            own[channel] += 1
        else:
            unplaced.append(f'line {row.line}, "{named[context][:30]}" around {old}')
    if not counts:
        raise InputError(
            "it is a MAF that lists no mutations, and so names no tumour. Leave it out."
        )
    total = len(seen) + len(unplaced)
    if len(unplaced) > max(1, _MOST_UNPLACED * total):
        raise InputError(
            f"it is a MAF, but only {len(seen):,} of its {total:,} single-base substitutions have "
            f"a context with the Reference_Allele in its middle (not {unplaced[0]}). Check that "
            f"both are of one genome build and one strand.\n{_MAKE_A_CATALOGUE}"
        )
    notes.append(
        f"We counted the MAF's {len(seen):,} single-base substitutions, and left out {others:,} "
        f"other mutations, {repeats:,} repeated ones and {len(unplaced):,} without a context."
    )
    features = list(channels.ALL_SUBSTITUTIONS)
    values = np.array([[own[name] for own in counts.values()] for name in features], float)
    matrix = LabelledMatrix(values, features, list(counts), notes=notes, corner=CORNER)
    if len(counts) > 1:  # a file of one tumour can take its own name, if it is one of several
        refuse_placeholders(matrix)
    return matrix
