from dataclasses import asdict, replace

from sparsenmf.errors import unknown
from sparsenmf.experiments import design

KIM_PARK = settings["kim_park"]
FOLEY = settings["foley"]
REPORTING = (*PRESENTING, "papers/*.py", "papers/templates/*")
MATRIX = "results/work/papers/{data}.npz"
# Far above what any of the papers' fits takes, and twice as much with each attempt.
NEEDS = {
    "mem_mb": lambda wildcards, attempt: 1300 * 2 ** (attempt - 1),
    "runtime": lambda wildcards, attempt: 30 * 2 ** (attempt - 1),
}


wildcard_constraints:
    data=r"\w+",
    method=r"[\w-]+",
    setting=r"[^/]+",
    point=r"\d+|knee",


def runs(data, method, k, folder="runs", **weights):
    """The files of some cells: one for each rank, and for each combination of the weights."""
    return expand(
        "results/work/{folder}/{data}/{method}/{setting}/k{k}.npz",
        folder=folder,
        data=data,
        method=method,
        setting=[design.setting_name(options) for options in design.grid(weights)],
        k=k,
    )


def fitting(stopping):
    """The seed, and a stopping rule from the config."""
    return design.Fitting(seed=settings["seed"], **vars(design.Stopping(**stopping)))


# Each setting of the methods that the user adds to Kim and Park's. A rule gives its k and its runs.
ADDED = design.trials(fitting(KIM_PARK["stopping"]), KIM_PARK["methods"], k=0, runs=0)


def added_runs(data, ranks, experiments=ADDED.values()):
    """The files of some added settings: one for each rank."""
    return [
        f"results/work/runs/{data}/{each.fitting.method}/{each.setting}/k{k}.npz"
        for each in experiments
        for k in ranks
    ]


def function_in(methods, wildcards):
    """The user's function that a file of runs is made by, or None for one of our methods."""
    return (methods.get(wildcards.get("method")) or {}).get("function")


def cell(wildcards, count, stopping, run_type="trials"):
    """The experiment that a file of runs stands for, as a param."""
    own = {(each.fitting.method, each.setting): each for each in ADDED.values() if each.function}
    if experiment := own.get((wildcards.method, wildcards.setting)):
        return asdict(replace(experiment, k=int(wildcards.k), runs=count))
    options = design.options_in(wildcards.setting)
    method = replace(fitting(stopping), method=wildcards.method, options=options)
    return asdict(design.Experiment(method, int(wildcards.k), count, run_type))


def searches_on(data):
    """The options of each search for a front. The methods are swept on one data set only."""
    searches = {"psa": FOLEY["psa"], "budget": {}, "psa_blind": FOLEY["psa"] | {"move": "blind"}}
    if data == FOLEY["comparison"]["dataset"]:
        searches |= {name: grid for name, grid in FOLEY["comparison"]["sweeps"].items() if grid}
    return searches


def search(wildcards):
    """The experiment that the file of a front stands for, as a param."""
    searches = searches_on(wildcards.data)
    if wildcards.method not in searches:
        raise unknown("front", wildcards.method, searches)
    comparison = FOLEY["comparison"]
    base = fitting(comparison["stopping"])
    method = "psa" if wildcards.method == "psa_blind" else wildcards.method
    seeds = comparison["seeds"] if wildcards.data == comparison["dataset"] else 1
    return asdict(design.front(base, method, searches[wildcards.method], int(wildcards.k), seeds))


def fronts(data, methods=None):
    """The file of each search on a data set."""
    return expand(
        "results/work/fronts/{data}/{method}/k{k}.npz",
        data=data,
        method=methods or list(searches_on(data)),
        k=FOLEY["ranks"][data],
    )


def plain_fits(data):
    """The files that fronts are measured against: standard NMF, converged fits, and rank 1."""
    of_the_rank = runs(data, ["mu", "hals"], k=FOLEY["ranks"][data], folder="plain")
    return [*of_the_rank, f"results/work/plain/{data}/rank_one.npz"]


def figure(name, category, caption=None):
    return [shown(f"results/{name}.png", caption or name, category), f"results/{name}.pdf"]


def table(number):
    stem = f"results/kim_park/table{number}"
    return [shown(f"{stem}.tsv", "kim_park/table", "Kim & Park"), f"{stem}.md", f"{stem}.tex"]


def own_file(path):
    """One of the workflow's own files, which lies beside the rules and in no storage."""
    return local(str(ROOT / "workflow" / path))
