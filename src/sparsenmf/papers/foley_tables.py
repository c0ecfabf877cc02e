"""The comparison of fronts that Foley et al. leave as future work."""

import numpy as np
import pandas as pd

from sparsenmf.pareto.dominance import hypervolume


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
