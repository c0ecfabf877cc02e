"""Topics' coherence, beside scikit-learn's NMF and LDA: `python -m benchmarks.coherence`."""

import warnings
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer
from threadpoolctl import threadpool_limits

from benchmarks.real import real_sets
from sparsenmf.analysis.findings.components import LEADING_TERMS, npmi
from sparsenmf.data.matrices import occurrences
from sparsenmf.experiments.report.tsv import write_tsv

RANKS = {"classic3": 10, "newsgroups20": 20}


def measure(name: str) -> dict[str, Any]:
    """Ours are the markers, and the peers' their heaviest terms."""
    matrix, _ = real_sets()[name].read()
    k = RANKS[name]
    is_word = np.array([term not in ENGLISH_STOP_WORDS for term in matrix.features])
    counts = matrix.with_features(is_word & (occurrences(matrix.values) >= 3)).values
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        ours = real_sets()[name].analyze(matrix, k=k).tables["components"].coherence.mean()
        weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts.T)
        peers = {
            "nmf": NMF(k, random_state=0).fit(weighted),
            "lda": LatentDirichletAllocation(k, max_iter=10, random_state=0).fit(counts.T),
        }
    row = {"set": name, "k": k, "sparsenmf": ours}
    for method, model in peers.items():
        leading = np.argsort(-model.components_)[:, :LEADING_TERMS]
        row[method] = np.mean([npmi(counts, terms) for terms in leading])
    return row


def main() -> None:
    with ProcessPoolExecutor() as pool:
        table = pd.DataFrame(pool.map(measure, RANKS))
    write_tsv("results/benchmarks/coherence.tsv", table)
    print(table.round(3))


if __name__ == "__main__":
    main()
