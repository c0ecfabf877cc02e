"""The measures that the rank survey takes of one rank's fits."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy import ndarray

from sparsenmf.fits import components
from sparsenmf.fits.connectivity import Connectivity, connectivity
from sparsenmf.fits.records import Runs
from sparsenmf.fits.scores import is_one_sample
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.settings.stages import Fitting
from sparsenmf.settings.thresholds import STABLE_FROM
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import solver_class

_DOUBT = 0.1  # how far further resamples may raise a silhouette
_STRAY_BELOW = 0.2
_CONSENSUS_SAMPLES = 500


@dataclass(frozen=True)
class Pooled:
    """The consensus of a rank's restarts, and what resampling made of it."""

    Wt: ndarray
    clusters: ndarray
    perturbed_bases: ndarray
    drawn: Connectivity


@dataclass(frozen=True)
class RankSummary:
    """What the survey found at one rank.

    `measures` is the survey's row. `held_out` is each fold's loss, by the fold's number.
    `pooled` is None where no restart ended well, and for the baseline, which has none.
    `has_stray` says that some component is not found again even by recounting the same samples.
    `is_doubtful` says that some component is unstable, or is mostly one sample.
    `is_whole` says that the rank has all its runs. `hoped_share` is the stable share that further
    ones might show.
    """

    k: int
    problems: list[str]
    held_out: dict[int, float]
    measures: dict[str, float] = field(default_factory=dict)
    pooled: Pooled | None = None
    has_stray: bool = False
    is_doubtful: bool = False
    is_whole: bool = True
    hoped_share: float = np.nan

    def paired_with(self, other: "RankSummary") -> tuple[ndarray, ndarray]:
        """Return both ranks' held-out losses, on the folds that they share."""
        folds = [fold for fold in self.held_out if other.held_out.get(fold, 0) > 0]
        ours = np.array([self.held_out[fold] for fold in folds])
        return ours, np.array([other.held_out[fold] for fold in folds])

    def relative_to(self, baseline: "RankSummary") -> float:
        """Return the held-out loss as a share of rank 1's, averaged over the folds of both."""
        ours, theirs = self.paired_with(baseline)
        return float((ours / theirs).mean()) if len(ours) else np.nan

    def on_folds_of(self, *others: "RankSummary") -> "RankSummary":
        """Return this without the folds that others were not given, so that they compare alike."""
        folds = min(max(each.held_out, default=np.inf) for each in (self, *others))
        return replace(self, held_out={n: loss for n, loss in self.held_out.items() if n <= folds})


def has_doubtful_component(H: ndarray, stability: ndarray) -> bool:
    """Return whether some component is unstable, or is mostly one sample."""
    return bool((stability < STABLE_FROM).any() or is_one_sample(H).any())


def _stable_share(H: ndarray, Wt: ndarray, stability: ndarray) -> float:
    """Return the share of the fit's weight that is in components that survive resampling.

    One that is mostly a single sample is left out: it vanishes whenever that sample does.
    """
    weights = H.sum(axis=1) * Wt.sum(axis=1) * ~is_one_sample(H)
    return float(weights[stability >= STABLE_FROM].sum() / weights.sum()) if weights.any() else 0.0


def summarise(
    k: int, restarts: Runs, resamples: Runs, data: Prepared, fitting: Fitting, is_whole: bool = True
) -> RankSummary:
    """Pool one rank's restarts, and measure their agreement, stability and held-out error."""
    problems = [f"k = {k}, resamples: {each}" for each in resamples.problems()]
    problems += [f"k = {k}, restarts: {each}" for each in restarts.problems()]
    held_out = {run.number: run.held_out for run in resamples.done}
    if not restarts.done:
        return RankSummary(k, problems, held_out, is_whole=is_whole)
    Wt, clusters = components.pool(restarts)
    is_recounted = (
        fitting.resampling == "counts" and len(restarts.done) > 1
    )  # one agrees with itself
    perturbed = restarts if is_recounted or not resamples.done else resamples
    bases = perturbed.bases
    plain = connectivity(restarts.clusters, fitting.seed, _CONSENSUS_SAMPLES)
    resampled = connectivity(perturbed.clusters, fitting.seed, _CONSENSUS_SAMPLES)
    stability = components.stability(Wt, bases)
    A = Matrix.of(data.surveyed_values(fitting))
    H = solver_class(fitting.method).loss.refit(A, Wt, rough=True)
    measures = {
        "cophenetic": plain.cophenetic,
        "dispersion": plain.dispersion,
        "silhouette": plain.silhouette(clusters),
        "resampled_cophenetic": resampled.cophenetic,
        "resampled_dispersion": resampled.dispersion,
        "stability": float(stability.min()),
        "stable_share": _stable_share(H, Wt, stability),
        "restarts": len(restarts.done),
        "resamples": len(resamples.done),
    }
    if len(restarts.done) == 1:  # it can only agree with itself
        measures |= dict.fromkeys(("cophenetic", "dispersion", "silhouette"), np.nan)
    pooled = Pooled(Wt, clusters, bases, resampled)
    has_stray = is_recounted and bool(stability.min() < _STRAY_BELOW)
    is_doubtful = has_doubtful_component(H, stability)
    hoped = _stable_share(H, Wt, stability + (0 if is_whole else _DOUBT))
    return RankSummary(
        k, problems, held_out, measures, pooled, has_stray, is_doubtful, is_whole, hoped
    )
