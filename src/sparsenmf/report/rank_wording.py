"""The sentences on the recommended number of components."""

from sparsenmf.rank.choice import PLENTY_OF_SAMPLES, Recommendation
from sparsenmf.report.nouns import Nouns
from sparsenmf.settings.thresholds import STABLE_SHARE


def rank_doubt(advice: Recommendation, nouns: Nouns) -> str:
    """Say in the reader's words why the number of components is uncertain, if it is."""
    components = nouns.components
    finer = (
        f"But the data also has finer structure, which more {components} do not capture reliably."
    )
    is_weak = advice.evidence == "weak" and not advice.is_doubtful
    return {
        "too small": f"The matrix is too small to test any number of {components}.",
        "no structure": f"Several {components} describe the data no better than a single one does.",
        "unstable": (
            f"In our trial fits, no number of {components} was reliable, and this one came nearest."
        ),
        "stable below best": finer * is_weak,
        "plenty": f"The data could also be divided into {components} in other ways.",
        "edge": "",  # the summary says this of any k at an end of those tried
        "best": "Only one fit was made, so nothing checks it. Raise `restarts`." * is_weak,
    }[advice.grounds]


def rank_reason(advice: Recommendation, nouns: Nouns) -> str:
    """Say which part of the rule chose the number. The survey's table has the measures."""
    chosen = nouns.counted(advice.k, "component")
    stable = "stable"
    if advice.stability < STABLE_SHARE:
        stable = "nearly stable and directly follows a stable one"
    improves = f"Held-out data is predicted better up to k = {advice.best_k}"
    return {
        "too small": "The matrix is too small to hold any data out.",
        "no structure": f"No k predicts held-out data better than a single {nouns.component} does.",
        "unstable": f"{improves}, but no k is stable. With {chosen}, the stable share is highest.",
        "stable below best": (
            f"{improves}, but k = {advice.k} is the largest such k that is {stable}."
        ),
        "plenty": (
            f"{improves}. We took {chosen}, the most that improve the prediction and leave at "
            f"least {PLENTY_OF_SAMPLES} {nouns.samples} for each. With so much data, we do not "
            f"require every {nouns.component} to be stable."
        ),
        "edge": f"{improves}, which is {stable}, and is the largest k that we tried.",
        "best": f"{improves}, which is {stable}. No larger k predicts it clearly better.",
    }[advice.grounds]
