"""Clusters from H, and how well they agree with known classes."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

UNASSIGNED = -1


def cluster_weights(Wt: ndarray, H: ndarray, scaling: str) -> ndarray:
    """Return the factors that H's rows get when W's columns have unit "sum" or unit "length".

    With "samples", H's own rows have unit length.
    """
    if scaling == "sum":
        return Wt.sum(axis=1)
    if scaling == "length":
        return np.sqrt((Wt**2).sum(axis=1))
    lengths = np.sqrt((H**2).sum(axis=1))
    return 1 / np.where(lengths > 0, lengths, 1)


def largest_component(H: ndarray, weights: ndarray) -> ndarray:
    """Return each sample's cluster. An all-zero column belongs to none."""
    weighted = H * weights[:, None]
    return np.where(weighted.any(axis=0), weighted.argmax(axis=0), UNASSIGNED).astype(np.int16)


def cluster_sizes(clusters: ndarray, k: int) -> ndarray:
    """Count the samples in each of k clusters."""
    return np.bincount(clusters[clusters >= 0], minlength=k)


def empty_cluster_notes(
    H: ndarray, clusters: ndarray, sample: str = "sample", component: str = "component"
) -> list[str]:
    """Return notes, in these nouns, on components that are all zero and clusters that are empty."""
    dead = ~H.any(axis=1)
    empty = (cluster_sizes(clusters, len(H)) == 0) & ~dead
    notes = []
    if dead.any():
        notes.append(
            f"{dead.sum()} of {len(H)} {component}s are all zero. Lower `k` or the penalty."
        )
    if empty.any():
        notes.append(
            f"No {sample} falls into {empty.sum()} of the {len(H)} clusters. If you want a cluster "
            f"for each {component}, lower `k`."
        )
    return notes


def _counts(clusters: ndarray, classes: Sequence[str]) -> tuple[ndarray, int]:
    """Count the labelled, assigned samples as clusters × classes, and all the labelled ones."""
    labelled = np.asarray(classes) != ""
    names, codes = np.unique(np.asarray(classes)[labelled], return_inverse=True)
    clusters = clusters[labelled]
    counts = np.zeros((clusters.max(initial=0) + 1, max(len(names), 1)))
    np.add.at(counts, (clusters[clusters >= 0], codes[clusters >= 0]), 1)
    return counts, max(len(codes), 1)


def purity(clusters: ndarray, classes: Sequence[str]) -> float:
    """Return the share of samples in their cluster's largest class; an unassigned one is wrong."""
    counts, n = _counts(clusters, classes)
    return float(counts.max(axis=1).sum() / n)


def entropy(clusters: ndarray, classes: Sequence[str]) -> float:
    """Return Kim and Park's entropy, from 0 to 1. An unassigned sample counts as 1."""
    counts, n = _counts(clusters, classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    bits = -(counts * np.log2(np.where(counts > 0, shares, 1))).sum()
    return float((bits / np.log2(max(counts.shape[1], 2)) + n - counts.sum()) / n)


def purity_and_entropy(clusters: ndarray, classes: Sequence[str]) -> dict[str, float]:
    """Return Kim and Park's two measures."""
    return {"purity": purity(clusters, classes), "entropy": entropy(clusters, classes)}


def adjusted_rand(shared: ndarray) -> float:
    """Return the adjusted Rand index, from how many samples each pair of groups shares."""
    both, first, second, every = (
        (counts * (counts - 1.0)).sum()
        for counts in (shared, shared.sum(axis=1), shared.sum(axis=0), shared.sum())
    )
    if both == first == second:
        return 1.0
    chance = first * second / every
    return float((both - chance) / ((first + second) / 2 - chance))


def agreement(clusters: ndarray, classes: Sequence[str]) -> dict[str, float]:
    """Return the purity, entropy, adjusted Rand index and mutual information against classes."""
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    labelled = np.asarray(classes) != ""
    pair = (np.asarray(classes)[labelled], clusters[labelled])
    return purity_and_entropy(clusters, classes) | {
        "ari": float(adjusted_rand_score(*pair)),
        "nmi": float(normalized_mutual_info_score(*pair)),
    }
