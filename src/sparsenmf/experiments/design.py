"""An experiment is so many runs of one method, at one setting and rank. This is light to import."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Literal, Self

from sparsenmf.data.keys import Plain, key
from sparsenmf.errors import InputError
from sparsenmf.pareto import SEARCH_OPTIONS, SEARCH_TITLES
from sparsenmf.solvers.registry import METHODS, Function, Options, check_option_names

OPTION = {"type": ["number", "string"], "minimum": 0, "pattern": "^max$"}

Stop = Literal["tolerance", "bicluster", "connectivity"]
# A trial is a timed run that keeps its measures, and its clusters as fitted. A restart keeps its W
# too. A front's run is one search, with a seed of its own. The others are for a user's analysis.
RunType = Literal["trials", "restarts", "fronts", "rough_restarts", "resamples", "ladders"]


@dataclass(frozen=True)
class Fitting:
    """The keys that a run depends on, besides the data, its rank and its number."""

    # SNMF/R keeps W's columns at unit length, so its β means the same at every scale of the data.
    method: str = key(
        "snmf_r",
        "The name of the factorization method.",
        description="To set methods side by side, use `compare`.",
    )
    options: Plain = key(
        {}, 'The method\'s options, such as {"beta": 0.1}.', additionalProperties=OPTION
    )
    stop: Stop | None = key("tolerance", "The stopping rule. None runs `max_iter` iterations.")
    tol: float = key(1e-7, "The tolerance of the answer's fit.", minimum=0)
    max_iter: int = key(2000, "The most iterations of any fit.", minimum=1)
    seed: int = key(0, "The seed from which all random numbers follow.", minimum=0)
    cluster_scaling: Literal["length", "sum", "samples"] = key(
        "length", "How the factors are scaled when a sample's largest component is taken."
    )
    resampling: Literal["subsample", "counts"] = key(
        "subsample", "What a survey's consensus is made from: parts of the data, or redrawn counts."
    )
    survey_samples: int = key(
        5000, "The most samples on which ranks and groups are learnt.", minimum=10
    )

    @property
    def stopping(self) -> Options:
        """The keywords that end the loop."""
        return {"stop": self.stop, "tol": self.tol, "max_iter": self.max_iter}


@dataclass(frozen=True)
class Stopping:
    """The keys under `stopping`. Their defaults are Kim and Park's."""

    stop: Stop | None = key("bicluster", "The stopping rule.")
    tol: float = key(1e-8, 'The tolerance of the rule "tolerance".', minimum=0)
    max_iter: int = key(20_000, "The most iterations of any fit.", minimum=1)


@dataclass(frozen=True)
class Experiment:
    """A number of runs of one method, at the rank `k`. A user's own method has a `function`."""

    fitting: Fitting
    k: int
    runs: int
    run_type: RunType = "trials"
    function: Function | None = None

    @classmethod
    def from_plain(cls, plain: Plain) -> Self:
        """Rebuild an experiment from what `asdict` made of it."""
        return replace(cls(**plain), fitting=Fitting(**plain["fitting"]))

    @cached_property
    def identity(self) -> str:
        """A name for the settings that a run depends on, besides its number."""
        settings = asdict(self.fitting)
        settings["options"] = sorted(settings["options"].items())
        return f"{self.fitting.method}-k{self.k}-{self.run_type}-{_digest(settings, self.function)}"

    @property
    def setting(self) -> str:
        """The name of its folder. A user's options may hold any text, so a digest follows them."""
        if self.run_type == "fronts":
            return "search"
        name = setting_name(self.fitting.options)
        if not self.function:
            return name
        readable = re.sub(r"[^\w.=-]", "", name, flags=re.ASCII)[:60]
        return f"{readable}-{_digest(self.fitting.options, self.function)[:8]}"


def _digest(*values: object) -> str:
    return hashlib.sha256(str(values).encode()).hexdigest()[:16]


def by_method(methods: Plain | list[str]) -> dict[str, Plain]:
    """Return each method's entry: its options, and any `function`. A bare name has none."""
    if isinstance(methods, list):
        return {name: {} for name in methods}
    return {name: entry or {} for name, entry in methods.items()}


def check_entry(method: str, entry: Plain) -> None:
    """Refuse an entry that is neither one of our methods with its options, nor a user's own."""
    function = entry.get("function")
    if "function" not in entry:
        check_option_names(method, entry)
    elif not callable(function) and not re.fullmatch(r".+\.py:\w+|\w[\w.]*:[\w.]+", str(function)):
        raise InputError(f"The `function` of {method} must be FILE.py:NAME or MODULE:NAME.")
    elif method in (*METHODS, *SEARCH_TITLES, "function"):
        raise InputError(f"{method} is a name of ours. Give your `function` another name.")
    elif not re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", method, re.ASCII):
        raise InputError(f"{method!r} will name files, so use letters, digits, - and _ alone.")
    elif [] in entry.values():
        raise InputError(f"An option of {method} is an empty list. Give it a value.")


def with_functions(keys: Any, changed: Callable[[Function], Function]) -> Any:
    """Return some keys with every `function` among them changed, at any depth."""
    if not isinstance(keys, dict):
        return keys
    keys = {name: with_functions(value, changed) for name, value in keys.items()}
    return keys | {"function": changed(keys["function"])} if "function" in keys else keys


def grid(entry: Plain) -> list[Options]:
    """Return every combination of an entry's options.

    The option with the most values comes last in each.
    """
    axes = {}
    for name, given in entry.items():
        values = given if isinstance(given, list) else [given]
        if "function" not in entry:  # for our methods, 1 and 1.0 are one setting
            values = [value if isinstance(value, str) else float(value) for value in values]
        axes[name] = list({repr(value): value for value in values}.values())
    axes.pop("function", None)
    names = sorted(axes, key=lambda name: len(axes[name]))
    return [dict(zip(names, each, strict=True)) for each in product(*(axes[n] for n in names))]


def trials(base: Fitting, methods: Plain | list[str], k: int, runs: int) -> dict[str, Experiment]:
    """Return an experiment for each setting of each method. `base` has the seed and the stopping.

    A method's settings are named METHOD, METHOD.2 and so on.
    """
    experiments = {}
    for method, entry in by_method(methods).items():
        for number, options in enumerate(grid(entry), 1):
            name = method if number == 1 else f"{method}.{number}"
            fitting = replace(base, method=method, options=options)
            experiments[name] = Experiment(fitting, k, runs, function=entry.get("function"))
    return experiments


def setting_name(options: Options) -> str:
    """Return the name of one setting's folder, such as "beta=0.01" or "alpha=1.0_beta=2.0"."""
    # Snakemake cannot hand a wildcard with a comma to a cluster's job.
    return "_".join(f"{name}={value}" for name, value in options.items()) or "default"


def options_in(setting: str) -> Options:
    """Return the options that `setting_name` named."""
    pairs = re.findall(r"([a-z]\w*)=([^_]+)", setting)
    return {name: value if value.isalpha() else float(value) for name, value in pairs}


def is_search(method: str, options: Options) -> bool:
    """Return whether a front is a search. `budget` is swept instead where `nonzero` is given."""
    return method in SEARCH_OPTIONS and "nonzero" not in options


def front(base: Fitting, method: str, options: Options, k: int, seeds: int = 1) -> Experiment:
    """Return the experiment for a front: a search by its name, or a sweep over options."""
    if is_search(method, options):
        fitting = Fitting(method, options, seed=base.seed, survey_samples=base.survey_samples)
    else:
        fitting = replace(base, method=method, options={"settings": grid(options)})
    return Experiment(fitting, k, seeds, "fronts", options.get("function"))


def rank_one(base: Fitting) -> Experiment:
    """Return the fit of one component, against which a front's share is also measured."""
    fitting = Fitting("hals", seed=base.seed, survey_samples=base.survey_samples)
    return Experiment(fitting, k=1, runs=1)
