"""The stage that finds a data set's groups at several levels, judges them, and recommends one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import call
from typing import Any, Self

import numpy as np
from numpy import ndarray
from scipy.optimize import linear_sum_assignment

from sparsenmf.analysis.groups.graph import membership
from sparsenmf.analysis.groups.partitions import Partitions, Way, silhouette, with_own_groups
from sparsenmf.analysis.groups.positions import Atlas, Neighbours, seen_by_ladder, stabilised
from sparsenmf.analysis.settings.thresholds import CLEAR_FROM, SUPPORTED_FROM
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.errors import InputError
from sparsenmf.experiments.runs import Run, Runs
from sparsenmf.experiments.scores import adjusted_rand, cluster_sizes
from sparsenmf.progress import announce
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.parallel import in_order

_GAP = 4  # standard deviations; the two halves of an even spread are √12 apart
_LUCK = 2  # widens that for few samples
_LEVELS = 6  # the counts up to this one are always tabled, and so many other levels are shown


def crossed(first: ndarray, second: ndarray) -> ndarray:
    """Return how many samples each pair of groups shares. A negative number is no group."""
    both = (first >= 0) & (second >= 0)
    rows, columns = (max(int(each.max()), 0) + 1 for each in (first, second))
    cells = first[both].astype(int) * columns + second[both]
    return np.bincount(cells, minlength=rows * columns).reshape(rows, columns).astype(float)


def comes_back(shared: ndarray) -> ndarray:
    """Return a mask of the groups that some other group matches, from what `crossed` counts."""
    jaccard = shared / (np.add.outer(shared.sum(axis=1), shared.sum(axis=0)) - shared)
    return jaccard.max(axis=1) >= SUPPORTED_FROM


def agreeing(reference: ndarray, other: ndarray) -> ndarray:
    """Return a mask of the samples that keep their group, once the groups are matched."""
    ours, theirs = linear_sum_assignment(crossed(reference, other), maximize=True)
    renamed = np.full(other.max() + 1, -1)
    renamed[theirs] = ours
    return renamed[other] == reference


def separations(values: Values, groups: ndarray) -> ndarray:
    """Return groups × groups: each pair's distance in standard deviations (Ashman's D).

    It is measured in the data, on the line between the two means, since positions always clump.
    """
    members = membership(groups)
    sizes = members.sum(axis=0)
    means = values @ (members / sizes)
    squares = matrices.sums(values, 0, power=2)[:, None] - 2 * (values.T @ means)
    squares += (means**2).sum(axis=0)
    # A sample is left out of its own group's mean, or noise in many features would look like a gap.
    own = squares[np.arange(len(groups)), groups] * (sizes / np.maximum(sizes - 1, 1))[groups] ** 2
    margin = squares - own[:, None]
    centres = (members / sizes).T @ margin
    variances = members.T @ (margin - centres[groups]) ** 2 / np.maximum(sizes - 1, 1)[:, None]
    found = (centres + centres.T) * matrices.reciprocal(np.sqrt((variances + variances.T) / 2))
    np.fill_diagonal(found, 0)
    return np.where(np.outer(sizes > 1, sizes > 1), found.clip(0), 0)


def gap_from(samples: ndarray) -> ndarray:
    """Return the separation that an even spread of so many samples hardly ever reaches."""
    return _GAP * np.exp(_LUCK / np.sqrt(np.maximum(samples - 3, 1)))


@dataclass(frozen=True)
class Evidence:
    """The evidence for each sample and each group of one level.

    `confidence` is the share of resamples in which a sample keeps its group.
    `recovery` is the share of resamples in which the group comes back. `separation` is from the
    nearest other group. `mixes_with` is the group that it is least distinct from, or -1 if the
    group is solid: it comes back, and a gap parts it from every other.
    """

    confidence: ndarray
    recovery: ndarray
    separation: ndarray
    is_solid: ndarray
    mixes_with: ndarray

    @classmethod
    def measured(cls, values: Values, groups: ndarray, resampled: list[ndarray]) -> Self:
        """Judge `groups` by the same samples' groups in each resample, and by their `values`."""
        sizes = np.bincount(groups)
        others = ~np.eye(len(sizes), dtype=bool)
        tables = [crossed(groups, other) for other in resampled]
        together = sum(shared @ shared.T / np.outer(sizes, sizes) for shared in tables)
        recovery = np.mean([comes_back(shared) for shared in tables], axis=0)
        separation = separations(values, groups)
        gaps = np.where(others, separation / gap_from(sizes[:, None] + sizes), np.inf)
        is_solid = (recovery >= CLEAR_FROM) & (gaps.min(axis=1) >= 1) & others.any()
        # The partner of a group that does not come back is the one that resamples join it to most.
        joined = np.where(others, together, -np.inf)
        is_most_joined = joined == joined.max(axis=1, keepdims=True)
        most_joined = np.where(is_most_joined, gaps, np.inf).argmin(axis=1)
        partner = np.where(recovery >= CLEAR_FROM, gaps.argmin(axis=1), most_joined)
        nearest = np.where(others, separation, np.inf).min(axis=1)
        return cls(
            confidence=np.mean([agreeing(groups, each) for each in resampled], axis=0),
            recovery=recovery,
            separation=np.where(others.any(), nearest, np.nan),
            is_solid=is_solid,
            mixes_with=np.where(is_solid | ~others.any(), -1, partner),
        )


def group_names(groups: ndarray) -> ndarray:
    """Return each sample's group by name, or an empty text if it has none."""
    return np.array([*(f"G{group + 1}" for group in range(groups.max() + 1)), ""])[groups]


def group_columns(levels: dict[int, ndarray]) -> dict[str, ndarray]:
    """Return a column of group names for each level. The first is called `group`."""
    return {
        f"level_{count}" if place else "group": group_names(groups)
        for place, (count, groups) in enumerate(levels.items())
    }


@dataclass(frozen=True)
class Level:
    """One number of groups. `groups` has every sample's, and `surveyed` the surveyed samples'.

    `resampled` has the latter's groups in each resample, and `values` their values.
    """

    groups: ndarray
    surveyed: ndarray
    silhouette: float
    resampled: list[ndarray]
    values: Values

    @cached_property
    def replication(self) -> float:
        """The resamples' mean adjusted Rand index against these groups."""
        tables = (crossed(self.surveyed, each) for each in self.resampled)
        return float(np.mean(list(map(adjusted_rand, tables))))

    @cached_property
    def evidence(self) -> Evidence:
        """The evidence in detail, which only a level that is shown needs."""
        return Evidence.measured(self.values, self.surveyed, self.resampled)

    @property
    def replicates(self) -> bool:
        """Whether resamples agree with the groups well enough to support them."""
        return self.replication >= SUPPORTED_FROM

    @property
    def is_clear(self) -> bool:
        """Whether every group is solid, and resamples agree with them closely."""
        return bool(self.evidence.is_solid.all() and self.replication >= CLEAR_FROM)

    @property
    def count(self) -> int:
        """The number of groups."""
        return int(self.surveyed.max()) + 1

    @property
    def is_supported(self) -> bool:
        """Whether the groups lie apart, and replicate."""
        return self.silhouette > 0 and self.replicates


class Resample:
    """The samples that one ladder saw, which are parted anew, and then vote for the others."""

    def __init__(self, run: Run, seed: int) -> None:
        self._is_seen = seen_by_ladder(len(run.H), seed, run.number)
        seen, unseen = run.H[self._is_seen], run.H[~self._is_seen]
        self._partitions = Partitions(seen, seed)
        self._voters = Neighbours.nearest(unseen, seen) if len(unseen) else None

    def groups(self, ways: list[Way], count: int, has_rare_types: bool) -> ndarray:
        """Return every sample's group, made in the best of these ways."""
        own = self._partitions.by(self._partitions.best_of(ways, count), count)
        if has_rare_types:
            own = with_own_groups(own, self._partitions.rare_types())
        found = np.empty(len(self._is_seen), int)
        found[self._is_seen] = own
        if self._voters:
            found[~self._is_seen] = self._voters.vote(own)
        return found


@dataclass(frozen=True)
class Levels:
    """The maker of the level at any number of groups.

    `values` are the surveyed samples', and `neighbours` places all the samples among those.
    """

    values: Values
    partitions: Partitions
    neighbours: Neighbours
    resamples: list[Resample]
    threads: int

    def _judged(self, groups: ndarray, ways: list[Way], rare: list[ndarray]) -> Level:
        count = groups.max() + 1
        groups = with_own_groups(groups, rare)
        resampled = in_order(
            lambda each: each.groups(ways, count, bool(rare)), self.resamples, self.threads
        )
        sizes = cluster_sizes(self.neighbours.vote(groups), groups.max() + 1)
        _, first_members = np.unique(groups, return_index=True)
        largest_first = np.lexsort((first_members, -sizes))  # a tie goes to the earlier sample's
        by_size = np.argsort(largest_first)[groups].astype(np.int16)
        return Level(
            groups=self.neighbours.vote(by_size),
            surveyed=by_size,
            silhouette=silhouette(self.partitions.positions, by_size),
            resampled=resampled,
            values=self.values,
        )

    def at(self, count: int, rare: list[ndarray] | None = None) -> Level:
        """Return the level with so many groups, and one more for each of the `rare` types."""
        way = self.partitions.way_to(count)
        again: Way = "k-means" if way == "k-means" else "merged"
        return self._judged(self.partitions.by(way, count), [again], rare or [])

    def best(self, rare: list[ndarray]) -> Level:
        """Return the best communities, with a group for each of the `rare` types."""
        way, count = self.partitions.best_way()
        return self._judged(self.partitions.by(way, count), [way, "k-means"], rare)


@dataclass(frozen=True)
class Grouping:
    """The groups of a data set. `rare` has the surveyed members of each rare type.

    `best_count` is that of the level whose groups lie furthest apart, supported or not.
    """

    levels: dict[int, Level]
    recommended: Level
    shown: Level
    best_count: int
    rare: list[ndarray]
    atlas: Atlas
    source: Levels

    @property
    def others(self) -> list[Level]:
        """The best of the other supported levels, and the recommended one, coarsest first."""
        supported = [each for each in self.levels.values() if each.is_supported]
        best = sorted(supported, key=lambda each: -each.silhouette)[: _LEVELS - 1]
        counts = {each.count for each in (*best, self.recommended)} - {self.shown.count, 1}
        return [self.levels[count] for count in sorted(counts)]

    @cached_property
    def confidence(self) -> ndarray:
        """For each sample, the share of resamples in which its voters keep the shown group."""
        shown = self.shown
        found = self.source.neighbours.confidence(shown.surveyed, shown.evidence.confidence)
        return np.where(shown.groups >= 0, found, np.nan)

    @property
    def is_rare(self) -> ndarray:
        """For each shown group, whether most of it is of a rare type."""
        groups = self.shown.surveyed
        of_rare_types = sum(cluster_sizes(groups[each], self.shown.count) for each in self.rare)
        return of_rare_types > np.bincount(groups) / 2

    def showing(self, count: int | None, name: str) -> "Grouping":
        """Return this with so many groups shown, or the recommended ones. `name` is the data's."""
        if count is None:
            return self
        if count > (most := self.source.partitions.most):
            raise InputError(
                f"{name}: only {most} of its samples differ from each other, so they cannot form "
                f"{count} groups. Lower `groups`."
            )
        shown = self.levels.get(count) or self.source.at(count)
        return replace(self, levels=self.levels | {shown.count: shown}, shown=shown)


def surveyed_atlas(data: Prepared, ladders: Runs) -> tuple[Atlas, Values]:
    """Return the ladder of the distinct surveyed samples, and the values that it was fitted to."""
    [run] = ladders.first(1).done
    fitting = ladders.experiment.fitting
    values, features, statistics = stabilised(data.distinct_values(fitting), data.preparation.steps)
    return Atlas(run.Wt, fitting.method, features, statistics, run.H), values


def _nearest_supported(best: Level, levels: dict[int, Level]) -> Level:
    """Return the supported level whose count is nearest to `best`'s by ratio, or else `best`.

    Levels whose groups lie at least as far apart come first.
    """
    supported = [each for each in levels.values() if each.is_supported]
    as_far_apart = [each for each in supported if each.silhouette >= best.silhouette]

    def distance(level: Level) -> float:
        return max(level.count / best.count, best.count / level.count)

    return min(as_far_apart or supported, key=distance, default=best)


def find_groups(
    data: Prepared, shards: Shards | None, ladders: Runs, has_structure: bool, threads: int
) -> Grouping:
    """Find the groups of the surveyed samples, judge them, and place all the other samples.

    Without `has_structure`, which is the verdict on the components, groups must replicate to count.
    """
    seed = ladders.experiment.fitting.seed
    announce("Finding the groups")
    atlas, values = surveyed_atlas(data, ladders)
    placed = shards and Neighbours(**shards.end_to_end(atlas))
    are_all_surveyed = len(atlas.surveyed) == data.values.shape[1]
    makers: list[Callable[[], Any]] = [
        lambda: placed or atlas.neighbours(data.values, are_surveyed=are_all_surveyed),
        partial(Partitions, atlas.surveyed, seed, threads),
        *(partial(Resample, run, seed) for run in ladders.done[1:]),
    ]
    neighbours, partitions, *resamples = in_order(call, makers, threads)
    source = Levels(values, partitions, neighbours, resamples, threads)
    rare = partitions.rare_types() if data.selection.rare_kinds else []
    best = source.best(rare)
    recommended = best if has_structure or best.replicates else source.at(1)
    counts = {*range(1, min(_LEVELS, partitions.most) + 1), *partitions.resolutions}
    others = sorted(counts - {recommended.count}, reverse=True)  # the slowest first
    found = in_order(replace(source, threads=1).at, others, threads)
    by_count = dict(zip(others, found, strict=True)) | {recommended.count: recommended}
    levels = dict(sorted(by_count.items()))
    if recommended is best:
        recommended = _nearest_supported(best, levels)
    if rare and recommended is not best and recommended.count > 1:
        with_rare = source.at(recommended.count, rare)
        if with_rare.is_supported and with_rare.count != best.count:
            recommended = levels[with_rare.count] = with_rare
    return Grouping(levels, recommended, recommended, best.count, rare, atlas, source)
