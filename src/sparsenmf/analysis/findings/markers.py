"""The features that set each component and each group apart, and the gene sets among them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import stats

from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read import feature_names
from sparsenmf.analysis.read.feature_lists import GeneSets
from sparsenmf.analysis.read.feature_names import display_names
from sparsenmf.analysis.settings.thresholds import NAMED_BELOW
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data.matrices import reciprocal
from sparsenmf.experiments.components import leaders, marker_scores

_LEAST_FOLD = 2  # this keeps out abundant features that every group has, such as ribosomal genes
_LEAST_CORRELATION = 0.2
_FALSE_DISCOVERIES = 0.01
_MOST_LISTED = 50  # sets for each component or group


def _is_beyond_chance(correlation: ndarray, samples: int) -> ndarray:
    """Screen each column by a one-sided t-test, with a limit on the false discovery rate."""
    freedom = max(samples - 2, 1)
    t = correlation * np.sqrt(freedom / np.maximum(1 - correlation**2, 1e-12))
    p_values = np.ones_like(t)
    could_pass = t > stats.t.isf(_FALSE_DISCOVERIES, freedom)  # the tails are slow to work out
    p_values[could_pass] = stats.t.sf(t[could_pass], freedom)
    return stats.false_discovery_control(p_values, axis=0) < _FALSE_DISCOVERIES


@dataclass(frozen=True)
class GroupContrast:
    """Three arrays of features × groups.

    `effect` is the group's mean less that of all other samples, in standard deviations.
    """

    means: ndarray
    effect: ndarray
    is_marker: ndarray

    @classmethod
    def from_sums(
        cls, sums: ndarray, members: ndarray, means: ndarray, deviations: ndarray
    ) -> Self:
        """Work from each feature's `sums` by group, and its mean and deviation over all samples."""
        samples = members.shape[1]
        sizes = members.sum(axis=1)
        others = samples - sizes
        inside = sums * reciprocal(sizes)
        outside = (samples * means[:, None] - sums) * reciprocal(others)
        effect = (inside - outside) * reciprocal(deviations)[:, None]
        effect[deviations == 0] = 0
        effect[:, (sizes == 0) | (others == 0)] = 0
        correlation = effect * np.sqrt(sizes * others) / samples
        # A feature that only one of a group's n samples has stays under a correlation of 1 / √n.
        least = np.maximum(_LEAST_CORRELATION, np.sqrt(reciprocal(sizes)))
        is_marker = (inside >= _LEAST_FOLD * outside) & (correlation >= least)
        return cls(inside, effect, is_marker & _is_beyond_chance(correlation, samples))

    @property
    def priority(self) -> ndarray:
        """Scores that order each group's markers by effect, and its other features after them."""
        return np.where(self.is_marker, self.effect + self.effect.max(initial=0), self.effect)


def effects(data: Prepared, shares: ndarray, groups: ndarray) -> tuple[ndarray, GroupContrast]:
    """Return each feature's effect in each component, and its contrast in each group.

    A component's effect is the regression of the standardised feature on the samples' shares
    (Kotliar et al. 2019). One pass over the data serves both.
    """
    members = groups == np.arange(groups.max() + 1)[:, None]
    sums, means, deviations = data.moments(np.vstack([shares, members]))
    k = len(shares)
    centred = (sums[:, :k] - np.outer(means, shares.sum(axis=1))) * reciprocal(deviations)[:, None]
    centred[deviations == 0] = 0
    of_components = centred @ np.linalg.pinv(shares @ shares.T, hermitian=True)
    return of_components, GroupContrast.from_sums(sums[:, k:], members, means, deviations)


def _ranks(scores: ndarray, lists: list[ndarray]) -> list[ndarray]:
    """Return the ranks of each column's listed features. Equal scores share a rank."""
    ordered = np.sort(-scores.T)
    return [1 + ordered[q].searchsorted(-scores[places, q]) for q, places in enumerate(lists)]


def _listing(data: Prepared, heading: str, owners: list[str], lists: list[ndarray]) -> pd.DataFrame:
    places = np.concatenate(lists)
    names = display_names(data.names)
    table = pd.DataFrame({heading: np.repeat(owners, list(map(len, lists)))})
    table["rank"] = table.groupby(heading).cumcount() + 1
    table["feature"] = [data.features[place] for place in places]
    table["name"] = [names[place] for place in places]
    return table


def _cells(lists: list[ndarray]) -> tuple[ndarray, ndarray]:
    return np.concatenate(lists), np.repeat(np.arange(len(lists)), list(map(len, lists)))


def marker_table(data: Prepared, model: Model, effect: ndarray, count: int) -> pd.DataFrame:
    """Tabulate each component's leaders by score, and then any others that lead by effect."""
    W = model.W
    scores = marker_scores(W)
    either = map(np.union1d, leaders(scores, count), leaders(effect, count))
    lists = [
        places[np.argsort(-scores[places, q], kind="stable")] for q, places in enumerate(either)
    ]
    cells = _cells(lists)
    table = _listing(data, "component", model.names, lists)
    table["rank"] = np.concatenate(_ranks(scores, lists))
    table["score"] = scores[cells]
    table["weight"] = W[cells]
    table["specificity"] = W[cells] * reciprocal(W[cells[0]].sum(axis=1))
    for name, column in data.names.feature_columns.items():
        table[f"annotation_{name}"] = [column[place] for place in cells[0]]
    table["effect"] = effect[cells]
    table["effect_rank"] = np.concatenate(_ranks(effect, lists))
    return table


def group_marker_table(
    data: Prepared, names: list[str], contrast: GroupContrast, count: int
) -> pd.DataFrame:
    """Tabulate each group's markers by their effect, and after them its other raised features."""
    lists = leaders(contrast.priority, count)
    cells = _cells(lists)
    table = _listing(data, "group", names, lists)
    return table.assign(effect=contrast.effect[cells], is_marker=contrast.is_marker[cells])


def effect_table(data: Prepared, owners: list[str], effect: ndarray) -> pd.DataFrame:
    """Tabulate every feature's effect in each of the `owners`, which are components and groups."""
    table = pd.DataFrame(effect.round(4), pd.Index(data.features, name="feature"), owners)
    table.insert(0, "name", display_names(data.names))
    return table


def gene_set_table(scores: pd.DataFrame, sets: GeneSets, count: int) -> pd.DataFrame:
    """Test the `count` leading genes of each column of `scores`, by the hypergeometric law.

    The background is the genes that were measured, each counted once however many probes it has.
    """
    genes = pd.Series(sets.genes, scores.index)
    is_down = [feature_names.direction_of(name) == " (down)" for name in scores.index]
    genes = genes[genes != ""].drop(scores.index[is_down], errors="ignore")
    rows = []
    for owner, column in scores.loc[genes.index].items():
        raised = column[column > 0].sort_values(ascending=False, kind="stable")
        markers = set(genes[raised.index].unique()[:count])
        for name, members in sets.members.items():
            shared = sorted(markers & members)
            rows.append((owner, name, len(shared), len(members), len(markers), " ".join(shared)))
    table = pd.DataFrame(rows, columns=["component", "set", "overlap", "size", "markers", "genes"])
    cases = ["overlap", "size", "markers"]
    distinct = table[cases].drop_duplicates()  # a large collection repeats them many times
    tails = stats.hypergeom.sf(
        distinct.overlap - 1, genes.nunique(), distinct["size"], distinct.markers
    )
    p_values = table[cases].merge(distinct.assign(tail=tails), how="left")["tail"].clip(0, 1)
    table.insert(3, "p_value", p_values)
    table.insert(4, "fdr", stats.false_discovery_control(p_values))
    best = (
        rows.nsmallest(_MOST_LISTED, "p_value")
        for _, rows in table.groupby("component", sort=False)
    )
    return pd.concat(best, ignore_index=True)


def best_sets(table: pd.DataFrame, owners: pd.Series) -> pd.Series:
    """Return the set that names each of the `owners`, or an empty text if none is significant."""
    best = table[table.fdr < NAMED_BELOW].drop_duplicates("component")
    names = dict(zip(best.component, best["set"], strict=True))
    return owners.map(lambda owner: names.get(owner, "")).astype(str)
