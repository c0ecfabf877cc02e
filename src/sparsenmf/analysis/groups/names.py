"""Name the groups G1, G2 and so on."""

import numpy as np
from numpy import ndarray


def group_names(groups: ndarray) -> ndarray:
    """Return each sample's group by name, or an empty text if it has none."""
    return np.array([*(f"G{group + 1}" for group in range(groups.max() + 1)), ""])[groups]


def group_columns(levels: dict[int, ndarray]) -> dict[str, ndarray]:
    """Return a column of group names for each level. The first is called `group`."""
    return {
        f"level_{count}" if place else "group": group_names(groups)
        for place, (count, groups) in enumerate(levels.items())
    }
