"""The papers' data sets and experiments, as the config sets them out. This is light to import."""

from dataclasses import dataclass, replace

from sparsenmf.analysis.settings.comparison import Stopping
from sparsenmf.analysis.settings.keys import Plain
from sparsenmf.analysis.settings.stages import Fitting, Steps
from sparsenmf.experiments import design
from sparsenmf.experiments.design import FrontDesign
from sparsenmf.experiments.experiment import Experiment

Study = dict[str, list[Experiment]]  # by data set


@dataclass(frozen=True)
class PaperData:
    """A paper's data set and its preparation.

    `entries` is its rough size, by which jobs are sized.
    """

    paper: str
    title: str
    download: str
    entries: int
    steps: Steps
    classes: list[str] | None = None


def datasets(config: Plain) -> dict[str, PaperData]:
    """Return the papers' data sets by name."""
    scaled = Steps(multiply=config["kim_park"]["table3"]["scale"])
    weighted = Steps(tfidf=config["foley"]["tfidf"])
    subset = config["foley"]["subset"]
    return {
        "allaml": PaperData("kim_park", "ALLAML", "allaml", 190_000, Steps()),
        "allaml_scaled": PaperData("kim_park", "Scaled ALLAML", "allaml", 190_000, scaled),
        "cns": PaperData("kim_park", "CNS tumours", "cns", 190_000, Steps()),
        "faces": PaperData("kim_park", "ORL faces", "faces", 4_100_000, Steps()),
        "bbcsport": PaperData("foley", "BBC Sport", "bbcsport", 86_000, weighted),
        "bbcsport_subset": PaperData(
            "foley",
            "BBC Sport's subset",
            "bbcsport",
            38_000,
            replace(weighted, min_df=subset.get("min_df")),
            subset.get("classes"),
        ),
    }


def _base(config: Plain, stopping: Plain) -> Fitting:
    return Fitting(seed=config["seed"], **vars(Stopping(**stopping)))


def kim_park(config: Plain) -> dict[str, Study]:
    """Return the experiments behind each of Kim and Park's outputs."""
    paper = config["kim_park"]
    base = _base(config, paper["stopping"])
    runs = paper["runs"]
    restarts = max(paper["restarts"], runs)
    k = paper["ranks"]["allaml"]
    grid = {"dur": {}, "snmf_l": {"alpha": paper["alphas"]}, "snmf_r": {"beta": paper["betas"]}}

    third = paper["table3"]
    third_pgd = {"pgd": {"s_h": third["s_h"]}}
    table3 = design.trials(base, third_pgd | {"snmf_r": {"beta": third["beta"]}}, k, restarts)

    def figure(method: str, **options: float) -> Study:
        ranks, count = paper["consensus"]["ranks"], paper["consensus"]["runs"]
        return {"cns": design.consensus_trials(base, method, options, ranks, count)}

    sweeps = paper["sweeps"]
    scaled = [table3[1], *design.trials(base, {"pgd": {"s_h": sweeps["pgd_s_h"]}}, k, runs)]
    unscaled = design.trials(base, third_pgd | {"cnmf": {"beta": sweeps["cnmf_beta"]}}, k, runs)
    # With α = 0, W can grow until β is nothing to H. Only with both does the penalty bind.
    weight = max(sweeps["cnmf_beta"])
    unscaled += design.trials(base, {"cnmf": {"alpha": weight, "beta": weight}}, k, runs)

    faces = paper["faces"]
    methods = {"mu": {}, "snmf_l": {"alpha": faces["alphas"]}}
    images = design.trials(_base(config, faces["stopping"]), methods, faces["k"], 1)
    return {
        "table1": {"allaml": design.trials(base, grid, k, restarts)},
        "table2": {"cns": design.trials(base, grid, paper["ranks"]["cns"], restarts)},
        "table3": {"allaml_scaled": table3},
        "figure1": figure("dur"),
        "figure2": figure("snmf_r", beta=paper["consensus"]["beta"]),
        "sweeps": {"allaml_scaled": scaled, "allaml": unscaled},
        "faces": {"faces": [replace(each, run_type="restarts") for each in images]},
    }


def foley(config: Plain, dataset: str) -> FrontDesign:
    """Return Foley et al.'s experiments on one data set."""
    paper = config["foley"]
    comparison = paper["comparison"]
    is_compared = dataset == comparison["dataset"]
    base = _base(config, comparison["stopping"])
    k = paper["ranks"][dataset]
    seeds = comparison["seeds"] if is_compared else 1
    searches = {
        "psa": design.front(base, "psa", paper["psa"], k, seeds),
        "budget": design.front(base, "budget", {}, k, seeds),
        "psa_blind": design.front(base, "psa", paper["psa"] | {"move": "blind"}, k, seeds),
    }
    for method, options in comparison["sweeps"].items():
        if options and is_compared:
            searches[method] = design.front(base, method, options, k, seeds)
    return FrontDesign.of(searches, _base(config, paper["stopping"]), k, paper["nmf_runs"])


def on_dataset(config: Plain, dataset: str) -> list[Experiment]:
    """Return all the experiments on one data set, which its jobs share out."""
    if datasets(config)[dataset].paper == "foley":
        return foley(config, dataset).experiments
    return [each for study in kim_park(config).values() for each in study.get(dataset, [])]
