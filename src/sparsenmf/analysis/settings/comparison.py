"""The keys under `compare`, whose defaults are the papers' protocols, and their experiments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from sparsenmf.analysis.settings.schema import schema_of
from sparsenmf.analysis.settings.stages import RANKS, rank_list
from sparsenmf.data.keys import Plain, key
from sparsenmf.errors import InputError, unknown
from sparsenmf.experiments.design import (
    OPTION,
    Experiment,
    Fitting,
    Stopping,
    by_method,
    check_entry,
    front,
    grid,
    is_search,
    rank_one,
    trials,
)
from sparsenmf.pareto import SEARCH_OPTIONS
from sparsenmf.solvers.registry import METHODS, Function, Options

_WEIGHTS = [0.001, 0.01, 0.1, 1]
_VALUES = OPTION | {"type": ["number", "string", "array"], "minItems": 1, "items": OPTION}
# Foley et al.'s protocols, as config.yaml has them for the paper's own data.
_PLAIN_STOPPING: Options = {"stop": "tolerance", "tol": 1e-8, "max_iter": 10_000}
_SWEEP_STOPPING: Options = {"stop": "tolerance", "tol": 1e-6, "max_iter": 300}


def _methods(values: Plain) -> Plain:
    entry = {
        "type": ["object", "null"],
        "if": {"required": ["function"]},  # whose options may be anything
        "else": {"additionalProperties": values},
    }
    return {
        "additionalProperties": entry,
        "description": "Write each method with its options: {dur: {}, snmf_r: {beta: 0.1}}.",
    }


@dataclass(frozen=True)
class ConsensusFigures:
    """The keys under `compare.consensus`."""

    ranks: list[int] | str = key("2:5", "The ranks of the figures.", **RANKS)
    runs: int = key(50, "The number of runs in each result.", minimum=1)
    methods: Plain | list[str] = key(
        {"dur": {}, "snmf_r": {"beta": 0.01}},
        "The methods, each with its options.",
        **_methods(_VALUES),
    )


@dataclass(frozen=True)
class Comparison:
    """The keys under `compare`."""

    k: int | None = key(
        None,
        "The rank. The default is the number of classes, or else the recommended rank.",
        minimum=1,
        maximum=999,
    )
    methods: Plain | list[str] = key(
        {"dur": {}, "snmf_l": {"alpha": _WEIGHTS}, "snmf_r": {"beta": _WEIGHTS}},
        "The methods, each with its options.",
        **_methods(_VALUES),
    )
    runs: int = key(5, "The number of runs in each result.", minimum=1)
    restarts: int | None = key(None, "The number of runs that give a cell's spread.", minimum=1)
    stopping: Plain = key({}, "The keys `stop`, `tol` and `max_iter`.", **schema_of(Stopping))
    consensus: Plain | None = key(
        {},
        "The keys of the consensus figures. None leaves them out.",
        **schema_of(ConsensusFigures) | {"type": ["object", "null"]},
    )
    fronts: Plain | list[str] = key(
        {}, "The searches for a front, and the methods to sweep.", **_methods({})
    )
    nmf_runs: int = key(
        25, "The number of plain fits that the fronts are measured against.", minimum=1
    )

    @property
    def functions(self) -> list[Function]:
        """The user's own methods."""
        lists = self.methods, ConsensusFigures(**self.consensus or {}).methods, self.fronts
        entries = (entry for methods in lists for entry in by_method(methods).values())
        return [entry["function"] for entry in entries if "function" in entry]


@dataclass(frozen=True)
class Comparing:
    """The keys that ask for a comparison."""

    compare: bool | Plain | None = key(
        False,
        "Run the papers' comparison of methods: True, or a mapping that changes its protocol.",
        **schema_of(Comparison) | {"type": ["boolean", "object", "null"]},
    )
    study: str | None = key(
        None, "A name for data sets that share samples, which a comparison then counts as one."
    )

    @property
    def comparison(self) -> Comparison | None:
        """The comparison's keys with their defaults, or None if there is no comparison."""
        if isinstance(self.compare, dict):
            return Comparison(**self.compare)
        return Comparison() if self.compare else None


def answers_front(base: Fitting, k: int) -> list[Experiment]:
    """Return the search for an answer's own front, and the fit that it is measured against."""
    return [front(base, "budget", {}, k), rank_one(base)]


@dataclass(frozen=True)
class Design:
    """The experiments of a comparison at the rank `k`: its table, consensus figures and fronts.

    A table's cell is the mean of the first `runs` runs of one of the experiments in `table`.
    `plain` has the fits that the `searches` for a front are measured against.
    """

    k: int
    table: list[Experiment]
    runs: int
    consensus: dict[str, list[Experiment]]
    searches: dict[str, Experiment]
    plain: list[Experiment]

    @classmethod
    def at_rank(cls, comparison: Comparison, fitting: Fitting, k: int) -> Self:
        """Lay out a comparison. It takes only the seed and the sample of columns from `fitting`."""
        shared = Fitting(seed=fitting.seed, survey_samples=fitting.survey_samples)
        base = replace(shared, **vars(Stopping(**comparison.stopping)))
        restarts = max(comparison.runs, comparison.restarts or 0)
        table = list(trials(base, comparison.methods, k, restarts).values())
        consensus = {}
        if comparison.consensus is not None:
            figures = ConsensusFigures(**comparison.consensus)
            for name, each in trials(base, figures.methods, k, figures.runs).items():
                consensus[name] = [replace(each, k=rank) for rank in rank_list(figures.ranks)]
        sweeping = replace(shared, **_SWEEP_STOPPING | comparison.stopping)
        searches = {
            method: front(sweeping, method, options, k)
            for method, options in by_method(comparison.fronts).items()
        }
        plain = []
        if searches:
            base = replace(shared, **_PLAIN_STOPPING | comparison.stopping)
            plain = [*trials(base, ["mu", "hals"], k, comparison.nmf_runs).values(), rank_one(base)]
        return cls(k, table, comparison.runs, consensus, searches, plain)

    @classmethod
    def for_answer(
        cls, comparing: Comparing, fitting: Fitting, summary: Mapping[str, Any]
    ) -> Self | None:
        """Lay out a data set's comparison, if it has one."""
        if comparison := comparing.comparison:
            return cls.at_rank(comparison, fitting, comparison.k or rank_to_compare(summary))
        return None

    @property
    def parts(self) -> dict[str, list[Experiment]]:
        """The experiments of each of the comparison's figures, in the order of the report."""
        parts = {"measures": self.table} if self.table else {}
        parts |= {f"consensus_{method}": ranks for method, ranks in self.consensus.items()}
        if self.searches:
            of_fronts = [*self.searches.values(), *self.plain]
            parts["fronts"] = of_fronts
            parts |= {f"heatmaps_{method}": of_fronts for method in self.searches}
        return parts


def rank_to_compare(summary: Mapping[str, Any]) -> int:
    """Return the number of classes, as in the papers, or without labels the recommended rank."""
    return summary["classes"] if summary["classes"] > 1 else max(summary["recommended_k"], 2)


def check_comparison(comparison: Comparison) -> None:
    """Refuse what the schema cannot know: the methods, and their options."""
    figures = ConsensusFigures(**comparison.consensus or {})
    if min(rank_list(figures.ranks), default=0) < 1:
        raise InputError('`compare.consensus.ranks` must run upwards, such as "2:5".')
    for methods in (comparison.methods, figures.methods):
        for method, options in by_method(methods).items():
            check_entry(method, options)
    for method, options in by_method(comparison.fronts).items():
        if "function" in options:
            check_entry(method, options)
        elif is_search(method, options):
            for name in options.keys() - set(SEARCH_OPTIONS[method]):
                raise unknown(f"option for {method}:", name, SEARCH_OPTIONS[method])
        elif method in METHODS:
            check_entry(method, options)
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
