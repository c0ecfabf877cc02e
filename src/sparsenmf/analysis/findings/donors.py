"""Tests whose unit is the donor. Each donor counts once, however many cells it gave."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import linalg, stats

from sparsenmf.data.labelled import FILE, Columns

_PERMUTED_FROM = 10  # donors. Fewer have too few arrangements for a small p-value.
_BATCHES, _BATCH = 101, 99  # of permutations
_LIKELY_HEADINGS = (
    r"(donor|patient|subject|individual|participant|animal|mouse)([ _.-]?(id|name))?",
    rf"{FILE}|orig\.ident|sample[ _.-]?(id|name)?|replicate|batch",
)


def likely_donor(columns: Columns) -> str | None:
    """Return the column that most probably says whose each cell is."""
    repeating = [name for name, cells in columns.items() if 1 < len(set(cells)) < len(cells) / 2]
    fitting = (n for each in _LIKELY_HEADINGS for n in repeating if re.fullmatch(each, n, re.I))
    return next(fitting, None)


@dataclass(frozen=True)
class Design:
    """A regression of `shares` on `terms`, from which `removed` means were already taken.

    Both have a row for each donor, or if `is_paired` for each donor in each condition.
    """

    terms: ndarray
    shares: pd.DataFrame
    removed: int
    donors: int
    is_paired: bool

    @property
    def _basis(self) -> ndarray:
        return linalg.orth(self.terms) if self.terms.any() else np.zeros((len(self.terms), 0))

    @property
    def freedom(self) -> int:
        """The degrees of freedom that are left, or 0 if there is nothing to test."""
        rank = self._basis.shape[1]
        return rank and max(len(self.terms) - self.removed - rank, 0)

    def _permuted(self, explained: ndarray) -> ndarray:
        """Return the share of the donors' arrangements that explain as much."""
        rng = np.random.default_rng(0)
        basis = self._basis
        orders = np.tile(np.arange(len(basis)), (_BATCH, 1))
        as_much = np.ones(len(explained))
        for _ in range(_BATCHES):
            sums = basis[rng.permuted(orders, axis=1)].transpose(0, 2, 1) @ self.shares.to_numpy()
            as_much += ((sums**2).sum(axis=1) >= (1 - 1e-9) * explained).sum(axis=0)
        return as_much / (1 + _BATCHES * _BATCH)

    def results(self) -> pd.DataFrame:
        """Return each subject's `p_value`, and for one term its `effect`, `low` and `high`."""
        found = pd.DataFrame(np.nan, self.shares.columns, ["effect", "low", "high", "p_value"])
        if not self.freedom:
            return found
        shares = self.shares.to_numpy()
        basis = self._basis
        explained = ((basis.T @ shares) ** 2).sum(axis=0)
        left = (shares**2).sum(axis=0) - explained
        variance = np.where(left > 1e-12 * explained + 1e-24, left / self.freedom, np.nan)
        rank = basis.shape[1]
        found["p_value"] = stats.f.sf(explained / rank / variance, rank, self.freedom)
        if not self.is_paired and self.donors >= _PERMUTED_FROM:
            found["p_value"] = np.where(shares.any(axis=0), self._permuted(explained), np.nan)
        if self.terms.shape[1] == 1:
            term = self.terms[:, 0]
            found["effect"] = term @ shares / (term @ term)
            margin = stats.t.ppf(0.975, self.freedom) * np.sqrt(variance / (term @ term))
            found["low"] = found.effect - margin
            found["high"] = found.effect + margin
        return found


def _centred(table: pd.DataFrame, blocks: pd.Index | ndarray) -> pd.DataFrame:
    return table - table.groupby(blocks).transform("mean")


def _of_means(means: pd.DataFrame, is_paired: bool) -> Design:
    donors = means.index.get_level_values("donor")
    blocks = donors if is_paired else np.zeros(len(means))
    terms = pd.get_dummies(means.index.get_level_values("level"), drop_first=True, dtype=float)
    return Design(
        terms=_centred(terms, blocks).to_numpy(),
        shares=_centred(means, blocks),
        removed=len(set(blocks)),
        donors=donors.nunique(),
        is_paired=is_paired,
    )


def means_by_donor(shares: pd.DataFrame, donors: pd.Series, levels: pd.Series) -> pd.DataFrame:
    """Average the samples' shares in each donor and level, for the samples that `levels` has."""
    keys = donors[levels.index].rename("donor"), levels.rename("level")
    return shares.loc[levels.index].groupby(list(keys)).mean()


def of_levels(means: pd.DataFrame) -> Design:
    """Compare levels within the donors that have several, or else between those that have one.

    Of the two designs, the one with more degrees of freedom is used.
    """
    has_several = means.index.get_level_values("donor").duplicated(keep=False)
    single = means[~has_several]
    single = single[single.index.get_level_values("level").duplicated(keep=False)]
    designs = _of_means(means[has_several], True), _of_means(single, False)
    return max(designs, key=lambda design: design.freedom)


def of_numbers(shares: pd.DataFrame, donors: pd.Series, numbers: pd.Series) -> Design:
    """Test the mean of the donors' own slopes, or else the slope between the donors' means."""
    shares = shares.loc[numbers.index]
    donors = donors[numbers.index]
    varies = numbers.groupby(donors).nunique() > 1
    if varies.mean() >= 0.5:
        centred = numbers - numbers.groupby(donors).transform("mean")
        products = shares.mul(centred, axis=0).groupby(donors).sum()[varies]
        slopes = products.div((centred**2).groupby(donors).sum()[varies], axis=0)
        return Design(np.ones((len(slopes), 1)), slopes, 0, len(slopes), is_paired=True)
    term = numbers.groupby(donors).mean().to_numpy()[:, None]
    means = shares.groupby(donors).mean()
    return Design(term - term.mean(), means - means.mean(), 1, len(means), is_paired=False)


def of_column(shares: pd.DataFrame, donors: pd.Series, column: pd.Series) -> Design:
    """Return the design for a column of numbers or of levels."""
    if pd.api.types.is_numeric_dtype(column):
        return of_numbers(shares, donors, column)
    return of_levels(means_by_donor(shares, donors, column))
