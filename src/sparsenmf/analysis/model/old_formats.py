"""All that only a model of an earlier format needs, to score as it did when it was saved."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.read import words
from sparsenmf.analysis.steps.batches import Batches
from sparsenmf.analysis.steps.preparation import fitted_part
from sparsenmf.data import matrices
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import row_lengths
from sparsenmf.solvers.scoring import Scorer
from sparsenmf.solvers.seeds import sample_of

if TYPE_CHECKING:
    from sparsenmf.analysis.model.saved_model import Model

_ROUNDS = 12
_MOST_SAMPLES = 5000
_PRIOR = 5
_MOST_FOLD = 100
_MUTUAL_NEIGHBOURS = 20
_FARTHEST = 1.1  # times the distance to the nearest


# Where format 4 keeps the fields that the earlier ones held side by side.
_MOVED = {
    "method": "scorer/method",
    "scoring": "scorer/state",
    "statistics": "preparation/statistics",
    "adjust": "adjustment/columns",
    "batch_names": "adjustment/names",
    "batch_factors": "adjustment/factors",
    "batch_reference": "adjustment/reference",
    "centres": "format_2/centres",
    "anchors": "format_2/anchors",
}


@dataclass(frozen=True)
class Format2:
    """What format 2 has in the place of an atlas, and of a reference for new batches.

    `centres` has each level's groups, and `anchors` the scores of the model's own samples.
    """

    centres: list[list[list[float]]]
    anchors: ndarray | None = None


def _from_format_1(fields: Plain) -> None:
    """Change the fields to those of format 2, in place."""
    scorer = Scorer.of_version_1(fields.pop("loss"), fields.pop("support_penalty"))
    fields["method"] = scorer.method
    fields["scoring"] = scorer.state
    if fields.pop("cluster_scaling") == "sum":
        fields["cluster_weights"] = fields["W"].sum(axis=0)
    else:
        fitted = fitted_part(fields["W"], fields["feature_scale"])
        fields["cluster_weights"] = row_lengths(fitted.T)
    fields["statistics"] = fields.pop("learned")


def _reading_in_format_2(keys: Plain) -> Plain:
    """Return the reading keys without the stop words of several parts, which had no effect."""
    listed = keys.get("stop_words", words.english_stop_words())
    return keys | {"stop_words": sorted(set(listed) - set(words.compounds(listed)))}


def migrated(fields: Plain, version: int) -> Plain:
    """Return the stored fields of a model of format 1, 2 or 3 as those of format 4."""
    if version == 1:
        _from_format_1(fields)
    if version == 2:
        fields["reading"] = _reading_in_format_2(fields.get("reading", {}))
    moved = {f"preparation/steps/{key}": value for key, value in fields.pop("steps").items()}
    absent = ["format_2/"] if version != 2 else []
    if fields.get("adjust"):
        moved["adjustment/reference"] = None
    else:
        absent.append("adjustment/")
    for name, value in fields.items():
        first, slash, rest = name.partition("/")
        moved[_MOVED.get(first, first) + slash + rest] = value
    return {name: value for name, value in moved.items() if not name.startswith(tuple(absent))}


def _nearest_centre(H: ndarray, centres: ndarray) -> ndarray:
    """Return each sample's group, by the square roots of its shares of H, or -1 if it has none."""
    positions = np.sqrt(H * matrices.reciprocal(H.sum(axis=0))).T.astype(float)
    closeness = 2 * np.einsum("jq,gq->jg", positions, centres) - (centres**2).sum(axis=1)
    return np.where(positions.any(axis=1), closeness.argmax(axis=1), -1)


def groups_by_centres(model: "Model", H: ndarray) -> list[ndarray]:
    """Return the samples' groups at each level. A model of format 1 has none."""
    weighed = H * model.fitted_basis.sum(axis=1)[:, None]
    levels = model.format_2.centres if model.format_2 else []
    return [_nearest_centre(weighed, np.array(centres)) for centres in levels]


def _directions(W: ndarray, H: ndarray) -> ndarray:
    """Return samples × components, at the same angles as the columns of WH."""
    points = np.linalg.qr(W, mode="r") @ H
    return (points * matrices.reciprocal(np.linalg.norm(points, axis=0))).T


def _nearly_nearest(squares: ndarray, count: int) -> ndarray:
    """Return a mask of each row's `count` smallest entries, if they are close to its least."""
    close = squares <= _FARTHEST**2 * squares.min(axis=1, keepdims=True)
    for row in np.flatnonzero(close.sum(axis=1) > count):
        close[row, np.argsort(squares[row], kind="stable")[count:]] = False
    return close


def _mutual_neighbours(ours: ndarray, theirs: ndarray) -> tuple[ndarray, ...]:
    share = min(1 / 3, _MUTUAL_NEIGHBOURS / min(len(ours), len(theirs)))
    squares = -2 * ours @ theirs.T
    squares += (ours**2).sum(axis=1)[:, None] + 1e-12
    squares += (theirs**2).sum(axis=1)
    forth = _nearly_nearest(squares, max(1, round(share * len(theirs))))
    back = _nearly_nearest(squares.T, max(1, round(share * len(ours))))
    return np.nonzero(forth & back.T)


def _next_factors(
    factors: ndarray,
    values: Values,
    H: ndarray,
    W: ndarray,
    anchors: ndarray,
    fitted_W: ndarray,
    logged: bool,
) -> ndarray:
    """Return a new batch's next factors, from those that its `values` were divided by.

    Its samples are set against WH of their mutual neighbours among the `anchors`, which are the
    scores of the model's own samples. `fitted_W` is W as it was fitted.
    """
    ours, theirs = _mutual_neighbours(_directions(fitted_W, H), _directions(fitted_W, anchors))
    partners = np.bincount(ours, minlength=H.shape[1])
    observed = values @ (partners > 0).astype(float)
    expected = W @ (anchors[:, theirs] @ (1 / partners[ours]))
    if logged:
        found = factors * 2 ** ((observed - expected) / np.count_nonzero(partners))
    else:
        numbers = entries(values)
        prior = _PRIOR * np.quantile(numbers[numbers > 0], 0.1) if numbers.any() else 1
        expected = expected * observed.sum() / expected.sum()
        found = (observed * factors + prior) / (expected + prior)
    return found.clip(1 / _MOST_FOLD, _MOST_FOLD)


def new_factors(model: "Model", raw: LabelledMatrix, members: ndarray, samples: int) -> ndarray:
    """Return one new batch's factors as format 2 finds them, in turn with its H."""
    assert model.format_2 and model.format_2.anchors is not None
    factors = np.ones((len(model.features), 1))
    members = members[sample_of(len(members), _MOST_SAMPLES, 0)]
    for _ in range(_ROUNDS):
        one_batch = Batches(np.zeros(samples, int), model.features, factors)
        done = model.preparation.apply(raw, one_batch)
        done = replace(done, matrix=done.matrix.with_samples(members))
        places = model.places(done)
        factors[places, 0] = _next_factors(
            factors[places, 0],
            done.matrix.values,
            model.scores(done),
            model.W[places],
            model.format_2.anchors,
            fitted_part(model.W[places], done.feature_scale),
            bool(model.preparation.steps.log),
        )
    return factors[:, 0]
