"""The words that explain a recommendation."""

from itertools import groupby

import numpy as np
from numpy import ndarray

from sparsenmf.groups.evidence import CLEAR_FROM, Evidence
from sparsenmf.groups.grouping import Grouping
from sparsenmf.rank.choice import PLENTY_OF_SAMPLES, Recommendation
from sparsenmf.report.names import listed


def rank_reason(advice: Recommendation) -> str:
    """Return the sentences that say why a rank is recommended."""
    k = advice.k
    stable = (
        f"components that survive resampling hold {advice.stability:.0%} of its weight, "
        "leaving aside any that is mostly one sample"
    )
    doubt = " But a component is unstable, or is mostly one sample." * advice.is_doubtful
    return {
        "too small": "The matrix is too small to test any rank on held-out data.",
        "no structure": "No rank predicts held-out data better than one component does.",
        "unstable": f"Held-out error improves up to k = {advice.best_k}, but no rank is stable. "
        f"k = {k} comes nearest: {stable}.",
        "stable below best": f"k = {k} is the largest stable rank: {stable}. It gives "
        f"{advice.reached:.0%} of the fall in held-out error that k = {advice.best_k} does; the "
        "rest is finer structure that these samples do not pin down.",
        "plenty": f"Held-out error improves up to k = {k}, which has {PLENTY_OF_SAMPLES} samples "
        f"or more for each component. Its {stable}; the others could be cut another way.",
        "edge": f"k = {k} predicts held-out data best, and {stable}. But it is the largest rank "
        "tried: widen `ranks`.",
        "best": f"No larger rank predicts held-out data clearly better than k = {k}, and {stable}.",
    }[advice.grounds] + doubt


def _group_list(groups: ndarray) -> str:
    """Return such words as "G1 to G5, G8 and G9"."""
    parts = []
    for _, run in groupby(enumerate(groups), key=lambda each: each[1] - each[0]):
        names = [f"G{group + 1}" for _, group in run]
        parts += [f"{names[0]} to {names[-1]}"] if len(names) > 2 else names
    return listed(parts)


def solid_groups(evidence: Evidence) -> str:
    """Return sentences that say which groups are solid, and what is amiss with the others."""
    solid = np.flatnonzero(evidence.is_solid)
    if len(solid) == len(evidence.is_solid):
        return "Every group is solid: it comes back in resamples, and a gap parts it from the rest."
    sentences = [f"Solid groups: {_group_list(solid)}." if len(solid) else "No group is solid."]
    comes_back = evidence.recovery >= CLEAR_FROM
    if len(touching := np.flatnonzero(comes_back & ~evidence.is_solid)):
        sentences.append(
            f"Resamples find {_group_list(touching)} again, but with no clear gap to another group."
        )
    if len(lost := np.flatnonzero(~comes_back)):
        worst = lost[evidence.recovery[lost].argmin()]
        sentences.append(
            f"Resamples often lose {_group_list(lost)}; G{worst + 1} mixes most with "
            f"G{evidence.mixes_with[worst] + 1}."
        )
    return " ".join(sentences)


def group_reason(grouping: Grouping) -> str:
    """Return the sentences that say how sure the recommended groups are."""
    level = grouping.recommended
    if level.count == 1:
        return "The samples form no groups."
    return (
        f"{solid_groups(level.evidence)} Overall, resamples agree with these groups "
        f"at an adjusted Rand index of {level.evidence.replication:.2f}."
    )
