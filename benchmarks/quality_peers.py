"""The peers' groups for X.npz (samples × features) in a folder, in the peers' environment."""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

Groups = dict[str, dict[str, Any]]


def k_means(points: np.ndarray, facts: dict[str, Any], counts: list[int]) -> dict[str, Any]:
    """Untold, it takes the count with the best silhouette."""
    seed = facts["seed"]
    counts = [n for n in counts if n < len(points)]
    found = {
        n: KMeans(n, n_init=4, random_state=seed).fit_predict(points)
        for n in {*counts, facts["classes"]}
    }
    sample = {"sample_size": 2000, "random_state": seed}
    best = max(counts, key=lambda n: silhouette_score(points, found[n], **sample))
    return {"untold": found[best], "told": found[facts["classes"]]}


def bulk(X: Any, facts: dict[str, Any]) -> Groups:
    X = X.toarray()
    if facts["values"] == "intensities":
        X = np.log2(X.clip(20, 16000))
    if facts["values"] == "counts":
        X = np.log2(1 + X * np.median(X.sum(axis=1)) / X.sum(axis=1, keepdims=True))
    return {"k-means": k_means(X[:, np.argsort(-X.var(axis=0))[:1500]], facts, list(range(2, 13)))}


def text(X: Any, facts: dict[str, Any]) -> Groups:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer
    from sklearn.preprocessing import normalize

    kept = np.array([term not in ENGLISH_STOP_WORDS for term in facts["features"]])
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(X[:, kept])
    points = normalize(TruncatedSVD(100, random_state=facts["seed"]).fit_transform(weights))
    return {"LSA": k_means(points, facts, [2, 3, 5, 8, 12, 20, 30])}


def cells(X: Any, facts: dict[str, Any]) -> Groups:
    """Told, Leiden takes the resolution that comes nearest the number of classes."""
    import anndata
    import harmonypy
    import scanpy as sc

    seed = facts["seed"]
    adata: Any = anndata.AnnData(sparse.csr_matrix(X[:, X.sum(axis=0) > 0]))
    if facts["values"] != "logs":
        sc.pp.normalize_total(adata)
        sc.pp.log1p(adata)
    batch = "batch" if facts["batches"] else None
    if batch:
        adata.obs[batch] = facts["batches"]
        adata.strings_to_categoricals()
    sc.pp.highly_variable_genes(adata, n_top_genes=2000, batch_key=batch, subset=True)
    sc.pp.scale(adata, max_value=10)
    sc.pp.pca(adata, 30, random_state=seed)
    if batch:
        pcs = adata.obsm["X_pca"]
        moved = np.asarray(harmonypy.run_harmony(pcs, adata.obs, [batch], random_state=seed).Z_corr)
        adata.obsm["X_pca"] = moved if moved.shape == pcs.shape else moved.T
    sc.pp.neighbors(adata, 15, transformer="sklearn", random_state=seed)
    found = {}
    for resolution in (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2):
        sc.tl.leiden(adata, resolution, flavor="igraph", n_iterations=2, random_state=seed)
        found[resolution] = adata.obs.leiden.cat.codes.to_numpy()
    told = min(found.values(), key=lambda groups: abs(groups.max() + 1 - facts["classes"]))
    return {
        **{f"Leiden at {each}": {"untold": found[each], "told": told} for each in (0.1, 0.5, 1)},
        "k-means": k_means(adata.obsm["X_pca"], facts, list(range(2, 16))),
    }


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    facts = json.loads((folder / "facts.json").read_text())
    peers = {"bulk": bulk, "text": text, "cells": cells}[facts["kind"]]
    found = peers(sparse.load_npz(folder / "X.npz"), facts)
    (folder / "groups.json").write_text(json.dumps(found, default=np.ndarray.tolist))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
