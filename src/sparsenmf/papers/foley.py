"""Foley, Greene and Cunningham's claims, and the comparison that they leave as future work.

The claims are in words, so each verdict's note gives our test.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sparsenmf.experiments.fronts import STANDARD_NMF, front_of, pictured
from sparsenmf.experiments.runs import Runs, load_runs
from sparsenmf.papers.verdicts import (
    Row,
    judge_cases,
    judge_claim,
    judge_number,
    judged,
    not_tested,
)
from sparsenmf.pareto.dominance import hypervolume

TITLES = {"bbcsport": "BBC Sport", "bbcsport_subset": "BBC Sport's subset"}
GUIDED_ONLY = "Only with our guided moves"
_PICTURED_DATA = "bbcsport_subset"


@dataclass(frozen=True)
class Evidence:
    """The fronts on which Foley et al.'s claims are judged.

    `points` and `ranks` are by data set. `annealer` is the method whose fronts are judged.
    """

    points: dict[str, pd.DataFrame]
    ranks: dict[str, int]
    annealer: str = "psa"

    def fronts(self) -> dict[str, pd.DataFrame]:
        """Return each of the annealer's fronts, by its data set and seed."""
        return {
            f"{TITLES[dataset]}, seed {seed}": front
            for dataset, points in self.points.items()
            for seed, front in points[points.method == self.annealer].groupby("seed")
        }

    def pictured(self) -> list[pd.Series]:
        """Return the four points that Figures 4 to 7 picture."""
        front = front_of(self.points[_PICTURED_DATA], self.annealer)
        return [point for _, point in pictured(front, self.ranks[_PICTURED_DATA]).iterrows()]


def _fronts(evidence: Evidence) -> Iterator[Row]:
    fronts = evidence.fronts()
    yield judge_cases(
        "a front emerges",
        "Every run gives a front, so distance and sparseness conflict",
        {f"{name} ({len(front)} points)": len(front) >= 10 for name, front in fronts.items()},
        "A front is ten or more points, none of which is both sparser and closer than another.",
    )
    shares = pd.concat(fronts.values()).nonzero
    yield not_tested(
        "a spectrum of sparseness",
        "PSA gives a wide spectrum of sparseness",
        f"{shares.min():.1%} to {shares.max():.1%} non-zero",
        "We steer each of the annealer's solutions to its own share of non-zeros, so the range "
        "is of our making.",
    )
    closest = {name: front.explained.max() for name, front in fronts.items()}
    yield judge_cases(
        "psa comes close to nmf",
        "PSA's best solutions are close in distance to standard NMF's",
        {f"{name} ({share:.3f})": share >= 0.99 for name, share in closest.items()},
        "Close is an explained share of 0.99.",
    )


def _against_nmf(evidence: Evidence) -> Iterator[Row]:
    is_just_ahead = {}
    is_narrow = {}
    for dataset, points in evidence.points.items():
        annealed = points[points.method == evidence.annealer]
        nmf = points[points.method == STANDARD_NMF]
        lead = nmf.explained.max() - annealed.explained.max()
        is_just_ahead[f"{TITLES[dataset]} (ahead by {lead:.3f})"] = 0 < lead < 0.05
        midway = (nmf.nonzero.max() + 1 / evidence.ranks[dataset]) / 2
        sparsest = nmf.nonzero.min()
        is_narrow[f"{TITLES[dataset]} (down to {sparsest:.0%} non-zero)"] = sparsest > midway
    yield judge_cases(
        "nmf is slightly closer",
        "Standard NMF beats the front on distance by a small margin",
        is_just_ahead,
        "Its best run is ahead by under 0.05 in explained share.",
    )
    yield judge_cases(
        "nmf lacks the range",
        "Standard NMF shows nothing like the front's range of sparseness",
        is_narrow,
        "No run gets halfway from the densest to one topic a document. The front's own range is "
        "our steering's, so it is no yardstick.",
    )


def _heat_maps(evidence: Evidence) -> Iterator[Row]:
    best, middle, single, last = evidence.pictured()
    yield judge_claim(
        "the best fit is not sparse",
        "The closest solutions give documents weight in other topics too (Figure 4)",
        best.one_topic + best.unassigned < 0.5,
        f"{best.one_topic:.0%} of documents have one topic",
        "Most documents have two or more.",
    )
    points = {"Figure 4": best, "Figure 5": middle, "Figure 6": single}
    yield judge_cases(
        "clusters show along the front",
        "The topics show as clusters at various points (Figures 4 to 6)",
        {figure: point.purity >= 0.9 for figure, point in points.items()},
        "Showing is a purity of 0.9. Ours are "
        + ", ".join(f"{point.purity:.3f}" for point in points.values())
        + ".",
    )
    yield judge_claim(
        "sparseness gives one cluster a document",
        "High sparseness forces each document into one cluster (Figure 6)",
        single.one_topic >= 0.9,
        f"{single.one_topic:.0%} of documents have one topic",
        "Nine in ten have exactly one, at the point nearest to one a document.",
    )
    yield not_tested(
        "clusters vanish at the sparse end",
        "At the sparsest, H is mostly zeros and the clusters are gone (Figure 7)",
        f"{last.unassigned:.1%} of documents have no topic; the others' purity is "
        f"{last.purity / (1 - last.unassigned):.3f}",
        "We steer the front this far, and count a document with no topic as wrong, so the claim "
        "would hold by our own choices.",
    )


CLAIMS = (_fronts, _against_nmf, _heat_maps)


def claims(evidence: Evidence) -> list[Row]:
    """Judge every claim, and again with blind moves, since the paper does not state its moves."""
    guided = judged(CLAIMS, evidence)
    blind = judged(CLAIMS, replace(evidence, annealer="psa_blind"))
    rows = []
    for row, other in zip(guided, blind, strict=True):
        if row.verdict.startswith("holds") and other.verdict not in ("holds", row.verdict):
            row = replace(row, caveat=f"{GUIDED_ONLY}; with blind ones, {other.ours}.")
        rows.append(row)
    return rows


def sizes(shapes: dict[str, tuple[int, int]], published: dict[str, dict[str, int]]) -> list[Row]:
    """Judge the published numbers of terms and documents."""
    rows = []
    for dataset, counts in published.items():
        ours = dict(zip(("terms", "documents"), shapes[dataset], strict=True))
        for what, count in counts.items():
            title = f"{TITLES[dataset]}: {what}"
            row = judge_number(f"text: {dataset}: {what}", title, str(count), ours[what])
            rows.append(replace(row, kind="size"))
    return rows


def searches_in(paths: list[str]) -> dict[str, Runs]:
    """Read the files of some searches. Each lies in a folder with the search's name."""
    return {Path(path).parent.name: search for path in paths for search in load_runs([path])}


def comparison_table(points: pd.DataFrame, k: int) -> pd.DataFrame:
    """Measure the front of each method and seed."""
    rows = []
    for (method, seed), front in points[points.method != "mu"].groupby(
        ["method", "seed"], sort=False
    ):
        nonzero = front.nonzero.to_numpy()
        explained = front.explained.to_numpy()
        row = {
            "method": method,
            "seed": seed,
            "points": len(front),
            "hypervolume": hypervolume(nonzero, explained),
        }
        for name, share in (("1/k", 1 / k), ("0.1", 0.1), ("0.05", 0.05)):
            within = explained[nonzero <= share + 1e-12]
            row[f"explained_at_{name}"] = within.max() if len(within) else np.nan
        purity = front.purity.iloc[explained.argmax()]
        rows.append(row | {"purity_of_best_fit": purity, "seconds": front.seconds.iloc[0]})
    return pd.DataFrame(rows)
