"""Every function and command, on a small and a large input: `python -m benchmarks.interfaces`."""

import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anndata
import pandas as pd

import sparsenmf
from benchmarks.real import SHARED, real_sets
from benchmarks.versions import PROGRAM, seconds_of
from sparsenmf.experiments.report.tsv import write_tsv

SMALL = "bottomly", "exomes_bladder"
LARGE = "mouse-bladder", "pcawg_breast"
REFERENCE = SHARED / "real/cosmic_reference/cosmic_v3.4_sbs_grch37.tsv"
RANK = 8


def measure(name: str, cohort: str, folder: Path) -> dict[str, float]:
    seconds = {}

    def timed(title: str, work: Callable[[], Any]) -> Any:
        work()  # so that every kernel is loaded
        started = time.perf_counter()
        found = work()
        seconds[title] = time.perf_counter() - started
        return found

    real = real_sets()[name]
    catalogue = SHARED / "real" / cohort / "matrix.tsv.gz"
    regions: Any = "exome" if cohort.startswith("exomes") else "same"
    matrix = timed("read_matrix", lambda: sparsenmf.read_matrix(real.path))
    answer = timed("analyze", lambda: sparsenmf.analyze(matrix, progress=False, **real.keys))
    timed("Answer.at", lambda: answer.at(k=answer.k - 1))
    timed("Answer.plot", answer.plot)
    names = (pd.DataFrame(index=each) for each in (matrix.samples, matrix.features))
    adata = anndata.AnnData(None, *names)
    timed("Answer.annotate", lambda: answer.annotate(adata))
    timed("Answer.save", lambda: answer.save(folder / "answer"))
    timed("project", lambda: sparsenmf.project(folder / "answer/model.npz", matrix))
    timed("assign", lambda: sparsenmf.assign(catalogue, REFERENCE, regions=regions))
    values = answer._store.data.values
    timed("factorize", lambda: sparsenmf.factorize(values, RANK))
    timed("SparseNMF.fit", lambda: sparsenmf.SparseNMF(RANK, random_state=0).fit(values.T))
    timed("consensus", lambda: sparsenmf.consensus(values, RANK))
    timed("pareto_front", lambda: sparsenmf.pareto_front(values, RANK))
    commands: dict[str, list[object]] = {
        "run": [real.path, f"--preset={real.keys['preset']}", f"--out={folder}/run"],
        "project": [folder / "answer/model.npz", real.path],
        "assign": [catalogue, f"--reference={REFERENCE}", f"--set=regions={regions}"],
    }
    commands["assign"].append(f"--out={folder}/assigned")
    for command, arguments in commands.items():
        seconds[f"sparsenmf {command}"] = seconds_of([PROGRAM, command, *arguments])
    return seconds


def main() -> None:
    warnings.simplefilter("ignore")
    columns = {}
    for size, inputs in (("small", SMALL), ("large", LARGE)):
        with tempfile.TemporaryDirectory() as folder:
            columns[size] = measure(*inputs, Path(folder))
    table = pd.DataFrame(columns).rename_axis("interface")
    write_tsv("results/benchmarks/interfaces.tsv", table)
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
