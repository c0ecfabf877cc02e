"""Planted matrices whose truth is known, and the papers' data."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.steps.preparation import Preparation
from sparsenmf.data.planted import memberships, programs
from sparsenmf.papers.download import obtain
from sparsenmf.pipeline.config import load

# The mutations in each of the 21 breast tumours of SigProfilerExtractor's Samples_SBS.txt.
CATALOGUE_TOTALS = np.array([
    6932, 6104, 1782, 8026, 2199, 1484, 2536, 70690, 4552, 5608, 10308, 10291, 4587, 3919, 9888,
    5360, 9954, 2673, 6124, 9194, 1705,
])  # fmt: skip


@dataclass(frozen=True)
class Case:
    family: str
    values: ndarray
    W: ndarray
    H: ndarray
    entry: dict[str, Any] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return len(self.H)

    @property
    def clearance(self) -> float:
        """The signal's k-th singular value over the noise's first."""
        signal = self.W @ self.H
        last = np.linalg.svd(signal, compute_uv=False)[self.k - 1]
        return float(last / np.linalg.norm(self.values - signal, 2))


def groups(k: int, counts: bool, noise: float, seed: int) -> Case:
    """Unequal groups, 500 × 120. `noise` is a typical entry's relative standard deviation."""
    rng = np.random.default_rng([seed, k, counts, int(100 * noise)])
    W, H = programs(500, k, rng), memberships(120, k, rng) * 500 / noise**2
    if counts:
        return Case("counts", rng.poisson(W @ H).astype(float), W, H)
    return Case("dense", np.maximum(W @ H + rng.normal(0, 1 / noise, (500, 120)), 0), W, H)


def bulk(k: int, seed: int) -> Case:
    """Deep counts at uneven depth, with groups that mix."""
    rng = np.random.default_rng([seed, k])
    W, H = programs(2000, k, rng), memberships(100, k, rng, mixing=0.3)
    H *= 40_000 * rng.lognormal(0, 0.3, 100)
    return Case("bulk", rng.poisson(W @ H).astype(float), W, H, {"preset": "bulk"})


def null(family: str, seed: int) -> Case:
    rng = np.random.default_rng(seed)
    if family == "pure noise":
        return Case(family, rng.random((500, 120)), np.full((500, 1), 0.5), np.ones((1, 120)))
    W, H = programs(500, 1, rng), 1000 * rng.lognormal(0, 0.7, (1, 120))
    return Case(
        family,
        rng.poisson(W @ H).astype(float),
        W,
        H,
        {"preset": "single-cell"} if seed % 2 else {},
    )


def overlapping(seed: int, k: int = 6, genes: int = 1500, cells: int = 1200) -> Case:
    """Cell types, a common activity, and one that is in 4% of cells and rarely their largest."""
    rng = np.random.default_rng(seed)
    W, H = programs(genes, k, rng), np.zeros((k, cells))
    H[: k - 2] = memberships(cells, k - 2, rng, mixing=0.2)
    for row, (common, most) in enumerate(((0.3, 0.7), (0.04, 0.55)), start=k - 2):
        share = (rng.random(cells) < common) * rng.uniform(0.2, most, cells)
        H *= 1 - share
        H[row] = share
    H *= 5000 * rng.lognormal(0, 0.5, cells)
    keys = {"preset": "single-cell", "log": False}  # programs add up only in the counts
    return Case("programs", rng.poisson(W @ H).astype(float), W, H, keys)


def signatures(k: int, seed: int) -> Case:
    rng = np.random.default_rng([seed, k])
    W = rng.dirichlet(np.full(96, 0.3), k).T
    H = rng.dirichlet(np.full(k, 0.6), len(CATALOGUE_TOTALS)).T * CATALOGUE_TOTALS
    return Case("signatures", rng.poisson(W @ H).astype(float), W, H, {"preset": "signatures"})


# APOBEC and ultraviolet light. Mixes of such peaked signatures are easily taken for further ones.
PEAKED = [["SBS2", "SBS7a", "SBS7b"], ["SBS2", "SBS13", "SBS7a"]]


def cohort_of(W: ndarray, tumours: int, seed: int) -> Case:
    """Tumours that each have most of the given signatures, in very uneven amounts."""
    rng = np.random.default_rng(seed)
    shape = W.shape[1], tumours
    H = rng.lognormal(7.5, 1.3, shape) * (rng.random(shape) < 0.8)
    H = H[:, H.any(axis=0)]
    return Case(
        "peaked signatures", rng.poisson(W @ H).astype(float), W, H, {"preset": "signatures"}
    )


def large_dense(features: int = 20_000, samples: int = 1000, k: int = 10) -> ndarray:
    rng = np.random.default_rng(0)
    signal = programs(features, k, rng) @ memberships(samples, k, rng, mixing=0.3) * features
    return signal * rng.lognormal(0, 0.3, signal.shape)


def large_sparse(
    features: int = 20_000, samples: int = 100_000, k: int = 20, depth: int = 430
) -> tuple[Any, ndarray]:
    """Counts at about 2% density, drawn one by one so that nothing is dense, and the groups."""
    rng = np.random.default_rng(0)
    W, group = programs(features, k, rng, contrast=20), memberships(samples, k, rng).argmax(axis=0)
    blocks = []
    for q in range(k):
        cells = (group == q).sum()
        columns = np.arange(cells, dtype=np.int32).repeat(rng.poisson(depth, cells))
        rows = rng.choice(features, len(columns), p=W[:, q]).astype(np.int32)
        blocks.append(sparse.csc_array((np.ones(len(rows)), (rows, columns)), (features, cells)))
    order = rng.permutation(samples)
    return sparse.hstack(blocks, "csc")[:, order], group[order]


RARE_SHARES = (0.01, 0.001, 0.0005)


def cell_types(genes: int = 20_000, common: int = 8) -> tuple[ndarray, ndarray]:
    """Genes × types, and each type's share of the cells. The last three are rare.

    A common type raises 200 of the expressed genes. A rare one is a common one with 50 genes, of
    about half a count in a cell, raised fourfold.
    """
    rng = np.random.default_rng(0)
    baseline = np.sort(rng.lognormal(0, 2, genes))[::-1]
    W = np.repeat(baseline[:, None], common + len(RARE_SHARES), axis=1)
    of_rare = rng.choice(np.arange(50, 400), (len(RARE_SHARES), 50), replace=False)
    others = np.setdiff1d(np.arange(50, genes // 5), of_rare)
    for q in range(common):
        W[rng.choice(others, min(200, genes // 20), replace=False), q] *= 6
    for parent, raised in enumerate(of_rare):
        W[:, common + parent] = W[:, parent]
        W[raised, common + parent] *= 4
    shares = np.linspace(1, 3, common)
    shares *= (1 - sum(RARE_SHARES)) / shares.sum()
    return (W / W.sum(axis=0))[rng.permutation(genes)], np.append(shares, RARE_SHARES)


def batch_of_cells(W: ndarray, shares: ndarray, cells: int, seed: int) -> tuple[Any, ndarray]:
    """Counts with a factor for each gene, drawn one by one so that nothing is dense, and types."""
    rng = np.random.default_rng([1, seed])
    W = W * rng.lognormal(0, 0.25, (len(W), 1))
    types = rng.choice(len(shares), cells, p=shares)
    blocks = []
    for q, profile in enumerate(W.T):
        count = np.count_nonzero(types == q)
        depths = rng.poisson(620 * rng.lognormal(0, 0.3, count))
        drawn = rng.multinomial(depths.sum(), profile / profile.sum())
        rows = rng.permutation(np.arange(len(W), dtype=np.int32).repeat(drawn))
        columns = np.arange(count, dtype=np.int32).repeat(depths)
        ones = np.ones(len(rows), np.int32)
        blocks.append(sparse.csc_array((ones, (rows, columns)), (len(W), count)))
    return sparse.hstack(blocks, "csc")[:, np.argsort(np.argsort(types, kind="stable"))], types


def paper_data(name: str) -> Any:
    matrix = obtain(name.partition("_")[0], load({})["sources"])
    if name == "bbcsport_subset":
        matrix = matrix.with_samples(
            np.isin(matrix.sample_columns["label"], ["athletics", "rugby", "tennis"])
        )
    steps = Steps(min_df=3, tfidf="log") if name.startswith("bbc") else Steps()
    return Preparation.learn(steps, matrix)[1].matrix.values
