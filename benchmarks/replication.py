"""Does SNMF/R cluster better than NMF/DUR on other data? `python -m benchmarks.replication`.

It writes each set's means to docs/reproduction/replication.tsv, which docs/reproduction.md sums up.
"""

import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.real import RealSet, real_sets
from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.settings.comparison import Comparison, Design
from sparsenmf.analysis.settings.config import checked_settings
from sparsenmf.analysis.survey.store import Store
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.tables import run_table
from sparsenmf.solvers.parallel import usable_cores

TABLE = Path(__file__).resolve().parents[1] / "docs/reproduction/replication.tsv"
PROTOCOL = Comparison(
    methods={"dur": {}, "snmf_r": {"beta": [0.001, 0.01, 0.1, 1]}, "hals": {}},
    runs=10,
    consensus=None,
)
# The preset's clipping and filter remain, as the paper's own data had them.
UNLOGGED = {"log": False, "baseline": None, "top_features": None}


def means(real: RealSet, preparation: str) -> pd.DataFrame:
    """Return each setting's mean purity, entropy and iterations, at k = the number of classes."""
    warnings.simplefilter("ignore")
    matrix, truth = real.read()
    matrix = replace(matrix, sample_columns={"label": list(truth.label.fillna(""))})
    settings = checked_settings(real.keys | (UNLOGGED if preparation == "unlogged" else {}))
    design = Design.at_rank(PROTOCOL, settings.fitting, truth.label.nunique())
    with threadpool_limits(1):
        store = Store(Preparing.from_plain(settings.preparing).whole(matrix, None))
        labels = store.data.surveyed_labels(settings.fitting)
        runs = run_table(real.name, labels, list(map(store.runs, design.table)))
    assert runs.error.notna().all(), f"some runs failed on {real.name}"
    settings_of = runs.groupby(["dataset", "k", "method", "value"], sort=False, dropna=False)
    table = settings_of[["purity", "entropy", "iterations"]].mean().round(4).reset_index()
    print(real.name, preparation, flush=True)
    return table.assign(study=real.study, preparation=preparation)


def main() -> None:
    bulk = [real for real in real_sets().values() if real.kind == "bulk"]
    cases = [(real, "presets") for real in bulk]
    cases += [(real, "unlogged") for real in bulk if real.values == "intensities"]
    with ProcessPoolExecutor(usable_cores()) as pool:
        write_tsv(TABLE, pd.concat(pool.map(means, *zip(*cases, strict=True))))


if __name__ == "__main__":
    main()
