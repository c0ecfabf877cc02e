"""An experiment is so many runs of one method, at one setting and rank. This is light to import."""

import hashlib
import re
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal, Self

from sparsenmf.data.keys import Plain, key
from sparsenmf.pareto import SEARCH_OPTIONS
from sparsenmf.solvers.registry import Options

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


@dataclass(frozen=True)
class Stopping:
    """The keys under `stopping`. Their defaults are Kim and Park's."""

    stop: Stop | None = key("bicluster", "The stopping rule.")
    tol: float = key(1e-8, 'The tolerance of the rule "tolerance".', minimum=0)
    max_iter: int = key(20_000, "The most iterations of any fit.", minimum=1)


@dataclass(frozen=True)
class Experiment:
    """A number of runs of one method, at the rank `k`."""

    fitting: Fitting
    k: int
    runs: int
    run_type: RunType = "trials"

    @classmethod
    def from_plain(cls, plain: Plain) -> Self:
        """Rebuild an experiment from what `asdict` made of it."""
        return cls(Fitting(**plain["fitting"]), plain["k"], plain["runs"], plain["run_type"])

    @cached_property
    def identity(self) -> str:
        """A name for the settings that a run depends on, besides its number."""
        settings = asdict(self.fitting)
        settings["options"] = sorted(settings["options"].items())
        digest = hashlib.sha256(str(settings).encode()).hexdigest()[:16]
        return f"{self.fitting.method}-k{self.k}-{self.run_type}-{digest}"


def grid(options: Options) -> list[Options]:
    """Return every combination of the values.

    The option with the most of them comes last in each.
    """
    values = {name: each if isinstance(each, list) else [each] for name, each in options.items()}
    names = sorted(values, key=lambda name: len(values[name]))
    axes = [dict.fromkeys(v if isinstance(v, str) else float(v) for v in values[n]) for n in names]
    return [dict(zip(names, chosen, strict=True)) for chosen in product(*axes)]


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
    return Experiment(fitting, k, seeds, "fronts")


def rank_one(base: Fitting) -> Experiment:
    """Return the fit of one component, against which a front's share is also measured."""
    fitting = Fitting("hals", seed=base.seed, survey_samples=base.survey_samples)
    return Experiment(fitting, k=1, runs=1)
