"""Kotliar et al.'s cnmf on all the features of values.npy in a folder, at each of some ranks.

It writes found.npz, with the ranks' silhouettes and each rank's consensus components.
"""

import sys
from pathlib import Path
from typing import Any

import anndata
import numpy as np
from cnmf import cNMF
from cnmf.cnmf import load_df_from_npz

folder = Path(sys.argv[1])
ranks = list(map(int, sys.argv[2:]))
values = np.load(folder / "values.npy")
deviations = values.std(axis=1)
data = anndata.AnnData(values[deviations > 0].T)
data.write_h5ad(folder / "values.h5ad")
(folder / "genes.txt").write_text("\n".join(data.var_names))
peer = cNMF(output_dir=str(folder), name="peer")
peer.prepare(
    str(folder / "values.h5ad"), ranks, n_iter=20, seed=1, genes_file=str(folder / "genes.txt")
)
peer.factorize()
peer.combine()
silhouettes = []
found: dict[str, Any] = {}
for k in ranks:
    statistics = peer.consensus(k, skip_density_and_return_after_stats=True)
    silhouettes.append(statistics.stats["silhouette"])
    peer.consensus(k, show_clustering=False, build_ref=False)
    spectra = load_df_from_npz(peer.paths["consensus_spectra"] % (k, "0_5"))
    found[f"k{k}"] = np.zeros((k, len(values)))
    # The package divided each feature by its deviation.
    found[f"k{k}"][:, deviations > 0] = spectra.to_numpy() * deviations[deviations > 0]
np.savez(folder / "found.npz", silhouettes=silhouettes, **found)
