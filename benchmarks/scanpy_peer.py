"""Time scanpy's recipe through Harmony, Leiden and UMAP, once it is warm, for a job in JSON."""

import json
import sys
import time
import warnings
from statistics import median

import harmonypy
import numpy as np
import scanpy as sc

ROUNDS = 5  # as many as we get


def seconds(path: str, batches: list[str] | None) -> float:
    adata = sc.read_h5ad(path)
    started = time.perf_counter()
    batch = "batch" if batches else None
    if batch:
        adata.obs[batch] = batches
        adata.strings_to_categoricals()
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(adata, n_top_genes=2000, batch_key=batch, subset=True)
    sc.pp.scale(adata, max_value=10)
    sc.pp.pca(adata, 30)
    if batch:
        pcs = adata.obsm["X_pca"]
        moved = np.asarray(harmonypy.run_harmony(pcs, adata.obs, [batch]).Z_corr)
        adata.obsm["X_pca"] = moved if moved.shape == pcs.shape else moved.T
    sc.pp.neighbors(adata)
    sc.tl.leiden(adata, flavor="igraph", n_iterations=2)
    sc.tl.umap(adata)
    return time.perf_counter() - started


warnings.simplefilter("ignore")
job = json.load(sys.stdin)
seconds(**job)
print(median(seconds(**job) for _ in range(ROUNDS)))
