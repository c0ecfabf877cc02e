"""Does SNMF/R cluster better than NMF/DUR on other data? `python -m benchmarks.replication`."""

from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.real import RealSet, real_sets
from sparsenmf.cli.launch import launch
from sparsenmf.report.tsv import read_tsv
from sparsenmf.solvers.parallel import usable_cores

NAMES = (
    *("alon", "golub", "gordon", "nakayama", "khan", "christensen"),
    *("mammary_gse60450", "bottomly", "gtex_cortex"),
)
COMPARE = {
    "methods": {"dur": {}, "snmf_r": {"beta": [0.001, 0.01, 0.1, 1]}, "hals": {}},
    "restarts": 10,
    "consensus": None,
}
_LEAST_SURVEY = {"ranks": [2], "restarts": 1, "resamples": 5}


def entry(real: RealSet) -> dict[str, Any]:
    files = {"matrix": str(real.path), "sample_sheet": str(real.path.with_name("samples.tsv"))}
    return files | real.keys | _LEAST_SURVEY | {"compare": COMPARE}


def main() -> None:
    datasets = {name: entry(real_sets()[name]) for name in NAMES}
    out = Path("results/benchmarks/replication")
    config = {"papers": [], "datasets": datasets}
    launch(config, ["results/compare.tsv"], out, usable_cores(), None, keep_going=True)
    cells = pd.concat(map(read_tsv, out.glob("results/datasets/*/compare/table.tsv")))
    purities = cells.query("measure == 'purity'").fillna({"value": 0})
    print(purities.pivot(index="dataset", columns=["method", "value"], values="ours").round(3))
    print(read_tsv(out / "results/compare.tsv").query("measure == 'purity'").to_string())


if __name__ == "__main__":
    main()
