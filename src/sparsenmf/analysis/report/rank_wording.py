"""The sentences on the recommended number of components."""

from sparsenmf.analysis.components.choice import Recommendation
from sparsenmf.analysis.report.nouns import Nouns


def rank_doubt(advice: Recommendation, nouns: Nouns) -> str:
    """Say in the reader's words why the number of components is uncertain, if it is."""
    components = nouns.components
    return {
        "too small": f"The matrix is too small to test any number of {components}.",
        "no structure": f"Several {components} describe the data no better than a single one does.",
        "unstable": f"In our rough fits, not even two {components} came back.",
        "bounded": f"Without `ranks`, we would have chosen {advice.unbounded}.",
        "agreement": "",
    }[advice.grounds]


def rank_reason(advice: Recommendation, start: int, nouns: Nouns) -> str:
    """Say how the rule came to the number, from `start` components."""
    improves = f"Held-out data is predicted better up to k = {advice.dimensions}."
    fitted = f"{improves} We started from {nouns.counted(start, 'component')}"
    outcome = f", and merged them down to {advice.k}, the most within that limit that all come back"
    if start == advice.k:
        outcome = ", and they all came back"
    return {
        "too small": "The matrix is too small to hold any data out.",
        "no structure": f"No k predicts held-out data better than a single {nouns.component} does.",
        "unstable": f"{fitted}, but not even two came back.",
        "bounded": (
            f"{fitted}, and would have stopped at {advice.unbounded}. Among your `ranks`, the "
            f"same rule gives {advice.k}."
        ),
        "agreement": f"{fitted}{outcome}.",
    }[advice.grounds]
