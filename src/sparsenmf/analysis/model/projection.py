"""New samples: given a model's names for their features, prepared as its own were, and scored."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import sparse

from sparsenmf.analysis.groups.positions import Neighbours
from sparsenmf.analysis.model import first_cohort, old_formats
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.prepare.batch_correction import LogScale, aligned, clustered
from sparsenmf.analysis.read import channels, feature_names
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.steps.batches import Batches, batch_of_each
from sparsenmf.analysis.steps.cleaning import unique_ids
from sparsenmf.analysis.steps.preparation import Transformed, fitted_part
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, entries, some_of
from sparsenmf.solvers.arrays import Values, is_sparse

_SMALLEST_NEW_BATCH = 5
_BY_SAMPLE = ("H", "groups", "cosine", "confidence", "excess", "unexplained")


def _as_read(model: Model) -> feature_names.Named:
    return feature_names.unsplit(model) if model.preparation.steps.negatives == "split" else model


def _averaged(values: Values, adder: sparse.csr_array) -> Values:
    """Return the mean of the rows that each row of `adder` picks. A gap leaves the other rows."""
    if is_sparse(values):
        return matrices.scaled(sparse.csc_array(adder @ values), rows=1 / adder.sum(axis=1))
    counts = adder @ (1.0 * ~np.isnan(values))
    return adder @ np.where(np.isnan(values), 0, values) / np.where(counts > 0, counts, np.nan)


def _by_symbols(model: Model, matrix: LabelledMatrix, will_be_recentred: bool) -> LabelledMatrix:
    """Average the probes of each symbol, and give the mean to the model's probes for it.

    Those differ in brightness, so only the heaviest gets it unless each is then recentred.
    """
    known = _as_read(model)
    ours = pd.DataFrame({"feature": known.features, "symbol": feature_names.symbols_of(known)})
    ours = ours.iloc[np.lexsort((-model.W.sum(axis=1), model.feature_scale == 0))]
    ours = ours[ours.symbol != ""].drop_duplicates("feature" if will_be_recentred else "symbol")
    theirs = pd.DataFrame({"symbol": feature_names.symbols_of(matrix)}).reset_index(names="row")
    pairs = theirs.merge(ours)
    codes, features = pd.factorize(pairs.feature)
    shape = len(features), len(theirs)
    adder = sparse.csr_array((np.ones(len(pairs)), (codes, pairs.row.to_numpy())), shape)
    note = (
        f"We matched {len(features):,} of the model's {len(set(known.features)):,} "
        f"{SLOT.features} by symbols. Several probes of one symbol were averaged."
    )
    matrix = matrix.with_values(_averaged(matrix.values, adder), note)
    return replace(matrix, features=list(features), feature_columns={})


def _needs_collapsing(model: Model, matrix: LabelledMatrix, matched: int) -> bool:
    """Return whether symbols match more features, or repeated ones are the only names."""
    symbols = feature_names.symbols_of(matrix)
    shared = len(set(feature_names.symbols_of(_as_read(model))).intersection(symbols) - {""})
    repeat = (
        len(set(matrix.features)) < len(matrix.features) and not model.preparation.steps.duplicates
    )
    return shared > matched or (shared == matched > 0 and repeat)


def in_the_models_names(
    model: Model, matrix: LabelledMatrix, will_be_recentred: bool = False
) -> LabelledMatrix:
    """Give each feature the name that the model has for it. The others keep theirs."""
    known = _as_read(model)
    match = feature_names.match(known, matrix)
    if _needs_collapsing(model, matrix, match.count):
        return _by_symbols(model, matrix, will_be_recentred)
    name_of = dict(zip(match.keys[0], known.features, strict=True))
    taken = set(known.features)
    features = [
        name_of.get(key, f"{own} (another)" if own in taken else own)
        for key, own in zip(match.keys[1], matrix.features, strict=True)
    ]
    notes = [*matrix.notes, match.note("the model's")]
    return replace(matrix, features=features, feature_columns={}, notes=notes)


def with_absent_zeros(model: Model, matrix: LabelledMatrix) -> LabelledMatrix:
    """Add a count of zero for each of the model's words or channels that the new samples lack."""
    are_tallies = matrix.are_words or channels.mutation_class(model.features)
    usual = "zero" if model.preparation.steps.tfidf or are_tallies else "unmeasured"
    known = model.preparation.statistics.get("means") or model.preparation.statistics["kept"]
    unused = sorted(set(known) - set(matrix.features))
    if (model.preparation.steps.absent or usual) != "zero" or not unused:
        return matrix
    if len(unused) == len(known) and not matrix.are_words:
        return matrix  # preparing refuses it
    zeros = sparse.csc_array((len(unused), len(matrix.samples)))
    return replace(
        matrix,
        values=sparse.vstack([sparse.csc_array(matrix.values), zeros], "csc"),
        features=matrix.features + unused,
        feature_columns={},
    )


def measured(model: Model, features: list[str]) -> ndarray:
    """Return a mask of the model's features that are among these."""
    return pd.Index(_as_read(model).features).isin(features)


def absence(model: Model, is_measured: ndarray) -> list[str]:
    """Return notes on the model's features that were not measured."""
    if is_measured.all():
        return []
    count = len(model.features)
    lacking = model.W[~is_measured].sum(axis=0)
    shares = ", ".join(f"{n} {share:.1%}" for n, share in zip(model.names, lacking, strict=True))
    notes = [
        f"The data lacks {(~is_measured).sum():,} of the model's {count:,} {SLOT.features}. That "
        f"is this much of each {SLOT.component}'s weight: {shares}."
    ]
    if (
        model.preparation.steps.library_size is True
        and "library_shares" not in model.preparation.statistics
    ):
        notes.append(
            f"This model does not know how much of a {SLOT.sample}'s total the absent "
            f"{SLOT.features} had, so the others were scaled to the whole total. To score a "
            "panel, fit the model again."
        )
    return notes


def _new_factors(model: Model, plain: Transformed, members: ndarray) -> ndarray:
    """Return the factors that move one new batch onto the model's reference."""
    assert model.adjustment and model.adjustment.reference
    reference = model.adjustment.reference
    places = model.places(plain)
    factors = np.ones(len(model.features))
    values = plain.cleaned.values[:, members]
    scale = LogScale(**model.preparation.statistics["batch_scale"])
    is_fitted = plain.feature_scale > 0
    clusters = clustered(values, scale, is_fitted)
    reference = replace(reference, means=reference.means[:, places])
    factors[places], _ = aligned(values, clusters, reference, scale, is_fitted)
    return factors


def batch_names(columns: list[str], matrix: LabelledMatrix) -> list[str]:
    """Return each sample's batch. Samples that lack the columns are all of one."""
    if set(columns) <= set(matrix.sample_columns):
        return batch_of_each(matrix.sample_columns, columns, matrix.samples)
    return [matrix.source] * len(matrix.samples)


def aligned_batches(model: Model, matrix: LabelledMatrix) -> list[ndarray]:
    """Return a mask for each new batch whose factors are estimated from its own samples."""
    if not model.adjustment:
        return []
    of_each = np.array(batch_names(model.adjustment.columns, matrix))
    masks = (of_each == name for name in sorted(set(of_each) - set(model.adjustment.names)))
    return [mask for mask in masks if mask.sum() >= _SMALLEST_NEW_BATCH]


def _batches(model: Model, matrix: LabelledMatrix, done: Transformed) -> tuple[Batches, list[str]]:
    known = model.adjustment
    assert known
    notes = []
    plain = done.cleaned
    if not set(known.columns) <= set(plain.sample_columns):
        notes.append(
            f"The model adjusts for {some_of(known.columns)}, which these {SLOT.samples} lack, so "
            "they count as one new batch. To say otherwise, set `sample_sheet`."
        )
    names, codes = np.unique(batch_names(known.columns, plain), return_inverse=True)
    factors = np.ones((len(model.features), len(names)))
    for code, name in enumerate(names):
        members = np.flatnonzero(codes == code)
        if name in known.names:
            factors[:, code] = known.factors[:, known.names.index(name)]
        elif len(members) < _SMALLEST_NEW_BATCH:
            notes.append(
                f'The batch "{name}" is new and too small to be adjusted, so it was left as it is.'
            )
        else:
            if model.format_2:
                factors[:, code] = old_formats.new_factors(model, matrix, members, len(codes))
            else:
                factors[:, code] = _new_factors(model, done, members)
            notes.append(
                f'The batch "{name}" is new. Its factors were estimated from its {len(members):,} '
                f"{SLOT.samples}, so their scores depend on each other."
            )
    return Batches(codes, model.features, factors), notes


def prepared(model: Model, matrix: LabelledMatrix) -> Transformed:
    """Apply the model's steps. The batches are those in the matrix's own columns."""
    done = model.preparation.apply(matrix)
    if model.adjustment:
        batches, notes = _batches(model, matrix, done)
        done = model.preparation.apply(matrix, batches)
        done.matrix.notes.extend(notes)
    return done


@dataclass(frozen=True)
class Projection:
    """The scores and groups of new samples, and how well the model fits each.

    `groups` is levels × samples, with the level that the model's answer showed first.
    `excess` has the measures of `novelty`, relative to those of the model's own samples.
    `confidence` and `unexplained` are NaN for a model without a first cohort.
    `notes` say how the samples were prepared.
    """

    H: ndarray
    groups: ndarray
    cosine: ndarray
    confidence: ndarray
    excess: ndarray
    unexplained: ndarray
    samples: list[str]
    notes: list[str]


def _cosines(model: Model, done: Transformed, H: ndarray) -> ndarray:
    """Return the cosine between each sample and its column of WH, in the fitted values."""
    values = fitted_part(done.matrix.values, done.feature_scale)
    W = fitted_part(model.W[model.places(done)], done.feature_scale)
    squares = matrices.sums(values, 0, power=2) * (H * (W.T @ W @ H)).sum(axis=0)
    return ((H * (W.T @ values)).sum(axis=0) * matrices.reciprocal(np.sqrt(squares))).clip(0, 1)


def _excess(model: Model, done: Transformed, H: ndarray, voters: Neighbours) -> ndarray:
    """Measure the samples' relative excess. A new batch is a cohort of its own."""
    first = model.first_cohort
    assert first
    places = model.places(done)
    batches = aligned_batches(model, done.matrix)
    others = ~np.any([np.zeros(H.shape[1], bool), *batches], axis=0)
    found = np.zeros((2, H.shape[1]))
    for own in (each for each in (*batches, others) if each.any()):
        values = done.matrix.with_samples(own).values
        found[:, own] = first_cohort.excess(values, model.W[places], H[:, own], first.units[places])
    found = first_cohort.relative(found, first.excess, voters)
    for own in batches:
        found[:, own] = first_cohort.beyond_the_median(found[:, own])
    return found


def _project(model: Model, matrix: LabelledMatrix) -> Projection:
    done = prepared(model, matrix)
    H = model.scores(done)
    confidence = np.full(H.shape[1], np.nan)
    excess = np.zeros((0, H.shape[1]))
    if model.atlas is None or model.surveyed_groups is None:
        levels = old_formats.groups_by_centres(model, H)
    else:
        values = fitted_part(done.matrix.values, done.feature_scale)
        voters = model.atlas.neighbours(values, model.fitted_places(done))
        levels = list(map(voters.vote, model.surveyed_groups))
        if first := model.first_cohort:
            excess = _excess(model, done, H, voters)
            confidence = voters.confidence(model.surveyed_groups[0], first.confidence)
    return Projection(
        H=H / done.sample_scale,
        groups=np.array(levels, int).reshape(-1, H.shape[1]),
        cosine=_cosines(model, done, H),
        confidence=confidence,
        excess=excess,
        unexplained=np.full(H.shape[1], np.nan),
        samples=done.matrix.samples,
        notes=done.matrix.notes,
    )


def _each_without_its_gaps(model: Model, matrix: LabelledMatrix) -> Projection:
    """Score the samples apart, so that one's gap does not take a feature from the others."""
    matrix = unique_ids(matrix, model.preparation.steps.duplicates)
    _, patterns = np.unique(np.isnan(matrices.dense(matrix.values)).T, axis=0, return_inverse=True)
    patterns = patterns.ravel()
    parts = [_project(model, matrix.with_samples(patterns == each)) for each in np.unique(patterns)]
    order = np.argsort(np.argsort(patterns, kind="stable"))
    joined = {
        name: np.concatenate([getattr(part, name) for part in parts], axis=-1)[..., order]
        for name in _BY_SAMPLE
    }
    note = (
        f"Each {SLOT.sample} was scored without the {SLOT.features} that it lacks (`missing: "
        "drop`)."
    )
    return replace(parts[0], **joined, samples=matrix.samples, notes=[*matrix.notes, note])


def project(model: Model, matrix: LabelledMatrix, is_recentred: bool = False) -> Projection:
    """Score new samples, whose features have the model's names. The unexplained get no group."""
    matrix = with_absent_zeros(model, matrix)
    has_gaps = model.preparation.steps.missing == "drop" and np.isnan(entries(matrix.values)).any()
    scored = (_each_without_its_gaps if has_gaps else _project)(model, matrix)
    if model.first_cohort is None:
        return scored
    excess = first_cohort.beyond_the_median(scored.excess) if is_recentred else scored.excess
    unexplained = (excess > first_cohort.limit(len(model.first_cohort.confidence))).any(axis=0)
    unexplained |= scored.groups[0] < 0
    return replace(
        scored,
        groups=np.where(unexplained, -1, scored.groups),
        confidence=np.where(unexplained, 0, scored.confidence),
        unexplained=unexplained,
    )
