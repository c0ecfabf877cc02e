"""Lists of mutations: a MAF is counted into the 96 channels, and a VCF is recognised."""

from collections import Counter, defaultdict

import numpy as np

from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.cells import is_missing
from sparsenmf.analysis.read.text import Row
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.errors import InputError

CORNER = "channel of a MAF"  # over the ids of the counts, whose samples have names of their own
_SAMPLE = "tumor_sample_barcode"
_OLD = "reference_allele"
_NEW = ("tumor_seq_allele2", "tumor_seq_allele1")
_CONTEXTS = ("context", "ref_context")
_POSITION = ("chromosome", "start_position")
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


def _channel(row: Row, old: str, new: str, context: str) -> str | None:
    """Return a substitution's channel, or None if a base beside it is unknown."""
    middle = len(context) // 2
    if is_missing(context) or context == ".":
        return None
    if len(context) % 2 == 0 or not middle or context[middle] != old:
        raise InputError(
            f'line {row.line}: the context "{context[:30]}" does not have the Reference_Allele, '
            f"{old}, in its middle. Check that both are of one genome build and one strand."
        )
    return channels.substitution(f"{context[middle - 1]}[{old}>{new}]{context[middle + 1]}")


def counted(rows: list[Row], notes: list[str]) -> LabelledMatrix:
    """Count each tumour's single-base substitutions. The first of the `rows` is the header."""
    headings = [cell.lower() for cell in rows[0].cells]
    context = next((name for name in _CONTEXTS if name in headings), None)
    if not context or _NEW[0] not in headings:
        lacking = "CONTEXT or ref_context" if not context else "Tumor_Seq_Allele2"
        raise InputError(
            f"it is a MAF, which lists mutations. They cannot be counted without a column "
            f"{lacking}.\n{_MAKE_A_CATALOGUE}"
        )
    needed = (_SAMPLE, _OLD, *_NEW, context, *_POSITION)
    places = {name: headings.index(name) for name in needed if name in headings}
    counts = defaultdict[str, Counter[str]](Counter)
    seen = set()
    others = unplaced = repeats = 0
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
        new = next((allele for allele in alleles if allele != old), old)
        position = [named.get(name) for name in _POSITION]
        mutation = (named[_SAMPLE], new, *position) if all(position) else row.line
        if old == new or not {old, new} <= _BASES:
            others += 1
        elif mutation in seen:
            repeats += 1
        elif channel := _channel(row, old, new, named[context].upper()):
            seen.add(mutation)
            own[channel] += 1
        else:
            unplaced += 1
    if not counts:
        raise InputError(
            "it is a MAF that lists no mutations, and so names no tumour. Leave it out."
        )
    if unplaced > _MOST_UNPLACED * (len(seen) + unplaced):
        raise InputError(
            f"it is a MAF, but only {len(seen):,} of its {len(seen) + unplaced:,} single-base "
            f"substitutions have a context.\n{_MAKE_A_CATALOGUE}"
        )
    notes.append(
        f"We counted the MAF's {len(seen):,} single-base substitutions, and left out {others:,} "
        "other "
        f"mutations, {repeats:,} repeated ones and {unplaced:,} without a context."
    )
    features = list(channels.ALL_SUBSTITUTIONS)
    values = np.array([[own[name] for own in counts.values()] for name in features], float)
    return LabelledMatrix(values, features, list(counts), notes=notes, corner=CORNER)
