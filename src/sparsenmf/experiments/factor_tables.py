"""Name the components, and label the factors W and H."""

import numpy as np
import pandas as pd
from numpy import ndarray


def component_names(k: int) -> list[str]:
    """Return the names C1 to Ck."""
    return [f"C{number}" for number in range(1, k + 1)]


def cluster_names(clusters: ndarray, k: int) -> ndarray:
    """Return each sample's cluster by name, or an empty text if it has none."""
    return np.array([*component_names(k), ""])[clusters]


def factor_tables(
    W: ndarray, H: ndarray, features: list[str], samples: list[str]
) -> dict[str, pd.DataFrame]:
    """Label W and H. H gets a row for each sample, so that a spreadsheet can hold it."""
    names = component_names(len(H))
    return {
        "W": pd.DataFrame(W, pd.Index(features, name="feature"), names),
        "H": pd.DataFrame(H.T, pd.Index(samples, name="sample"), names),
    }
