"""The cnmf package's steps with its defaults, on two workers: FILE FOLDER RESTARTS RANK ..."""

import sys
from multiprocessing import Pool
from typing import Any

import anndata
import numpy as np
from cnmf import cNMF

path, folder = sys.argv[1:3]
restarts, *ranks = map(int, sys.argv[3:])
counts: Any = anndata.read_h5ad(path)
counts.X = counts.X.astype(np.float64)
counts.write_h5ad(f"{folder}/counts.h5ad")
peer = cNMF(output_dir=folder, name="peer")
peer.prepare(f"{folder}/counts.h5ad", components=ranks, n_iter=restarts, seed=1)


def work(number: int) -> None:
    peer.factorize(worker_i=number, total_workers=2)


with Pool(2) as pool:
    pool.map(work, range(2))
peer.combine()
peer.k_selection_plot(close_fig=True)
peer.consensus(ranks[len(ranks) // 2], close_clustergram_fig=True)
