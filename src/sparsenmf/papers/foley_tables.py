"""The searches on Foley et al.'s data, and the comparison that they leave as future work."""

from pathlib import Path

import numpy as np
import pandas as pd

from sparsenmf.experiments.runs import Runs, load_runs
from sparsenmf.pareto.dominance import hypervolume


def searches_in(paths: list[str]) -> dict[str, Runs]:
    """Read the files of some searches. Each lies in a folder with the search's name."""
    return {Path(path).parent.name: search for path in paths for search in load_runs([path])}


def comparison_table(points: pd.DataFrame, k: int) -> pd.DataFrame:
    """Measure the front of each method and seed."""
    rows = []
    for (method, seed), front in points[points.method != "mu"].groupby(
        ["method", "seed"], sort=False
    ):
        nonzero = front.nonzero.to_numpy()
        explained = front.explained.to_numpy()
        row = {
            "method": method,
            "seed": seed,
            "points": len(front),
            "hypervolume": hypervolume(nonzero, explained),
        }
        for name, share in (("1/k", 1 / k), ("0.1", 0.1), ("0.05", 0.05)):
            within = explained[nonzero <= share + 1e-12]
            row[f"explained_at_{name}"] = within.max() if len(within) else np.nan
        purity = front.purity.iloc[explained.argmax()]
        rows.append(row | {"purity_of_best_fit": purity, "seconds": front.seconds.iloc[0]})
    return pd.DataFrame(rows)
