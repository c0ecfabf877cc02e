"""The keys under `compare`. Their defaults are the papers' protocols."""

from dataclasses import dataclass

from sparsenmf.analysis.settings.keys import Plain, key, schema_of
from sparsenmf.analysis.settings.stages import OPTION, RANKS, Stop

_WEIGHTS = [0.001, 0.01, 0.1, 1]
_VALUES = OPTION | {"type": ["number", "string", "array"], "minItems": 1, "items": OPTION}


def _methods(values: Plain) -> Plain:
    return {
        "additionalProperties": {"type": ["object", "null"], "additionalProperties": values},
        "description": "Write each method with its options: {dur: {}, snmf_r: {beta: 0.1}}.",
    }


@dataclass(frozen=True)
class Stopping:
    """The keys under `compare.stopping`."""

    stop: Stop | None = key("bicluster", "The stopping rule.")
    tol: float = key(1e-8, 'The tolerance of the rule "tolerance".', minimum=0)
    max_iter: int = key(20_000, "The most iterations of any fit.", minimum=1)


@dataclass(frozen=True)
class ConsensusFigures:
    """The keys under `compare.consensus`."""

    ranks: list[int] | str = key("2:5", "The ranks of the figures.", **RANKS)
    runs: int = key(50, "The number of runs in each result.", minimum=1)
    methods: Plain | list[str] = key(
        {"dur": {}, "snmf_r": {"beta": 0.01}},
        "The methods, each with its options.",
        **_methods(OPTION),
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


@dataclass(frozen=True)
class Comparing:
    """The key that asks for a comparison."""

    compare: bool | Plain | None = key(
        False,
        "Run the papers' comparison of methods: True, or a mapping that changes its protocol.",
        **schema_of(Comparison) | {"type": ["boolean", "object", "null"]},
    )

    @property
    def comparison(self) -> Comparison | None:
        """The comparison's keys with their defaults, or None if there is no comparison."""
        if isinstance(self.compare, dict):
            return Comparison(**self.compare)
        return Comparison() if self.compare else None


def by_method(methods: Plain | list[str]) -> dict[str, Plain]:
    """Return each method's options. A bare name has none."""
    if isinstance(methods, list):
        return {name: {} for name in methods}
    return {name: options or {} for name, options in methods.items()}
