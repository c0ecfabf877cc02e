"""Where the groups' names stand on the map, so that no two overlap."""

import numpy as np
import pandas as pd

Point = tuple[float, float]

_ROOM = np.array([0.085, 0.055])  # that a label needs, as shares of the map's width and height
_PLACES = np.mgrid[0.02:0.99:0.02, 0.02:0.99:0.02].reshape(2, -1).T


def unit_square(table: pd.DataFrame) -> pd.DataFrame:
    """Return the map's x and y, each stretched from 0 to 1."""
    points = table[["x", "y"]]
    return (points - points.min()) / (points.max() - points.min()).replace(0, 1)


def label_places(points: pd.DataFrame) -> list[tuple[str, Point, Point]]:
    """Return each group's name, its centre, and the nearest free place above that centre.

    `points` has `x`, `y` and `group`. The largest groups choose first.
    """
    centres = points.groupby("group")[["x", "y"]].median()
    is_free = np.ones(len(_PLACES), bool)
    found = []
    for name in points.group.value_counts().index:
        x, y = centres.loc[name].tolist()
        distances = np.hypot(*(_PLACES - [x, y + _ROOM[1]]).T)
        place = _PLACES[np.where(is_free, distances, np.inf).argmin()]
        is_free &= (abs(_PLACES - place) >= _ROOM).any(axis=1)
        found.append((name, (x, y), (float(place[0]), float(place[1]))))
    return found
