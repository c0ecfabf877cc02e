"""The data behind the front explorer."""

import base64

import numpy as np

from sparsenmf.data.keys import Plain
from sparsenmf.experiments.components import top_markers
from sparsenmf.experiments.fronts import Front, flattering_share
from sparsenmf.solvers.seeds import sample_of

_MOST_SAMPLES = 800
_TERMS = 8


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def explorer_front(
    front: Front, title: str = "Budget path", export: str = "front_points: [{}]"
) -> Plain:
    """Return a front as the page's explorer takes it. `export` says how to take point {} out."""
    data = front.data
    run = front.run
    labels = data.shown_labels or [""] * len(data.samples)
    shown = sample_of(len(labels), _MOST_SAMPLES, 0)
    clusters = run.H[-1].argmax(axis=0)
    shown = shown[np.lexsort((clusters[shown], np.array(labels)[shown]))]  # by label, then cluster
    rank_one = flattering_share(front.table)
    points = []
    for row, Wt, H in zip(front.table.itertuples(), run.Wt, run.H, strict=True):
        shades = np.ceil(255 * (H / np.maximum(H.max(axis=1, keepdims=True), 1e-300))[:, shown])
        points.append(
            {
                "nonzero": row.nonzero,
                "explained": row.explained,
                "beyond": _number(row.beyond_rank_1) if rank_one else None,
                "distance": row.distance,
                "purity": _number(row.purity),
                "knee": bool(row.knee),
                "unassigned": int((~H.any(axis=0)).sum()),
                "terms": [
                    [data.names[p] for p in markers] for markers in top_markers(Wt.T, _TERMS)
                ],
                "shades": base64.b64encode(shades.astype(np.uint8).tobytes()).decode(),
            }
        )
    return {
        "title": title,
        "export": export,
        "rank_one": rank_one,
        "samples": [data.samples[place] for place in shown],
        "labels": [labels[place] for place in shown],
        "points": points,
    }
