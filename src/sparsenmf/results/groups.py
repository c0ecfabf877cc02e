"""The groups: their levels, the one to recommend, and how sure each sample is."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy import ndarray

from sparsenmf.data import margins
from sparsenmf.data.prepared import Prepared
from sparsenmf.errors import InputError
from sparsenmf.rank.choice import PLENTY_OF_SAMPLES
from sparsenmf.results import rare, separation
from sparsenmf.results.hierarchy import levels_of, nearest_centre, smallest_group
from sparsenmf.results.solution import Solution
from sparsenmf.runs.likeness import directions, positions
from sparsenmf.settings.stages import Fitting
from sparsenmf.solvers.seeds import generator

SUPPORTED_FROM = 0.75  # a level's replication
_CLEAR_FROM = 0.9
_CLEAR_IN_FEW_FROM = 0.95  # their resamples overlap more, and so agree more
_MOST_GROUPS = 30  # that are looked at unasked
_MOST_LEVELS = 6  # that are shown
_RIVAL_FROM = 0.85  # of the best level's score
_NEIGHBOUR_RIVAL_FROM = 0.95  # the next level shares most groups, and so most of the score
_RISE_FROM = 1.05  # times the lowest silhouette since the best level
_SAME_ANSWER_FROM = 0.8  # as an adjusted Rand index
_HALVED_FROM = 100  # samples: fewer are resampled four in five
_SUBSETS = 2  # a stream of random numbers, beside those of `resampling`

Doubt = Literal["", "no structure", "continuum", "unstable", "rival", "one restart"]


@dataclass(frozen=True)
class Level:
    """`replication` is the mean adjusted Rand index of the resamples' groups against these.

    `voters` has each resample's centres and their matches among these, if it has this level.
    """

    centres: ndarray
    groups: ndarray
    confidence: ndarray
    silhouette: float
    replication: float
    voters: list[tuple[ndarray, ndarray] | None]

    @property
    def count(self) -> int:
        return len(self.centres)

    @property
    def score(self) -> float:
        return self.silhouette * self.replication

    @property
    def is_supported(self) -> bool:
        return self.silhouette > 0 and self.replication >= SUPPORTED_FROM


@dataclass(frozen=True)
class Grouping:
    """`doubt` is why the recommended level is not clear; `rival` is one that vies with it."""

    levels: dict[int, Level]
    recommended: Level
    shown: Level
    doubt: Doubt
    rival: int | None
    clear_from: float

    @property
    def others(self) -> list[Level]:
        """The best of the other supported levels, and the recommended one, coarsest first."""
        supported = [each for each in self.levels.values() if each.is_supported]
        best = sorted(supported, key=lambda each: -each.score)[: _MOST_LEVELS - 1]
        counts = {each.count for each in (*best, self.recommended)} - {self.shown.count, 1}
        return [self.levels[count] for count in sorted(counts)]


def _resampled(
    solution: Solution,
    kin: ndarray,
    surveyed: ndarray,
    counts: list[int],
    smallest: int,
    seed: int,
    power: float,
) -> list[dict[int, tuple[ndarray, ndarray]]]:
    """Each level's centres and groups, as a part of the samples and a resampled W have them."""
    share = 0.5 if len(surveyed) >= _HALVED_FROM else 0.8
    found = []
    for number, H in enumerate(solution.resampled_H):
        points = positions(H)
        part = generator(seed, 0, _SUBSETS, number).permutation(surveyed)
        part = part[: max(1, round(share * len(part)))]
        levels = levels_of(
            points[part], kin[part], counts, max(1, int(share * smallest)), seed + number, power
        )
        found.append({n: (each, nearest_centre(points, each)) for n, each in levels.items()})
    return found


def _levels(
    data: Prepared,
    solution: Solution,
    fitting: Fitting,
    counts: list[int],
    smallest: int,
    power: float = 0.5,
) -> dict[int, Level]:
    surveyed = data.surveyed(fitting)
    values = data.surveyed_values(fitting).astype(float, copy=False)
    points = solution.model.positions(solution.H)
    kin = directions(solution.model.fitted_basis.T, solution.H)
    resamples = _resampled(solution, kin, surveyed, counts, smallest, fitting.seed, power)
    levels = {}
    tree = levels_of(points[surveyed], kin[surveyed], counts, smallest, fitting.seed, power)
    for count, cut in tree.items():
        centres = rare.set_back(data, points, cut)
        groups = nearest_centre(points, centres)
        votes = np.zeros(len(groups))
        agreement = 0.0
        voters: list[tuple[ndarray, ndarray] | None] = [None] * len(resamples)
        for place in (place for place, each in enumerate(resamples) if count in each):
            their_centres, theirs = resamples[place][count]
            renamed = separation.renaming(groups, theirs, count)
            voters[place] = (their_centres, renamed)
            votes += renamed[theirs] == groups
            agreement += separation.adjusted_rand(groups, theirs)
        levels[count] = Level(
            centres=centres,
            groups=groups,
            confidence=np.where(groups >= 0, votes / len(resamples), np.nan),
            silhouette=separation.silhouette(values, groups[surveyed]),
            replication=agreement / len(resamples),
            voters=voters,
        )
    return levels


def _best(levels: list[Level]) -> Level:
    """The best score; but with plenty of samples, the finest supported level at a second peak.

    The widest split can hide several kinds of sample on one side. Cutting through one kind lowers
    the silhouette, so where it rises again, real groups are being parted.
    """
    best = max(levels, key=lambda each: each.score)
    chosen = best
    lowest = best.silhouette
    for level in (each for each in levels if each.count > best.count):
        lowest = min(lowest, level.silhouette)
        rises = level.silhouette >= _RISE_FROM * lowest and level.score >= best.score / 4
        has_plenty = len(level.groups) >= PLENTY_OF_SAMPLES * level.count
        if rises and has_plenty and level.is_supported:
            chosen = level
    return chosen


def _with_rare_kinds(data: Prepared, best: Level, levels: list[Level]) -> Level:
    """The coarsest supported level near `best` at which most rare kinds have a group."""
    finest = best.count + 2 * len(data.rare_kinds)
    finer = [each for each in levels if best.count < each.count <= finest and each.is_supported]
    return max([best, *finer], key=lambda each: len(rare.own_groups(data, each.groups)))


def _are_alike(one: Level, other: Level) -> bool:
    return separation.adjusted_rand(one.groups, other.groups) >= _SAME_ANSWER_FROM


def _rival(best: Level, levels: list[Level]) -> int | None:
    """A level that other samples could well have preferred, and that says something else."""
    for level in sorted(levels, key=lambda each: -each.score):
        least = _NEIGHBOUR_RIVAL_FROM if abs(level.count - best.count) == 1 else _RIVAL_FROM
        is_close = level.score >= least * best.score
        if is_close and not _are_alike(best, level):
            return level.count
    return None


def _is_continuum(data: Prepared, solution: Solution, level: Level) -> bool:
    H = solution.H * solution.model.fitted_sums[:, None]
    if not data.steps["baseline"]:  # above a baseline, a sample's total is its distance from it
        H = H * margins.reciprocal(H.sum(axis=0))
    return separation.is_continuum(H.T, level.groups)


def find_groups(
    data: Prepared,
    solution: Solution,
    fitting: Fitting,
    asked: int | None,
    has_structure: bool,
    restarts: int,
) -> Grouping:
    samples = data.surveyed_shape(fitting)[1]
    smallest = min(smallest_group(samples), samples // 2) or 1
    levels = _levels(data, solution, fitting, list(range(1, _MOST_GROUPS + 1)), smallest)
    if not levels:
        levels = _levels(data, solution, fitting, [1], 1)
    split = [level for level in levels.values() if level.count > 1]
    best = _best(split) if split and has_structure else levels[1]
    recommended = _with_rare_kinds(data, best, split)
    # A level that was taken for its rare kinds may part the common ones differently too.
    is_other = best.count > 1 and not _are_alike(best, recommended)
    rival = best.count if is_other else _rival(best, split)
    clear_from = _CLEAR_FROM if samples >= _HALVED_FROM else _CLEAR_IN_FEW_FROM
    doubts: dict[Doubt, bool] = {
        "no structure": recommended.count == 1,
        "continuum": _is_continuum(data, solution, recommended),
        "unstable": recommended.replication < clear_from,
        "rival": rival is not None,
        "one restart": restarts < 2,
    }
    # So many groups may need small ones.
    for least in range(smallest, 0, -1):
        if asked and asked not in levels:
            levels = levels | _levels(data, solution, fitting, [asked], least)
    if asked and asked not in levels:
        raise InputError(
            f"{data.source}: its samples do not have {asked} distinct make-ups at "
            f"k = {len(solution.H)}. Lower `groups`, or raise `k`."
        )
    if asked and not levels[asked].is_supported and levels[asked] is not recommended:
        # Rather than cut through large groups, let small ones stand, if that parts them better.
        other = _levels(data, solution, fitting, [asked], smallest, power=0).get(asked)
        if other and other.silhouette > levels[asked].silhouette:
            levels[asked] = other
    doubt: Doubt = next((name for name, applies in doubts.items() if applies), "")
    return Grouping(
        levels, recommended, levels[asked] if asked else recommended, doubt, rival, clear_from
    )
