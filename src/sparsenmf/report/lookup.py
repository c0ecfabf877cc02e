"""The data behind a page's search and map. Numbers are packed, so that large pages open quickly."""

import base64
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsenmf.data import margins
from sparsenmf.data.categories import categories_of
from sparsenmf.report.names import titles
from sparsenmf.report.palette import channel_layout, colours_in_order, colours_of
from sparsenmf.report.signature_tables import exposures_in
from sparsenmf.settings.keys import Plain
from sparsenmf.settings.stages import EXCERPT
from sparsenmf.signatures.artefacts import ARTEFACTS
from sparsenmf.signatures.exposures import Exposures, Profiles
from sparsenmf.solvers.seeds import sample_of

MOST_SAMPLES = 200_000
_MOST_WITH_TEXT = 20_000  # samples whose excerpts and exposures are held
_MOST_MARKED = 4


def _packed(values: ArrayLike, dtype: str) -> str:
    return base64.b64encode(
        np.nan_to_num(np.asarray(values, float)).round().astype(dtype).tobytes()
    ).decode()


def _colouring(name: str, levels: pd.Categorical, colours: dict[str, str]) -> Plain:
    names = list(levels.categories)
    codes = _packed(levels.codes.astype(int) + 1, "u1")
    return {
        "name": name,
        "levels": names,
        "colours": [colours[each] for each in names],
        "codes": codes,
    }


def _marks(effects: pd.DataFrame) -> Plain:
    """Pack each feature's highest effects, with their columns and its rank in each."""
    values = effects.to_numpy()
    best = np.argsort(-values, axis=1, kind="stable")[:, :_MOST_MARKED]
    ranks = effects.rank(ascending=False, method="first").to_numpy()
    return {
        "names": list(effects),
        "width": best.shape[1],
        "places": _packed(best, "<u2"),
        "effects": _packed((100 * np.take_along_axis(values, best, 1)).clip(0, 65535), "<u2"),
        "ranks": _packed(np.take_along_axis(ranks, best, 1), "<u4"),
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


def of_exposures(found: Exposures, profiles: Profiles | None = None) -> Plain:
    """Pack each sample's exposures, as rows of a signature's place, an amount and any interval."""
    signatures = found.H.columns
    given = (each for each in (found.H, found.low, found.high) if each is not None)
    numbers = np.stack([each.to_numpy()[:_MOST_WITH_TEXT] for each in given], axis=2)
    fit = found.fit[:_MOST_WITH_TEXT]
    return {
        "signatures": list(signatures),
        "artefacts": [name in ARTEFACTS for name in signatures],
        "rows": [
            [[place, *(float(f"{x:.6g}") for x in row)] for place, row in enumerate(own) if row[0]]
            for own in numbers
        ],
        "cosines": fit.cosine.fillna(0).round(3).tolist(),
        "unexplained": fit.unexplained.tolist(),
        "too_few": fit.too_few.tolist(),
        "profiles": profiles and _of_profiles(profiles),
    }


def of_dataset(tables: dict[str, pd.DataFrame], given: dict[str, str], times: list[str]) -> Plain:
    """Pack what a page needs for its search and its map. Censored `times` colour nothing."""
    kept = sample_of(len(tables["H"]), MOST_SAMPLES, 0)
    H = tables["H"].set_index("sample").iloc[kept]
    groups = tables["groups"].iloc[kept]
    sheet = tables["samples"].iloc[kept, 1:]
    points = tables["map"].set_index("sample").reindex(H.index)
    points = 1 + 65534 * (points - points.min()) / (points.max() - points.min()).replace(0, 1)

    colourings = []
    for column in groups.columns.drop(["sample", "confidence"]):
        names = sorted(set(groups[column]) - {""}, key=lambda name: int(name[1:]))
        all_groups = [
            f"G{number + 1}" for number in range(max((int(n[1:]) for n in names), default=0))
        ]
        title = "group" if column == "group" else f"level of {column[6:]} groups"
        levels = pd.Categorical(groups[column].where(groups[column] != ""), names)
        colourings.append(_colouring(title, levels, colours_of(all_groups)))
    tested = tables["associations"]
    categorical = set(tested.column[tested.kind == "groups"])
    for name, cells in sheet.drop(columns=[EXCERPT, *times], errors="ignore").items():
        levels = categories_of(list(cells), name in categorical)
        if levels is not None:
            colourings.append(_colouring(name, levels, colours_in_order(list(levels.categories))))

    effects = tables["effects"]
    effects = effects.set_axis(titles(effects, given), axis=1)
    found: Plain = {
        "samples": list(H.index),
        "components": titles(H, given),
        "shares": _packed(
            200 * H.to_numpy() * margins.reciprocal(H.sum(axis=1).to_numpy())[:, None], "u1"
        ),
        "confidence": _packed(100 * groups.confidence, "u1"),
        "points": _packed(points, "<u2"),
        "colourings": colourings,
        "features": list(effects.feature),
        "symbols": list(effects["name"].where(effects["name"] != effects.feature, "")),
        "marks": [_marks(effects.filter(regex=rf"^{start}\d")) for start in "CG"],
    }
    if EXCERPT in sheet:
        found["excerpts"] = list(sheet[EXCERPT][:_MOST_WITH_TEXT])
    if known := exposures_in(tables):
        shown = replace(known, H=known.H.iloc[kept], fit=known.fit.iloc[kept])
        found["exposures"] = of_exposures(shown)
    return found
