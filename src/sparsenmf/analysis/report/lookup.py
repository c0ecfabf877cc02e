"""The data behind a page's search and map. Numbers are packed, so that large pages open quickly."""

import base64
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsenmf.analysis.read.channels import ARTEFACTS
from sparsenmf.analysis.read.sheet_cells import categories_of
from sparsenmf.analysis.report.names import (
    channel_layout,
    group_colours,
    leading_features,
    marked,
    percentages,
    titles,
)
from sparsenmf.analysis.report.signature_tables import exposures_in
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.analysis.settings.nouns import NOUNS
from sparsenmf.analysis.settings.stages import EXCERPT
from sparsenmf.analysis.signatures.exposures import Exposures, Profiles
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import natural_order
from sparsenmf.experiments.report.palette import level_colours
from sparsenmf.solvers.seeds import sample_of

Tables = dict[str, pd.DataFrame]
MOST_SAMPLES = 200_000
_MOST_WITH_TEXT = 20_000  # samples whose excerpts and exposures are held
_DEPTH_BINS = 8
Point = tuple[float, float]

_ROOM = np.array([0.085, 0.055])  # that a label needs, as shares of the map's width and height
_PLACES = np.mgrid[0.02:0.99:0.02, 0.02:0.99:0.02].reshape(2, -1).T


def _packed(values: ArrayLike, dtype: str) -> str:
    return base64.b64encode(
        np.nan_to_num(np.asarray(values, float)).round().astype(dtype).tobytes()
    ).decode()


def _colouring(name: str, role: str, levels: pd.Categorical, colours: dict[str, str]) -> Plain:
    """Pack a way to colour the map. Without `colours`, the page gives it ordered shades."""
    return {
        "name": name,
        "role": role,
        "levels": list(levels.categories),
        "colours": [colours[each] for each in levels.categories] if colours else None,
        "codes": _packed(levels.codes.astype(int) + 1, "u1"),
    }


def _labels(points: pd.DataFrame, groups: pd.Categorical) -> Plain:
    return {"labels": label_places(points.assign(group=np.asarray(groups)).dropna())}


def _in_order(names: pd.Series) -> pd.Categorical:
    return pd.Categorical(names.where(names != ""), sorted(set(names) - {""}, key=natural_order))


def _binned(totals: pd.Series) -> pd.Categorical:
    """Cut the totals into bins of equal size, named by their ranges."""
    bins = np.ceil(_DEPTH_BINS * totals.rank(method="max", pct=True))
    limits = totals.groupby(bins).agg(["min", "max"])
    digits = ",.0f" if totals.max() >= 100 else ".3g"
    names = limits["min"].map(f"{{:{digits}}} to ".format) + limits["max"].map(
        f"{{:{digits}}}".format
    )
    return pd.Categorical(bins.map(names), names.unique())


def _colourings(
    tables: Tables, summary: Summary, kept: np.ndarray, points: pd.DataFrame
) -> list[Plain]:
    """Pack the groups, the depth, the sheet's columns, and the groups at other numbers."""
    groups = tables["groups"].iloc[kept]
    own = _in_order(groups.group)
    depth = _binned(tables["map"].set_index("sample").total.reindex(groups["sample"]))
    found = [
        _colouring("group", "groups", own, group_colours(own.categories)) | _labels(points, own),
        _colouring(NOUNS[summary["nouns"]].total, "depth", depth, {}),
    ]
    tested = tables["associations"]
    categorical = set(tested.column[tested.kind == "groups"])
    uncoloured = [EXCERPT, *summary["survival_times"]]
    for name, cells in tables["samples"].iloc[kept, 1:].items():
        levels = None if name in uncoloured else categories_of(list(cells), name in categorical)
        if levels is not None:
            found.append(_colouring(name, "column", levels, level_colours(list(levels.categories))))
    for column in groups.filter(regex="^level_"):
        levels = _in_order(groups[column])
        name = f"group, if there are {column.removeprefix('level_')}"
        colours = level_colours(list(levels.categories))
        found.append(_colouring(name, "level", levels, colours) | _labels(points, levels))
    return found


def _of_features(tables: Tables, summary: Summary, count: int) -> Plain:
    """Pack what each feature marks, and where it is highest. Those that were kept come first."""
    features = tables["features"]
    kept = features[features.kept]
    if summary["kind"] == "topics":  # a rare word could give away a name or a document
        features = kept
    effects = tables["effects"]
    highest = pd.Index(tables["group_profiles"].group).get_indexer(kept.highest)
    of_components = effects[tables["components"].component].to_numpy()
    leading = leading_features(tables["markers"], summary["kind"], count)
    places = pd.Index(kept.feature).get_indexer(leading.feature).tolist()
    return {
        "ids": list(features.feature),
        "symbols": list(features["name"].where(features["name"] != features.feature, "")),
        "markerOf": list(kept.marker_of),
        "highest": _packed(highest + 1, "u1"),
        "component": _packed(
            np.where(of_components.max(axis=1) > 0, of_components.argmax(axis=1) + 1, 0), "<u2"
        ),
        "leading": list(zip(places, leading.component, leading["rank"].tolist(), strict=True)),
    }


def _of_profiles(profiles: Profiles) -> Plain:
    """Pack the observed counts and the signatures, with the channels in their customary order."""
    order, names, colours = channel_layout(list(profiles.reference.index))
    observed = profiles.observed[order, :_MOST_WITH_TEXT]
    reference = profiles.reference.to_numpy()[order]
    return {
        "channels": names,
        "colours": colours,
        "observed": _packed(observed.T, "<u4"),
        "reference": reference.T.round(6).tolist(),
    }


def _exposure_rows(numbers: np.ndarray) -> list[list[float]]:
    shares = percentages(numbers[:, 0]).tolist()
    return [
        [place, shares[place], *(float(f"{number:.6g}") for number in row)]
        for place, row in enumerate(numbers)
        if row[0]
    ]


def of_exposures(found: Exposures, profiles: Profiles | None = None) -> Plain:
    """Pack each sample's exposures, as rows of a signature, its share, amount and interval."""
    signatures = found.H.columns
    given = (each for each in (found.H, found.low, found.high) if each is not None)
    numbers = np.stack([each.to_numpy()[:_MOST_WITH_TEXT] for each in given], axis=2)
    fit = found.fit[:_MOST_WITH_TEXT]
    return {
        "signatures": list(signatures),
        "artefacts": [name in ARTEFACTS for name in signatures],
        "rows": list(map(_exposure_rows, numbers)),
        "cosines": fit.cosine.fillna(0).round(3).tolist(),
        "unexplained": fit.unexplained.tolist(),
        "too_few": fit.too_few.tolist(),
        "profiles": profiles and _of_profiles(profiles),
    }


def _only(rows: list[Plain], *keys: str) -> list[Plain]:
    return [{key: row[key] for key in keys} for row in rows]


def of_dataset(
    tables: Tables,
    summary: Summary,
    groups_and_components: tuple[list[Plain], list[Plain]],
    leading_count: int,
) -> Plain:
    """Pack what a page needs for its search and its map, with the rows of its two main tables."""
    group_rows, component_rows = groups_and_components
    kept = sample_of(len(tables["H"]), MOST_SAMPLES, 0)
    H = tables["H"].set_index("sample").iloc[kept]
    groups = tables["groups"].iloc[kept]
    points = unit_square(tables["map"].set_index("sample")).reindex(H.index)
    found: Plain = {
        "nouns": vars(NOUNS[summary["nouns"]]),
        "names": summary["names"],
        "flags": summary["flags"],
        "groupRows": _only(group_rows, "group", "samples", "verdict", "label", "features"),
        "componentRows": _only(component_rows, "component", "percent", "is_stable", "features"),
        "samples": list(H.index),
        "components": titles(H, marked(summary["names"], summary["flags"])),
        "shares": _packed(percentages(H), "u1"),
        "confidence": _packed(100 * groups.confidence, "u1"),
        "points": _packed(1 + 65534 * points, "<u2"),
        "colourings": _colourings(tables, summary, kept, points),
        "features": _of_features(tables, summary, leading_count),
    }
    if summary["kind"] == "topics":
        found["unlisted"] = (
            "If it is a word, it may have been filtered out as a stop word, or as too rare or too "
            "common."
        )
    if EXCERPT in tables["samples"]:
        found["excerpts"] = list(tables["samples"][EXCERPT].iloc[kept[:_MOST_WITH_TEXT]])
    if known := exposures_in(tables):
        shown = replace(known, H=known.H.iloc[kept], fit=known.fit.iloc[kept])
        found["exposures"] = of_exposures(shown)
    return found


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
