"""The experiments of a comparison, a user's or a paper's. This is light to import."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

from sparsenmf.analysis.settings.comparison import (
    Comparing,
    Comparison,
    ConsensusFigures,
    Stopping,
    by_method,
)
from sparsenmf.analysis.settings.stages import Fitting, rank_list
from sparsenmf.errors import InputError, unknown
from sparsenmf.experiments.experiment import Experiment
from sparsenmf.pareto import SEARCH_OPTIONS
from sparsenmf.solvers.registry import METHODS, Options, check_option_names

# Foley et al.'s protocols, as config.yaml has them for the paper's own data.
_PLAIN_STOPPING: Options = {"stop": "tolerance", "tol": 1e-8, "max_iter": 10_000}
_SWEEP_STOPPING: Options = {"stop": "tolerance", "tol": 1e-6, "max_iter": 300}


def grid(options: Options) -> list[Options]:
    """Return every combination of the values.

    The option with the most of them comes last in each.
    """
    values = {name: each if isinstance(each, list) else [each] for name, each in options.items()}
    names = sorted(values, key=lambda name: len(values[name]))
    axes = [dict.fromkeys(v if isinstance(v, str) else float(v) for v in values[n]) for n in names]
    return [dict(zip(names, chosen, strict=True)) for chosen in product(*axes)]


def trials(base: Fitting, methods: dict[str, Options], k: int, runs: int) -> list[Experiment]:
    """Return an experiment for each setting of each method.

    `base` has the seed and the stopping rule.
    """
    return [
        Experiment(replace(base, method=method, options=setting), k, runs, "trials")
        for method, options in methods.items()
        for setting in grid(options)
    ]


def _is_search(method: str, options: Options) -> bool:
    """Return whether a front is a search. `budget` is swept instead where `nonzero` is given."""
    return method in SEARCH_OPTIONS and "nonzero" not in options


def front(base: Fitting, method: str, options: Options, k: int, seeds: int = 1) -> Experiment:
    """Return the experiment for a front: a search by its name, or a sweep over options."""
    if _is_search(method, options):
        fitting = Fitting(method, options, seed=base.seed, survey_samples=base.survey_samples)
    else:
        fitting = replace(base, method=method, options={"settings": grid(options)})
    return Experiment(fitting, k, seeds, "fronts")


def rank_one(base: Fitting) -> Experiment:
    """Return the fit of one component, against which a front's share is also measured."""
    fitting = Fitting("hals", seed=base.seed, survey_samples=base.survey_samples)
    return Experiment(fitting, 1, 1, "trials")


def answers_front(base: Fitting, k: int) -> list[Experiment]:
    """Return the search for an answer's own front, and the fit that it is measured against."""
    return [front(base, "budget", {}, k), rank_one(base)]


@dataclass(frozen=True)
class FrontDesign:
    """The searches by name, and the plain fits that they are measured against."""

    searches: dict[str, Experiment]
    standard: Experiment
    best: Experiment
    baseline: Experiment

    @classmethod
    def of(cls, searches: dict[str, Experiment], plain: Fitting, k: int, runs: int) -> Self:
        """Add the plain fits at rank `k` to these searches."""
        standard, best = trials(plain, {"mu": {}, "hals": {}}, k, runs)
        return cls(searches, standard, best, rank_one(plain))

    @property
    def experiments(self) -> list[Experiment]:
        """Every experiment that the fronts need."""
        return [*self.searches.values(), self.standard, self.best, self.baseline]


@dataclass(frozen=True)
class Design:
    """The experiments of a comparison: its table, its consensus figures and its fronts.

    A table's cell is the mean of the first `runs` runs of one of the experiments in `table`.
    """

    table: list[Experiment]
    runs: int
    consensus: dict[str, list[Experiment]]
    fronts: FrontDesign | None

    @classmethod
    def of(cls, comparison: Comparison, fitting: Fitting, k: int) -> Self:
        """Lay out a comparison. It takes only the seed and the sample of columns from `fitting`."""
        shared = Fitting(seed=fitting.seed, survey_samples=fitting.survey_samples)
        base = replace(shared, **vars(Stopping(**comparison.stopping)))
        restarts = max(comparison.runs, comparison.restarts or 0)
        consensus = {}
        if comparison.consensus is not None:
            figures = ConsensusFigures(**comparison.consensus)
            for method, options in by_method(figures.methods).items():
                consensus[method] = consensus_trials(
                    base, method, options, rank_list(figures.ranks), figures.runs
                )
        sweeping = replace(shared, **_SWEEP_STOPPING | comparison.stopping)
        searches = {
            method: front(sweeping, method, options, k)
            for method, options in by_method(comparison.fronts).items()
        }
        plain = replace(shared, **_PLAIN_STOPPING | comparison.stopping)
        return cls(
            table=trials(base, by_method(comparison.methods), k, restarts),
            runs=comparison.runs,
            consensus=consensus,
            fronts=FrontDesign.of(searches, plain, k, comparison.nmf_runs) if searches else None,
        )

    @classmethod
    def for_answer(
        cls, comparing: Comparing, fitting: Fitting, summary: Mapping[str, Any]
    ) -> Self | None:
        """Lay out a data set's comparison, if it has one.

        As in the papers, k is the number of classes. Without labels, it is the recommended rank.
        """
        comparison = comparing.comparison
        if comparison is None:
            return None
        usual = summary["classes"] if summary["classes"] > 1 else max(summary["recommended_k"], 2)
        return cls.of(comparison, fitting, comparison.k or usual)

    @property
    def at_one_rank(self) -> list[Experiment]:
        """The experiments of the fronts and of the table."""
        return [*(self.fronts.experiments if self.fronts else []), *self.table]

    @property
    def at_every_rank(self) -> list[Experiment]:
        """The experiments of the consensus figures."""
        return [each for ranks in self.consensus.values() for each in ranks]

    @property
    def figures(self) -> list[str]:
        """The names of the comparison's figures, in the order of the report."""
        names = ["measures"] if self.table else []
        names += [f"consensus_{method}" for method in self.consensus]
        if self.fronts:
            names += ["fronts", *(f"heatmaps_{method}" for method in self.fronts.searches)]
        return names


def consensus_trials(
    base: Fitting, method: str, options: Options, ranks: list[int], runs: int
) -> list[Experiment]:
    """Return one method's experiment at each of the ranks."""
    return [each for k in ranks for each in trials(base, {method: options}, k, runs)]


def check_comparison(comparison: Comparison) -> None:
    """Refuse what the schema cannot know: the methods, and their options."""
    figures = ConsensusFigures(**comparison.consensus or {})
    if min(rank_list(figures.ranks), default=0) < 1:
        raise InputError('`compare.consensus.ranks` must run upwards, such as "2:5".')
    for methods in (comparison.methods, figures.methods):
        for method, options in by_method(methods).items():
            check_option_names(method, options)
    for method, options in by_method(comparison.fronts).items():
        if _is_search(method, options):
            for name in options.keys() - set(SEARCH_OPTIONS[method]):
                raise unknown(f"option for {method}:", name, SEARCH_OPTIONS[method])
        elif method in METHODS:
            check_option_names(method, options)
            _check_numbers(method, options)
        else:
            raise unknown("front", method, {*SEARCH_OPTIONS, *METHODS})


def _check_numbers(method: str, options: Options) -> None:
    try:
        has_fits = bool(grid(options))
    except TypeError:
        has_fits = False
    if not has_fits:
        raise InputError(f"The sweep of {method} needs a list of numbers for each option.")
