"""The channels of mutation catalogues, in their usual spellings."""

import re

_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_BASE = "([ACGT])"
# Each gives: the base before, the one that changes, the new one, and the base after.
_SPELLINGS = (
    (re.compile(rf"{_BASE}[\[(.]{_BASE}[>.]{_BASE}[\]).]{_BASE}"), (1, 2, 3, 4)),  # A[C>A]A
    (re.compile(rf"{_BASE}{_BASE}{_BASE}[>_]?{_BASE}"), (1, 2, 4, 3)),  # ACAA, ACA>A
    (re.compile(rf"{_BASE}{_BASE}{_BASE}[>_]\1{_BASE}\3"), (1, 2, 4, 3)),  # ACA>AAA
    (re.compile(rf"{_BASE}>?{_BASE}[ _:@.]+{_BASE}(?:\1|[.xp_-]){_BASE}"), (3, 1, 2, 4)),  # C>A ACA
    (re.compile(rf"{_BASE}{_BASE}{_BASE}[ _:@.]+\2>{_BASE}"), (1, 2, 4, 3)),  # ACA_C>A
)
_DOUBLET = re.compile(r"([ACGT]{2})[_> ]([ACGT]{2})")
# Of a doublet's two strands, COSMIC writes the one with one of these old pairs. Where
# both have the same old pair, it writes the one with one of these new pairs.
_OLD_PAIRS = ("AC", "AT", "CC", "CG", "CT", "GC", "TA", "TC", "TG", "TT")
_NEW_PAIRS = {
    "AT": "CA CC CG GA GC TA",
    "CG": "AT GC GT TA TC TT",
    "GC": "AA AG AT CA CG TA",
    "TA": "AT CG CT GC GG GT",
}
_STRAND = r"(?P<strand>[TUBNQ]|(UN)?TRANSCRIBED)"
_CHANGE = r"(?P<change>.*[CT]>.*)"
_STRANDED = (re.compile(f"{_STRAND}[ :_]{_CHANGE}"), re.compile(f"{_CHANGE}[ :_-]{_STRAND}"))
_COSMIC_INDEL = re.compile(r"(\d):(DEL|INS):([CTRM]):(\d)")
_PCAWG_INDEL = re.compile(r"(DEL|INS)[_:, ](C|T|REPEATS|MH)[_:, ](\d)\+?[_:, ](\d)\+?")
# As MutationalPatterns has them: C_deletion_1, 5+bp_deletion_with_microhomology_2.
_WORDED_INDEL = re.compile(r"(?:([CT])|(\d)\+?BP)_(DEL|INS)\w*?ION_(WITH_MICROHOMOLOGY_)?(\d)\+?")
_SIZES = r"[\d>][\dKMb-]*"
SUBSTITUTIONS = "single-base substitutions"
_CLASSES = {
    SUBSTITUTIONS: re.compile(r"[ACGT]\[[CT]>[ACGT]\][ACGT]"),
    "doublet substitutions": re.compile(r"[ACGT]{2}>[ACGT]{2}"),
    "insertions and deletions": re.compile(r"\d:(Del|Ins):[CTRM]:\d"),
    "substitutions in a wider context": re.compile(r"(\w:)?[ACGT]{1,2}\[[CT]>[ACGT]\][ACGT]{1,2}"),
    "copy numbers": re.compile(rf"[\d+-]+:(homdel|LOH|het):{_SIZES}", re.IGNORECASE),
    "structural variants": re.compile(
        rf"(non-)?clustered_(trans|(del|tds|inv)_{_SIZES})", re.IGNORECASE
    ),
}
ALL_SUBSTITUTIONS = [
    f"{before}[{old}>{new}]{after}"
    for old in "CT"
    for new in "ACGT".replace(old, "")
    for before in "ACGT"
    for after in "ACGT"
]
# The signatures that COSMIC (version 3.4) lists as possible artefacts of sequencing.
ARTEFACTS = {
    *(f"SBS{number}" for number in (27, 43, *range(45, 61), 95)),
    "DBS14",
    "CN22",
    "CN23",
    "CN24",
}


def substitution(name: str) -> str | None:
    """Spell a single-base substitution as A[C>A]A, on the strand that has the pyrimidine."""
    for pattern, groups in _SPELLINGS:
        if match := pattern.fullmatch(name):
            before, old, new, after = match.group(*groups)
            if old == new:
                return None
            if old in "AG":
                after, old, new, before = tuple((before + old + new + after).translate(_COMPLEMENT))
            return f"{before}[{old}>{new}]{after}"
    return None


def _doublet(name: str) -> str | None:
    match = _DOUBLET.fullmatch(name)
    if not match:
        return None
    old, new = match.groups()
    if old not in _OLD_PAIRS or new not in _NEW_PAIRS.get(old, new):
        old, new = (pair.translate(_COMPLEMENT)[::-1] for pair in (old, new))
    return f"{old}>{new}"


def _word(name: str) -> str | None:
    """Read SignatureAnalyzer's four letters: the old base, the new, the one before and after."""
    return substitution(f"{name[2]}[{name[0]}>{name[1]}]{name[3]}") if len(name) == 4 else None


def _stranded(name: str) -> str | None:
    for pattern in _STRANDED:
        if (match := pattern.fullmatch(name)) and (change := substitution(match["change"])):
            return f"{match['strand'][0]}:{change}"
    return None


def _indel(name: str) -> str | None:
    if match := _COSMIC_INDEL.fullmatch(name):
        length, change, what, repeats = match.groups()
    elif match := _PCAWG_INDEL.fullmatch(name):
        change, what, length, repeats = match.groups()
    elif match := _WORDED_INDEL.fullmatch(name):
        base, length, change, has_homology, repeats = match.groups()
        what = base or ("M" if has_homology else "R")
        if change == "DEL" and not has_homology:  # it counts the deleted unit among the repeats
            repeats = str(int(repeats) - 1)
    else:
        return None
    return f"{length or 1}:{change.title()}:{what[0]}:{repeats}"


def standard(names: list[str]) -> list[str]:
    """Spell the names as COSMIC does if each is a channel of its own, or else leave them."""
    for spelt in (substitution, _word, _stranded, _doublet, _indel):
        if names and spelt(names[0].strip().upper()):
            found = [spelt(name.strip().upper()) or "" for name in names]
            if all(found) and len(set(found)) == len(set(names)):
                return found
    return names


def mutation_class(names: list[str]) -> str | None:
    """Return the class of mutations that the names are the channels of, if there is one."""
    names = standard(names)
    return next((name for name, form in _CLASSES.items() if all(map(form.fullmatch, names))), None)


def composed(*columns: list[str]) -> list[str] | None:
    """Return the channels that several columns make together, such as a change and its context."""
    names = standard([" ".join(cells) for cells in zip(*columns, strict=True)])
    return names if mutation_class(names) else None
