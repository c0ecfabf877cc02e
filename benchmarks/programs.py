"""How well planted programs and signatures are recovered: `python -m benchmarks.programs`."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from benchmarks import cases
from benchmarks.contenders import HERE, ONE_THREAD, PEERS_PYTHON
from sparsenmf import analyze, factorize
from sparsenmf.analysis.steps.preparation import fitted_part
from sparsenmf.experiments.components import matching
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.solvers.factors import unit_rows


def worst_cosine(truth: np.ndarray, found: np.ndarray) -> float:
    return float(
        (unit_rows(truth.T) * unit_rows(found.T[matching(truth.T, found.T)])).sum(axis=1).min()
    )


def by_cnmf(case: cases.Case) -> float | str:
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder) / "counts.npy", case.values)
        command = [str(PEERS_PYTHON), str(HERE / "cnmf_peer.py"), folder, str(case.k)]
        if (
            not PEERS_PYTHON.exists()
            or subprocess.run(command, env=ONE_THREAD, stdout=subprocess.DEVNULL).returncode
        ):
            return "absent"
        return worst_cosine(case.W, np.load(Path(folder) / "spectra.npy"))


def measure(case: cases.Case) -> dict[str, Any]:
    answer = analyze(case.values, k=case.k, progress=False, **case.entry)
    data = answer._result.data
    start = fitted_part(case.W, data.feature_scale), case.H * data.sample_scale
    method = "dur" if case.family == "signatures" else "hals"
    ideal = factorize(data.values, case.k, method, init=start, max_iter=100_000).W
    fitted = data.feature_scale > 0
    return {
        "family": case.family,
        "k": case.k,
        "from_the_truth": worst_cosine(case.W[fitted], ideal / data.feature_scale[fitted, None]),
        "ours": worst_cosine(case.W, answer.W.to_numpy()),
        "cnmf": by_cnmf(case) if case.family == "programs" else "",
    }


def main() -> None:
    planted = [cases.overlapping(seed, genes=3000) for seed in range(5)]
    planted += [cases.signatures(k, seed) for k in (2, 3, 4, 5) for seed in range(2)]
    table = pd.DataFrame(map(measure, tqdm(planted)))
    write_tsv("results/benchmarks/programs.tsv", table)
    print(table)


if __name__ == "__main__":
    main()
