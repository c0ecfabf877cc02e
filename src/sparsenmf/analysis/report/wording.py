"""The sentences on how sure the groups and the components are, each made from one table."""

import pandas as pd

from sparsenmf.analysis.report.names import numbered_list, verb
from sparsenmf.analysis.settings.nouns import Nouns
from sparsenmf.analysis.settings.thresholds import CLEAR_FROM, STABLE_FROM, SUPPORTED_FROM


def group_verdicts(profiles: pd.DataFrame) -> list[str]:
    """Return a few words for each group's row in the page's table."""
    verdicts = []
    for row in profiles.itertuples():
        if row.solid:
            verdicts.append("Solid")
        elif row.recovery >= CLEAR_FROM:
            verdicts.append(f"Comes back, but shades into {row.mixes_with}")
        else:
            verdicts.append(f"Does not always come back; mixes with {row.mixes_with}")
    return verdicts


def _of_which(some: int, count: int, of_one: str, of_several: str) -> str:
    if some == count:
        return f", {'both' if count == 2 else 'all'} of which {of_several}"
    return f", of which {some or 'none'} {of_several if some > 1 else of_one}"


def reliable(profiles: pd.DataFrame, replication: float) -> str:
    """Return a clause on how many groups can be relied on: the solid ones, or the next best."""
    count = len(profiles)
    if solid := int(profiles.solid.sum()):
        return _of_which(solid, count, "is solid", "are solid")
    if recovered := int((profiles.recovery >= CLEAR_FROM).sum()):
        return f"{_of_which(recovered, count, 'comes back', 'come back')}, but without clear gaps"
    if replication >= SUPPORTED_FROM:
        return ", with uncertain borders"
    return ", of which none is reliable"


def _subject(names: list[str], count: int) -> tuple[str, bool]:
    """Return some of `count` groups as the subject of a sentence, and whether that is singular."""
    return ("Every group", True) if len(names) == count else (numbered_list(names), len(names) == 1)


def _solid(names: list[str], count: int, nouns: Nouns) -> str:
    who, is_one = _subject(names, count)
    return (
        f"{who} {'is solid: it comes' if is_one else 'are solid: they come'} back when the "
        f"analysis is repeated on part of the {nouns.samples}, and a gap sets "
        f"{'it' if is_one else 'them'} apart."
    )


def _touching(names: list[str], count: int) -> str:
    who, is_one = _subject(names, count)
    if is_one:
        return f"{who} comes back, but shades into another group without a clear gap."
    return f"{who} come back, but shade into other groups without a clear gap."


def _lost(lost: pd.DataFrame, count: int) -> str:
    names = list(lost.group)
    worst = lost.loc[lost.recovery.idxmin()]
    who = f"{numbered_list(names)} {verb(names, 'does', 'do')} not always come"
    if len(names) == count:
        who = "No group always comes"
    return f"{who} back, and {verb(names, 'it', worst.group)} mixes most with {worst.mixes_with}."


def group_support(profiles: pd.DataFrame, replication: float, nouns: Nouns) -> str:
    """Say which groups are solid, what is amiss with the others, and what to do about it."""
    count = len(profiles)
    solid = list(profiles.group[profiles.solid])
    touching = list(profiles.group[~profiles.solid & (profiles.recovery >= CLEAR_FROM)])
    lost = profiles[profiles.recovery < CLEAR_FROM]
    sentences = [f"To test them, we repeated the analysis on part of the {nouns.samples}."]
    if solid:
        sentences = [_solid(solid, count, nouns)]
    if touching:
        sentences.append(_touching(touching, count))
    if len(lost):
        sentences.append(_lost(lost, count))
    if len(solid) < count:
        sentences.append(f"Treat {'those' if solid else 'the'} borders as approximate.")
    elif replication < CLEAR_FROM:
        sentences.append(f"But some {nouns.samples} change their group between the repeats.")
    if rare := list(profiles.group[profiles.rare]):
        sentences.append(f"{numbered_list(rare)} {verb(rare, 'is a rare type', 'are rare types')}.")
    return " ".join(sentences)


def number_of_groups(levels: pd.DataFrame, recommended: int, nouns: Nouns) -> str:
    """Say how the recommended number of groups follows from the table of levels."""
    candidates = levels.dropna(subset="candidate_silhouette")
    if recommended == 1:
        return f"No division of the {nouns.samples} came back when we repeated the analysis."
    linked = (
        f"We linked each {nouns.sample} to those most like it, and looked for densely linked sets."
    )
    instead = ""
    if levels.best_separated[levels.groups != recommended].any():
        instead = (
            " But the repeats of the analysis did not support that division, so we took a "
            f"nearby one that they do support, into {recommended} groups."
        )
    if candidates.empty:
        return f"{linked} There were none, so we divided the {nouns.samples} in two.{instead}"
    best = int(candidates.groups[candidates.candidate_silhouette.idxmax()])
    found = f"That gave {best} groups."
    if len(candidates) > 1:
        *others, last = map(str, candidates.groups)
        found = (
            f"Coarser and finer searches gave {', '.join(others)} or {last} groups. Of those, the "
            f"{best} groups lie furthest apart."
        )
    [with_rare] = levels.groups[levels.best_separated]
    if with_rare != best:
        found += f" Rare types then got groups of their own, which makes {with_rare}."
    return f"{linked} {found}{instead}"


def unstable_components(components: pd.DataFrame) -> list[str]:
    """Return the components that do not come back."""
    return list(components.component[components.stability < STABLE_FROM])


def coming_back(components: pd.DataFrame) -> str:
    """Return a clause on how many of the components come back."""
    count = len(components)
    stable = count - len(unstable_components(components))
    return _of_which(stable, count, "comes back", "come back") if count > 1 else ""


def component_test(nouns: Nouns) -> str:
    """Say what it is for a component to come back."""
    return f"A {nouns.component} comes back if fits to other {nouns.samples} find it too."
