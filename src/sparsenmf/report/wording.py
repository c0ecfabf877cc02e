"""The sentences on how sure the groups and the components are, each made from its own table."""

import pandas as pd

from sparsenmf.report.names import numbered_list, verb
from sparsenmf.report.nouns import Nouns
from sparsenmf.settings.thresholds import CLEAR_FROM, STABLE_FROM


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
    if candidates.empty:
        return f"{linked} There were none, so we divided the {nouns.samples} in two."
    best = int(candidates.groups[candidates.candidate_silhouette.idxmax()])
    found = f"That gave {best} groups."
    if len(candidates) > 1:
        *others, last = map(str, candidates.groups)
        found = (
            f"Coarser and finer searches gave {', '.join(others)} or {last} groups. We took the "
            f"{best} groups, because they lie furthest apart."
        )
    rare = f" Rare types then got groups of their own, which makes {recommended}."
    return f"{linked} {found}{rare * (best != recommended)}"


def unstable_components(components: pd.DataFrame) -> list[str]:
    """Return the components that do not come back."""
    return list(components.component[components.stability < STABLE_FROM])


def component_support(components: pd.DataFrame, resampled: str, nouns: Nouns) -> str:
    """Say how many of the components come back. `resampled` names what was drawn again."""
    count = len(components)
    stable = count - len(unstable_components(components))
    who = f"{stable} of the {nouns.counted(count, 'component')} come{'s' * (stable == 1)}"
    if stable in (0, count):
        who = f"{'every' if stable else 'no'} {nouns.component} comes"
    return f"When the {resampled} are resampled, {who} back."
