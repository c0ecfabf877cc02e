"""Whether the data is what the settings take it for."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.cells import SAMPLE_IDS
from sparsenmf.analysis.read.text import spread
from sparsenmf.analysis.read.words import UNSPACED_PHRASE
from sparsenmf.analysis.settings.stages import Reading, Steps
from sparsenmf.analysis.steps import cleaning
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, entries, some_of
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse

if TYPE_CHECKING:
    from sparsenmf.analysis.steps.preparation import Statistics

_LARGEST_LOGARITHM = 25
_MOST_FOLD = 8  # between new values and a model's
_BARCODE = re.compile(r"(.*[_:-])?[ACGT]{12,32}([-_.:].*)?|GSM\d{3,}.*|TCGA-\w\w-\w{4}.*")
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{9,}.*")


def _some_numbers(values: Values) -> np.ndarray:
    numbers = np.ravel(entries(values))
    numbers = numbers[:: 1 + len(numbers) // 1_000_003]
    return numbers[np.isfinite(numbers) & (numbers != 0)]


def whole_share(values: Values) -> float:
    """Return the share of whole numbers among the values that are not zero."""
    numbers = _some_numbers(values)
    return float((numbers == np.rint(numbers)).mean()) if len(numbers) else 1.0


@dataclass(frozen=True)
class Scale:
    """What a matrix's values look like."""

    largest: float
    is_whole: bool
    is_centred: bool
    has_equal_totals: bool

    @classmethod
    def measured(cls, values: Values) -> Self:
        """Describe a matrix's values, from a sample if they are many."""
        largest = float(np.max(entries(values), initial=0, where=np.isfinite(entries(values))))
        numbers = _some_numbers(values)
        is_centred = len(numbers) and -numbers[numbers < 0].sum() > numbers[numbers > 0].sum() / 2
        totals = matrices.sums(values, 0) if is_sparse(values) else np.nansum(values, axis=0)
        totals = totals[totals > 0]
        are_equal = len(totals) > 2 and np.ptp(totals) < 0.01 * totals.mean()
        return cls(largest, whole_share(values) > 0.5, bool(is_centred), bool(are_equal))

    @property
    def is_logged(self) -> bool:
        """Whether the values look like logarithms."""
        is_small = 1 < self.largest < _LARGEST_LOGARITHM
        return is_small and not self.is_whole and not self.has_equal_totals

    @property
    def is_too_wide_for_logarithms(self) -> bool:
        """Whether the values are surely no logarithms."""
        return self.largest > 4 * _LARGEST_LOGARITHM


def _mostly(pattern: re.Pattern[str], names: list[str]) -> bool:
    some = spread(names, 200)
    return sum(bool(pattern.fullmatch(name)) for name in some) > 0.8 * len(some)


def check_orientation(matrix: LabelledMatrix, reading: Reading) -> None:
    """Refuse a matrix whose names show that its samples are in rows, unless a key says so."""
    if reading.orientation:
        return
    cause = ""
    if _mostly(_BARCODE, matrix.features) and not _mostly(_BARCODE, matrix.samples):
        cause = f"its features ({some_of(matrix.features, 2)}) are named like cells or samples"
    elif channels.mutation_class(matrix.samples) or _mostly(_GENE_ID, matrix.samples):
        cause = f"its samples ({some_of(matrix.samples, 2)}) are named like features"
    elif SAMPLE_IDS.fullmatch(matrix.corner):
        is_right = _mostly(_GENE_ID, matrix.features) or _mostly(_BARCODE, matrix.samples)
        cause = (
            "" if is_right else f'its rows are headed "{matrix.corner}", but are read as features'
        )
    if cause:
        raise InputError(
            f"{matrix.source}: {cause}.\nSay how it is stored: set `orientation: samples_in_rows` "
            "or `orientation: features_in_rows`."
        )


def check_values(matrix: LabelledMatrix, reading: Reading, steps: Steps) -> list[str]:
    """Refuse values that do not suit `expect`, and return any warning about their units."""
    if reading.expect is None or steps.multiply:
        return []
    scale = Scale.measured(matrix.values)
    wanted = f"The preset expects {reading.expect} (see `expect`)"
    if reading.expect == "logarithms":
        return _check_logarithms(matrix)
    if scale.is_centred and not steps.negatives:
        raise InputError(
            f"{matrix.source}: its values look centred, as scaled data or log ratios are. {wanted}."
            "\nGive the raw values, or use `preset: logged`."
        )
    if steps.log_base:
        if scale.is_whole:
            raise InputError(
                f"{matrix.source}: its values are whole numbers, and so hardly logarithms.\n"
                "Leave out `log_base`, or name the `layer` that holds the logarithms."
            )
        return []
    if scale.is_logged:
        cause = f"values look like logarithms (the largest is {scale.largest:.3g})"
        if steps.log or steps.clip:
            raise InputError(
                f"{matrix.source}: its {cause}, and would be logged twice.\nIf they are "
                "log(1 + value), give the base as `log_base`: 2, 10 or e. For other logarithms use "
                "`preset: logged`. If they are no logarithms, set `expect: null`."
            )
        raise InputError(
            f"{matrix.source}: its {cause}, on which parts do not add up. {wanted}.\nIf they are "
            "log(1 + value), give the base as `log_base`: 2, 10 or e. To fit them as they are, set "
            "`expect: null`."
        )
    if reading.expect == "intensities" or scale.is_whole or steps.log == "relative":
        return []
    if reading.expect == "mutations" and (scale.has_equal_totals or scale.largest <= 1):
        remedy = "Give the counts, or set `resampling: subsample` and `expect: null`."
        raise InputError(f"{matrix.source}: its values are shares, not counts.\n{remedy}")
    if steps.tfidf or reading.expect == "mutations":
        raise InputError(
            f"{matrix.source}: its values are not whole numbers, so they have been weighted or "
            f"normalised already. {wanted}.\nGive the counts, or set `expect: null` to fit these."
        )
    return [
        "The values are not whole numbers, so the scores in H.tsv are in the same units as your "
        f"values, and are not counts. {wanted}."
    ]


def check_words(matrix: LabelledMatrix) -> None:
    """Refuse texts in a script without spaces, whose whole phrases would count as words."""
    characters = matrices.sums(matrix.values, 1) * list(map(len, matrix.features))
    is_phrase = np.array([bool(UNSPACED_PHRASE.search(term)) for term in matrix.features])
    if characters[is_phrase].sum() > 0.1 * characters.sum():
        raise InputError(
            f"{matrix.source}: much of the text is in a script that is written without spaces, so "
            "whole phrases would count as words.\nPut spaces between its words first, with a "
            "segmenter for the language. To go on as it is, set `expect: null`."
        )


def _check_logarithms(matrix: LabelledMatrix) -> list[str]:
    """Refuse by each feature's range, which a shift of that feature leaves as it is."""
    low, high = matrices.extremes(matrix.values)
    ranges = np.nan_to_num(high - low)
    if ranges.max() > 4 * _LARGEST_LOGARITHM:
        raise InputError(
            f'{matrix.source}: the values of "{matrix.features[ranges.argmax()]}" span '
            f"{ranges.max():.3g}, which is too wide for logarithms.\nUse `preset: bulk` for counts "
            "or TPM, and `preset: microarray` for intensities, or set `expect: null`."
        )
    return []


def looks_unlike_in_logarithms(new: Scale, first: Scale) -> bool:
    """Return whether the `new` values are logarithms or centred, and the `first` were neither."""
    is_lower = new.is_logged and (first.is_whole or first.is_too_wide_for_logarithms)
    return is_lower or (new.is_centred and not first.is_centred)


def mean_ratio(matrix: LabelledMatrix, statistics: "Statistics") -> float:
    """Return how many times a model's values the new ones are, over the shared features."""
    expected = np.array([statistics["means"].get(name, np.nan) for name in matrix.features])
    shared = ~np.isnan(expected)
    found = abs(cleaning.feature_means(matrix.values)[shared]).sum()
    return found / abs(expected[shared]).sum() if expected[shared].any() else 1


def other_scale(matrix: LabelledMatrix, statistics: "Statistics", steps: Steps) -> str:
    """Say how new data is on another scale than a model's, or nothing if it is not."""
    if "scale" not in statistics:
        return ""
    first = Scale(**statistics["scale"])
    new = Scale.measured(matrix.values)
    if steps.negatives:
        new = replace(new, is_centred=False)
    if looks_unlike_in_logarithms(new, first) or (
        first.is_logged and new.is_too_wide_for_logarithms
    ):
        return (
            f"its values (up to {new.largest:.3g}) are on another scale than the model's (up to "
            f"{first.largest:.3g}), as when only one of them is logged or centred"
        )
    ratio = mean_ratio(matrix, statistics)
    is_normalised = steps.library_size or steps.tfidf or matrix.are_words or first.is_centred
    if not is_normalised and not 1 / _MOST_FOLD < ratio < _MOST_FOLD:
        return f"its values are {ratio:.2g} times the model's"
    if first.is_whole and not new.is_whole:
        return "its values are not whole numbers, and the model's data was counts"
    return ""
