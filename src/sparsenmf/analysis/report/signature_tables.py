"""The tables that say which samples have each of a reference's signatures."""

import numpy as np
import pandas as pd

from sparsenmf.analysis.read.channels import ARTEFACTS
from sparsenmf.analysis.settings.nouns import Nouns
from sparsenmf.analysis.signatures.exposures import Exposures
from sparsenmf.data import matrices


def carriers(found: Exposures) -> pd.DataFrame:
    """Return a row for each signature in each sample that can be assigned, by signature."""
    H = found.H.to_numpy()
    columns, rows = np.nonzero(((H > 0) & ~found.fit[["too_few"]].to_numpy()).T)
    table = pd.DataFrame({"signature": found.H.columns[columns], "sample": found.H.index[rows]})
    table["exposure"] = H[rows, columns]
    table["share"] = table.exposure * matrices.reciprocal(H.sum(axis=1))[rows]
    if found.low is not None and found.high is not None:
        table["low"] = found.low.to_numpy()[rows, columns]
        table["high"] = found.high.to_numpy()[rows, columns]
        table["excludes_zero"] = table.low > 0
    return table


def prevalence(carried: pd.DataFrame) -> pd.DataFrame:
    """Sum up the table of `carriers` by signature, with the most common first."""
    by_signature = carried.groupby("signature", sort=False)
    table = by_signature.size().to_frame("likely")
    if "excludes_zero" in carried:
        table["excludes_zero"] = by_signature.excludes_zero.sum()
    table["median_share"] = by_signature.share.median()
    table["artefact"] = table.index.isin(ARTEFACTS)
    if "excludes_zero" in carried:
        firm = carried[carried.excludes_zero]
        table["firm_median_share"] = firm.groupby("signature").share.median()
    return table.sort_values("likely", ascending=False, kind="stable")


def exposures_in(tables: dict[str, pd.DataFrame]) -> Exposures | None:
    """Return the exposures among a data set's tables as they were read, if it has a reference."""
    if "reference_H" not in tables:
        return None
    H, fit = (tables[name].set_index("sample") for name in ("reference_H", "reference_fit"))
    return Exposures(H, None, None, fit)


def typical_count(fit: pd.DataFrame, known: int, reference: str | None, nouns: Nouns) -> str:
    """Say how many of the reference's signatures a typical sample has, from the table of fits."""
    counts = fit.components[~fit.too_few]
    if counts.empty:
        return f"No {nouns.sample} has enough mutations to be assigned."
    who = f"The {nouns.sample}" if len(counts) == 1 else f"A typical {nouns.sample}"
    where = reference or "the reference"
    return f"{who} has {counts.median():g} of the {nouns.counted(known, 'component')} in {where}."
