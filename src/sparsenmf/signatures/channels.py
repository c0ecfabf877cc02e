"""The channels of mutation catalogues, in their usual spellings."""

import re

_PURINE = str.maketrans("ACGT", "TGCA")
_BASE = "([ACGT])"
# Each gives: the base before, the one that changes, the new one, and the base after.
_SPELLINGS = (
    (re.compile(rf"{_BASE}[\[(.]{_BASE}[>.]{_BASE}[\]).]{_BASE}"), (1, 2, 3, 4)),  # A[C>A]A
    (re.compile(rf"{_BASE}{_BASE}{_BASE}[>_]?{_BASE}"), (1, 2, 4, 3)),  # ACAA, ACA>A
    (re.compile(rf"{_BASE}{_BASE}{_BASE}[>_]\1{_BASE}\3"), (1, 2, 4, 3)),  # ACA>AAA
    (re.compile(rf"{_BASE}>?{_BASE}[ _:@.]+{_BASE}(?:\1|[.xp_-]){_BASE}"), (3, 1, 2, 4)),  # C>A ACA
    (re.compile(rf"{_BASE}{_BASE}{_BASE}[ _:@.]+\2>{_BASE}"), (1, 2, 4, 3)),  # ACA_C>A
)
_CLASSES = {
    "single-base substitutions": re.compile(r"[ACGT]\[[CT]>[ACGT]\][ACGT]"),
    "doublet substitutions": re.compile(r"[ACGT]{2}>[ACGT]{2}"),
    "insertions and deletions": re.compile(r"\d:(Del|Ins):[CTRM]:\d"),
    "substitutions in a wider context": re.compile(r"(\w:)?[ACGT]{1,2}\[[CT]>[ACGT]\][ACGT]{1,2}"),
}
SUBSTITUTIONS = next(iter(_CLASSES))


def _standard(name: str) -> str | None:
    name = name.strip().upper()
    for pattern, groups in _SPELLINGS:
        if match := pattern.fullmatch(name):
            before, old, new, after = match.group(*groups)
            if old == new:
                return None
            if old in "AG":  # the other strand has the pyrimidine
                after, old, new, before = tuple((before + old + new + after).translate(_PURINE))
            return f"{before}[{old}>{new}]{after}"
    return None


def standard(names: list[str]) -> list[str]:
    """Spell the names as A[C>A]A if each is a channel of its own, or else leave them."""
    if not names or not _standard(names[0]):
        doublets = [re.sub(r"^([ACGT]{2})[_>]([ACGT]{2})$", r"\1>\2", name) for name in names[:79]]
        return doublets if len(names) == 78 else names
    found = [_standard(name) or "" for name in names]
    return found if all(found) and len(set(found)) == len(set(names)) else names


def mutation_class(names: list[str]) -> str | None:
    """Return the class of mutations that the names are the channels of, if there is one."""
    names = standard(names)
    return next((name for name, form in _CLASSES.items() if all(map(form.fullmatch, names))), None)


def composed(first: list[str], second: list[str]) -> list[str] | None:
    """Return the channels that a column of changes and one of contexts make, in either order."""
    names = standard([f"{a} {b}" for a, b in zip(first, second, strict=True)])
    return names if mutation_class(names) == SUBSTITUTIONS else None
