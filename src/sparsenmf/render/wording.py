"""The words that explain a recommendation."""

from sparsenmf.rank.choice import PLENTY_OF_SAMPLES, Recommendation
from sparsenmf.results.groups import Grouping


def rank_reason(advice: Recommendation) -> str:
    k = advice.k
    stable = (
        f"components that survive resampling hold {advice.stability:.0%} of its weight, "
        "leaving aside any that is mostly one sample"
    )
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
    }[advice.grounds]


def group_reason(grouping: Grouping) -> str:
    level = grouping.recommended
    replicate = f"Resamples find them again with an adjusted Rand index of {level.replication:.2f}"
    return {
        "": f"These {level.count} groups stand apart in the data. {replicate}.",
        "no structure": "The samples form no groups.",
        "continuum": f"The samples form a continuum, not groups: these {level.count} only cut it "
        "into parts, with no gap between them. Read the components instead.",
        "unstable": f"These {level.count} groups are the best on offer, but would not replicate "
        f"whole. {replicate}, and {grouping.clear_from} is clear.",
        "rival": f"These {level.count} groups are one good level, and {grouping.rival} groups are "
        f"another. {replicate}.",
        "one restart": f"{replicate}, but one restart is no evidence that the fit is stable.",
    }[grouping.doubt]
