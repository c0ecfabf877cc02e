"""Which rank to recommend, and on what grounds."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sparsenmf.rank.summary import RankSummary
from sparsenmf.settings.thresholds import NEARLY_STABLE_SHARE, STABLE_SHARE

_SLIGHT_GAIN = 0.01  # of the earlier components' mean: less is no reason to accept an unstable one
PLENTY_OF_SAMPLES = 200  # for each component or group
_NEARLY_ALL = 0.8
_STANDARD_ERRORS = 2.0

Grounds = Literal[
    "too small", "no structure", "unstable", "stable below best", "plenty", "edge", "best"
]


@dataclass(frozen=True)
class Recommendation:
    """The recommended rank and its grounds.

    With no evidence, k is 1. `stability` is its stable share.
    `reached` is k's share of `best_k`'s fall in held-out error.
    """

    k: int
    evidence: Literal["clear", "weak", "none"]
    grounds: Grounds
    stability: float = np.nan
    best_k: int = 1
    reached: float = 1.0
    is_doubtful: bool = False

    def doubting(self, is_doubtful: bool) -> "Recommendation":
        """Return this, weakened if a component is unstable or is mostly one sample."""
        if is_doubtful and self.evidence == "clear":
            return replace(self, evidence="weak", is_doubtful=True)
        return self


def _predicts_better(
    candidate: RankSummary, current: RankSummary, baseline: RankSummary, is_hopeful: bool
) -> bool:
    ours, theirs = candidate.paired_with(current)
    if len(ours) < 2 or current.relative_to(baseline) < 1e-9:  # already an exact fit
        return False
    gains = (theirs - ours) / (theirs + ours)
    folds = max(len(baseline.held_out), len(gains)) if is_hopeful else len(gains)
    standard_error = gains.std(ddof=1) / np.sqrt(folds)
    return bool(gains.mean() > max(_STANDARD_ERRORS * standard_error, 1e-6))


def _adds(
    share: float, candidate: RankSummary, current: RankSummary, baseline: RankSummary
) -> bool:
    """Return whether each further component gains this share of the earlier ones' mean gain."""
    baseline = baseline.on_folds_of(candidate, current)
    left = current.relative_to(baseline)
    earlier = (1 - left) / max(1, current.k - 1)
    further = (left - candidate.relative_to(baseline)) / (candidate.k - current.k)
    return further >= share * earlier


def _usable(summaries: list[RankSummary]) -> list[RankSummary]:
    return sorted((each for each in summaries if each.pooled), key=lambda each: each.k)


def supported_ranks(
    baseline: RankSummary, summaries: list[RankSummary], min_gain: float, is_hopeful: bool
) -> list[RankSummary]:
    """Return the ranks that each predict held-out data better than the last one did.

    With `is_hopeful`, a gain on the first folds counts as if all the others had repeated it.
    """
    supported: list[RankSummary] = []
    for summary in _usable(summaries):
        current = supported[-1] if supported else baseline
        adds_enough = not min_gain or _adds(min_gain, summary, current, baseline)
        if _predicts_better(summary, current, baseline, is_hopeful) and adds_enough:
            supported.append(summary)
    return supported


def _stability(summary: RankSummary) -> float:
    return summary.measures["stable_share"]


def _largest_stable(
    supported: list[RankSummary], baseline: RankSummary, is_hopeful: bool
) -> RankSummary | None:
    """Return the largest stable rank, or the last of the nearly stable ones right after it."""
    chosen: RankSummary | None = None
    previous = None
    for summary in supported:
        least = STABLE_SHARE
        if chosen and previous is chosen and _adds(_SLIGHT_GAIN, summary, chosen, baseline):
            least = NEARLY_STABLE_SHARE
        share = summary.hoped_share if is_hopeful else _stability(summary)
        if share >= least and not summary.has_stray:
            chosen = summary
        previous = summary
    return chosen


def recommend(
    baseline: RankSummary,
    summaries: list[RankSummary],
    samples: int,
    min_gain: float = 0.0,
    is_hopeful: bool = False,
) -> Recommendation:
    """Recommend the largest stable rank that predicts held-out data better than those below it.

    With plenty of samples for each, unstable components are ways to cut real structure, not noise.
    With `is_hopeful`, a rank that has only its first runs gets the benefit of the doubt.
    """
    usable = _usable(summaries)
    if not any(each.held_out for each in usable):
        return Recommendation(1, "none", "too small")
    supported = supported_ranks(baseline, summaries, min_gain, is_hopeful)
    if not supported:
        return Recommendation(1, "none", "no structure")

    best = supported[-1]
    chosen = _largest_stable(supported, baseline, is_hopeful)
    well_fed = [each for each in supported if samples >= PLENTY_OF_SAMPLES * each.k]
    if well_fed and (chosen is None or well_fed[-1].k > chosen.k):
        return Recommendation(well_fed[-1].k, "weak", "plenty", _stability(well_fed[-1]), best.k)
    if chosen is None:
        nearest = max(supported, key=_stability)
        return Recommendation(nearest.k, "weak", "unstable", _stability(nearest), best.k)
    if chosen is not best:
        baseline = baseline.on_folds_of(best, chosen)
        best_gain = 1 - best.relative_to(baseline)
        reached = min(1.0, (1 - chosen.relative_to(baseline)) / best_gain) if best_gain > 0 else 0.0
        evidence: Literal["clear", "weak"] = "clear" if reached >= _NEARLY_ALL else "weak"
        return Recommendation(
            chosen.k, evidence, "stable below best", _stability(chosen), best.k, reached
        ).doubting(chosen.is_doubtful)
    if chosen is usable[-1]:
        return Recommendation(chosen.k, "weak", "edge", _stability(chosen), best.k)
    found = Recommendation(chosen.k, "clear", "best", _stability(chosen), best.k)
    return found.doubting(chosen.is_doubtful)
