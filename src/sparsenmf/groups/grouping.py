"""The stage that finds a data set's groups at several levels, and recommends one level."""

from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray

from sparsenmf.errors import InputError
from sparsenmf.groups import evidence
from sparsenmf.groups.evidence import CLEAR_FROM, SUPPORTED_FROM, GroupEvidence
from sparsenmf.groups.graph import rare_types
from sparsenmf.groups.levels import Partitions, silhouette, with_own_groups
from sparsenmf.groups.placement import Atlas, Neighbours
from sparsenmf.runs.experiment import Experiment
from sparsenmf.runs.ladder import seen_by_ladder, stabilised
from sparsenmf.runs.scores import cluster_sizes
from sparsenmf.runs.store import Store
from sparsenmf.settings.stages import Answering

_MOST_SHOWN_LEVELS = 6
_CHAIN_LENGTH = 4  # the number of groups at which a continuum is looked for
_FEWEST_LEVELS = 6  # the counts up to this one are always tabled
_MOST_LEVELS = 30


@dataclass(frozen=True)
class Level:
    """One number of groups. `groups` has every sample's, and `surveyed` the surveyed samples'."""

    groups: ndarray
    surveyed: ndarray
    silhouette: float
    replication: float

    @property
    def count(self) -> int:
        return int(self.surveyed.max()) + 1

    @property
    def is_supported(self) -> bool:
        return self.silhouette > 0 and self.replication >= SUPPORTED_FROM


@dataclass(frozen=True)
class Grouping:
    """The groups of a data set. `confidence`, `evidence` and `is_rare` are of the shown level."""

    levels: dict[int, Level]
    recommended: Level
    shown: Level
    confidence: ndarray
    evidence: GroupEvidence
    recommended_evidence: GroupEvidence
    is_rare: ndarray
    is_continuum: bool
    atlas: Atlas
    neighbours: Neighbours

    @property
    def is_clear(self) -> bool:
        are_solid = self.recommended_evidence.is_solid.all()
        return bool(are_solid and self.recommended.replication >= CLEAR_FROM)

    @property
    def others(self) -> list[Level]:
        """The best of the other supported levels, and the recommended one, coarsest first."""
        supported = [each for each in self.levels.values() if each.is_supported]
        best = sorted(supported, key=lambda each: -each.silhouette)[: _MOST_SHOWN_LEVELS - 1]
        counts = {each.count for each in (*best, self.recommended)} - {self.shown.count, 1}
        return [self.levels[count] for count in sorted(counts)]


@dataclass(frozen=True)
class _Resample:
    """A ladder and partitions that have seen only some samples, which vote for the others."""

    partitions: Partitions
    neighbours: Neighbours

    def groups(self, count: int, with_rare_types: bool = False) -> ndarray:
        groups = self.partitions.at(count)
        if with_rare_types:
            groups = with_own_groups(groups, rare_types(self.partitions.positions))
        return self.neighbours.vote(groups)


def _resamples(store: Store, ladders: Experiment) -> list[_Resample]:
    seed = ladders.fitting.seed
    found = []
    for run in (run for run in store.runs(ladders).done if run.number):
        kept = run.H[seen_by_ladder(len(run.H), seed, run.number)]
        found.append(_Resample(Partitions(kept, seed), Neighbours.of(run.H, kept)))
    return found


def atlas_of(store: Store, ladders: Experiment) -> Atlas:
    """Return the ladder of all the distinct surveyed samples, with their positions."""
    [run] = store.runs(replace(ladders, runs=1)).done
    values = store.data.distinct_values(ladders.fitting)
    _, features, statistics = stabilised(values, store.data.preparation.steps)
    return Atlas(run.Wt, ladders.fitting.method, features, statistics, run.H)


def _by_size(surveyed: ndarray, neighbours: Neighbours) -> ndarray:
    """Number the surveyed samples' groups by their sizes among all the samples."""
    sizes = cluster_sizes(neighbours.vote(surveyed), surveyed.max() + 1)
    return np.argsort(np.argsort(-sizes, kind="stable"))[surveyed].astype(np.int16)


def find_groups(
    store: Store, ladders: Experiment, answering: Answering, has_structure: bool
) -> Grouping:
    """Find the groups of the surveyed samples, judge them, and place all the other samples.

    Without `has_structure`, which is the rank survey's verdict, groups must replicate to count.
    """
    data = store.data
    atlas = atlas_of(store, ladders)
    if store.shards:
        neighbours = Neighbours(**store.shards.end_to_end(atlas))
    else:
        neighbours = atlas.neighbours(data.values)
    partitions = Partitions(atlas.surveyed, ladders.fitting.seed)
    resamples = _resamples(store, ladders)
    asked = answering.groups
    if asked and asked > partitions.most:
        raise InputError(
            f"{data.source}: only {partitions.most} of its samples differ from each other, so they "
            f"cannot form {asked} groups. Lower `groups`."
        )

    levels: dict[int, Level] = {}
    resampled: dict[int, list[ndarray]] = {}

    def add(groups: ndarray, again: list[ndarray]) -> Level:
        groups = _by_size(groups, neighbours)
        measures = silhouette(atlas.surveyed, groups), evidence.replication(groups, again)
        level = Level(neighbours.vote(groups), groups, *measures)
        levels[level.count] = level
        resampled[level.count] = again
        return level

    finest = min(max([_FEWEST_LEVELS, *partitions.communities]), _MOST_LEVELS, partitions.most)
    for count in sorted({*range(1, finest + 1), asked or 1}):
        add(partitions.at(count), [each.groups(count) for each in resamples])

    best = partitions.best()
    rare = rare_types(atlas.surveyed) if data.rare_kinds else []
    again = [each.groups(best.max() + 1, bool(rare)) for each in resamples]
    best = with_own_groups(best, rare)
    if has_structure or evidence.replication(best, again) >= SUPPORTED_FROM:
        recommended = add(best, again)
    else:
        recommended = levels[1]
    shown = levels[asked] if asked else recommended

    values, _, _ = stabilised(data.distinct_values(ladders.fitting), data.preparation.steps)
    of_shown, of_recommended = (
        GroupEvidence.of(values, level.surveyed, resampled[level.count])
        for level in (shown, recommended)
    )
    are_all_cuts = recommended.count > 1 and not of_recommended.is_solid.any()
    chain = partitions.at(_CHAIN_LENGTH)
    agrees = np.mean([evidence.agreeing(shown.surveyed, g) for g in resampled[shown.count]], axis=0)
    confidence = (neighbours.weights_of_winners(shown.surveyed) * agrees[neighbours.places]).sum(0)
    in_rare_types = shown.surveyed[np.concatenate([np.zeros(0, int), *rare])]
    return Grouping(
        levels=levels,
        recommended=recommended,
        shown=shown,
        confidence=np.where(shown.groups >= 0, confidence.round(3), np.nan),
        evidence=of_shown,
        recommended_evidence=of_recommended,
        is_rare=2 * cluster_sizes(in_rare_types, shown.count) > np.bincount(shown.surveyed),
        is_continuum=are_all_cuts and evidence.lie_along_a_line(values, chain),
        atlas=atlas,
        neighbours=neighbours,
    )
