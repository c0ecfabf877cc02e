"""How often the recommended rank is the planted one: `python -m benchmarks.rank`."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import pandas as pd
from tqdm import tqdm

from benchmarks import cases
from benchmarks.signatures import COSMIC
from sparsenmf import analyze
from sparsenmf.experiments.report.tsv import write_tsv

CLEAR_FROM = 1.5  # the k-th singular value over the noise's first


def cophenetic_rule(survey: pd.DataFrame) -> int:
    """The largest rank at which the correlation is maximal."""
    return int(survey.k[survey.cophenetic >= survey.cophenetic.max() - 1e-9].max())


def _verdicts(values: Any, ranks: str, **entry: Any) -> dict[str, Any]:
    found = analyze(values, threads=1, progress=False, **entry)
    ours = {key: found.summary[key] for key in ("recommended_k", "evidence")}
    entry |= {"ranks": ranks, "restarts": 20, "resamples": 5}
    whole = analyze(values, threads=1, progress=False, **entry)
    return ours | {"cophenetic_k": cophenetic_rule(whole.tables["rank_survey"])}


def _planted(make: Callable[[], cases.Case]) -> dict[str, Any]:
    case = make()
    highest = {"signatures": 7, "peaked signatures": 5, "programs": 9, "bulk": 8}
    ranks = f"2:{highest.get(case.family, 12)}"
    truth = {"family": case.family, "k": case.k, "clearance": case.clearance}
    return truth | _verdicts(case.values, ranks=ranks, **case.entry)


def _paper(name: str) -> dict[str, Any]:
    method = "hals" if name.startswith("bbc") else "snmf_r"
    return {"data": name} | _verdicts(cases.paper_data(name), ranks="2:10", method=method)


def main() -> None:
    grid = product(range(2, 11), (False, True), (0.2, 0.5, 1.0, 2.0))
    makers = [partial(cases.groups, *point, seed=0) for point in grid]
    makers += [
        partial(cases.null, *point) for point in product(("pure noise", "depth alone"), range(6))
    ]
    makers += [partial(cases.bulk, k, seed=0) for k in range(2, 7)]
    makers += [partial(cases.overlapping, seed) for seed in range(5)]
    makers += [partial(cases.signatures, *point) for point in product((2, 3, 4, 5), range(2))]
    cosmic = pd.read_csv(COSMIC, sep="\t")
    makers += [
        partial(cases.cohort_of, cosmic[names].to_numpy(), tumours, seed=0)
        for names, tumours in product(cases.PEAKED, (100, 300, 1000))
    ]
    with ProcessPoolExecutor() as pool:
        table = pd.DataFrame(tqdm(pool.map(_planted, makers), total=len(makers), mininterval=30))
        papers = pd.DataFrame(pool.map(_paper, ["allaml", "cns", "bbcsport", "bbcsport_subset"]))
    write_tsv("results/benchmarks/rank.tsv", table)
    table = table.assign(
        clear=(table.clearance >= CLEAR_FROM) | (table.k == 1),
        cases=1,
        ours=table.recommended_k == table.k,
        cophenetic=table.cophenetic_k == table.k,
    )
    print(
        table.groupby(["clear", "family"])[["cases", "ours", "cophenetic"]].sum(), papers, sep="\n"
    )


if __name__ == "__main__":
    main()
