"""Us beside the peers: `python -m benchmarks.speed [TASK or DATA ...]`."""

import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import cases
from benchmarks.contenders import Contender, lay_out
from sparsenmf import factorize
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.palette import palette
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.starts import starting_factors

RANKS = {"allaml": 3, "cns": 4, "bbcsport": 5, "large dense": 10, "large sparse": 20}
SAME_ERROR = 1e-5
_PLAIN = ["sparsenmf", "sparsenmf, own start", "scikit-learn", "RcppML"]
_DENSE_ONLY = ["nmf-rs, hals", "nmf-rs, ehals", "R NMF"]
# The task, the data, the iterations (None: as many as reach the same error), and who takes part.
RACES = [
    ("snmf", "allaml", 100, ["sparsenmf", "sparsenmf, eta", "R NMF"]),
    ("kl", "allaml", 200, ["sparsenmf", "scikit-learn", "nmf-rs", "R NMF"]),
    ("kl", "bbcsport", 20, ["sparsenmf", "scikit-learn", "nmf-rs", "R NMF"]),
    *(("plain", data, None, _PLAIN + _DENSE_ONLY * (data != "large sparse")) for data in RANKS),
    ("consensus", "cns", 60, ["sparsenmf", "R NMF"]),
]


@cache
def workload(name: str) -> Any:
    if name.startswith("large"):
        return cases.large_dense() if name == "large dense" else cases.large_sparse()[0]
    return cases.paper_data(name)


def iterations_to(target: float, contender: Contender, patience: float) -> int:
    """Climb by 40% until the target is met or a run takes `patience` seconds; bisect if cheap."""
    too_few, enough = 0, 2
    while (result := contender.run(enough))[1] > target:
        if result[0] > patience or enough > 3000:  # the latter in another optimum
            return enough
        too_few, enough = enough, max(enough + 1, int(enough * 1.4))
    while enough - too_few > 1 and result[0] < 1:
        middle = (too_few + enough) // 2
        too_few, enough = (
            (too_few, middle) if contender.run(middle)[1] <= target else (middle, enough)
        )
    return enough


def race(
    task: str, data: str, iterations: int | None, names: list[str]
) -> Iterator[dict[str, Any]]:
    A, k, target = workload(data), RANKS[data], np.inf
    Wt, H = starting_factors(
        Matrix.from_values(A), k, "random" if iterations else "nndsvd", generator(0, k, 0)
    )
    if not iterations:
        best = factorize(A, k, "hals", init=(Wt.T, H))
        target = (1 + SAME_ERROR) * np.sqrt(Matrix.from_values(A).squared_error(best.W.T, best.H))
    with tempfile.TemporaryDirectory() as folder:
        lay_out(Path(folder), A, Wt.T, H)
        counts, patience = {}, 60.0
        for name in names:
            try:
                contender = Contender(name, Path(folder), task)
            except OSError:
                yield {"task": task, "data": data, "contender": name, "outcome": "absent"}
                continue
            counts[contender] = iterations or iterations_to(target, contender, patience)
            if name == "sparsenmf" and not iterations:
                patience = max(0.3, 4 * contender.run(counts[contender])[0])
        rounds = 3 if task == "consensus" or data.startswith("large") else 7
        results = np.array(
            [[each.run(count) for each, count in counts.items()] for _ in range(rounds)]
        )
        peaks = {contender: contender.close() for contender in counts}
    for (contender, count), (seconds, objectives) in zip(
        counts.items(), results.transpose(1, 2, 0), strict=True
    ):
        yield {
            "task": task,
            "data": data,
            "contender": contender.name,
            "outcome": "done" if objectives[-1] <= target else "gave up",
            "iterations": count,
            "seconds": np.median(seconds),
            "fastest": seconds.min(),
            "slowest": seconds.max(),
            "ratio": np.median(seconds) / np.median(results[:, 0, 0]),
            "objective": objectives[-1],
            "peak_mb": peaks[contender],
        }


@drawing.styled
def plot(table: pd.DataFrame, path: str) -> None:
    peers = table[(table.outcome != "absent") & (table.contender != "sparsenmf")]
    races = (peers.task + ", " + peers.data).to_numpy()
    rows, figure = (
        {race: row for row, race in enumerate(dict.fromkeys(races))},
        drawing.new_figure(8, 4.2),
    )
    axes = figure.subplots()
    names = sorted(set(peers.contender))
    colours = dict(zip(names, palette(len(names)), strict=True))
    for race, result in zip(races, peers.itertuples(), strict=True):
        marker = "o" if result.outcome == "done" else ">"
        axes.plot(
            result.ratio, rows[race], marker, ms=8, alpha=0.85, color=colours[result.contender]
        )
    axes.axvline(1, color="black", lw=1)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set(
        xscale="log", xlabel="Time as a multiple of sparsenmf's (▶: stopped short of the error)"
    )
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.grid(color="#eeeeee")
    axes.invert_yaxis()
    drawing.legend(figure, colours, "Peer")
    drawing.save(figure, path)


def main(wanted: list[str]) -> None:
    rows = []
    for entry in RACES:
        if not wanted or {entry[0], entry[1]} & set(wanted):
            rows += (found := list(race(*entry)))
            print(pd.DataFrame(found).to_string(index=False), flush=True)
    write_tsv("results/benchmarks/speed.tsv", pd.DataFrame(rows))
    plot(pd.DataFrame(rows), "results/benchmarks/speed.png")


if __name__ == "__main__":
    main(sys.argv[1:])
