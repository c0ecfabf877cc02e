"""Name the groups G1, G2 and so on."""

import numpy as np
from numpy import ndarray


def group_names(groups: ndarray) -> ndarray:
    return np.array([*(f"G{group + 1}" for group in range(groups.max() + 1)), ""])[groups]


def group_columns(levels: dict[int, ndarray]) -> dict[str, ndarray]:
    """The first level is the column `group`."""
    return {
        f"level_{count}" if place else "group": group_names(groups)
        for place, (count, groups) in enumerate(levels.items())
    }
