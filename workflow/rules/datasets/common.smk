import re
from dataclasses import asdict

from sparsenmf.analysis.plan import blocks, resources
from sparsenmf.analysis.plan.plan import CELL, DATA, UNSHARED_STEPS, Plan
from sparsenmf.analysis.report import files
from sparsenmf.analysis.settings.dataset import COHORT_FILE_KEYS
from sparsenmf.analysis.settings.config import DATASETS_SCHEMA
from sparsenmf.pipeline.config import typed

SHARDS = "results/work/datasets/{name}/shards"
OVERFIT = "results/work/datasets/{name}/overfit.npz"
SURVEYED = "results/work/datasets/{name}/surveyed.npz"
FOUND_RANKS = "results/work/datasets/{name}/ranks.json"
ANNOTATED = {"data": DATA, "annotations": "results/work/datasets/{name}/annotations.npz"}
ANSWERED = ANNOTATED | {
    "summary": "results/datasets/{name}/summary.json",
    "model": "results/datasets/{name}/model.npz",
}
MATCHED_REFERENCE = "results/work/datasets/{name}/reference.txt"
SCORED = witness_path("cohorts/{name}/{cohort}")

# The code that a job runs. No fit runs the folders that pyproject.toml puts above these.
FITTED_BY = "settings read steps shards components groups prepare survey model signatures plan"
FITTING = (*CORE, *(f"analysis/{folder}/*.py" for folder in FITTED_BY.split()))
ANSWERING = (*PRESENTING, "analysis/*/*.py", "analysis/report/templates/*")


if "datasets" in workflow.config_settings.config:  # --config gives every value as text
    settings["datasets"] = typed(settings["datasets"], DATASETS_SCHEMA)
with hosting.refusing_bad_input():
    plan = Plan(settings, is_made)


wildcard_constraints:
    name=r"[A-Za-z0-9][\w.-]*",
    cohort=r"[A-Za-z0-9][\w.-]*",
    parts=r"\d+",


def dataset_of(wildcards):
    cohort = wildcards.get("cohort")
    return f"{wildcards.name}/cohorts/{cohort}" if cohort else wildcards.name


def given(*keys):
    """Inputs that are the user's files under these keys, each named after its key."""
    return unpack(lambda w: plan.inputs(user_files.as_input, dataset_of(w), *keys))


def stamps(*keys):
    """A param that changes with the content of those files."""
    return lambda w: plan.stamps(dataset_of(w), *keys)


def pass_reads(wildcards):
    """What a step over the shards reads. Two of them fit the surveyed samples."""
    dataset = dataset_of(wildcards)
    passes = {"passes": plan.read_by(dataset, wildcards.step)}
    if wildcards.step not in UNSHARED_STEPS:
        return passes | {"fits": []}
    return passes | {"fits": plan.answer_fits(dataset), "overfit": OVERFIT.format(**wildcards)}


def stages(*names):
    """Params that hold these stages' settings, each under its name."""
    return {name: lambda w, name=name: plan.stage(dataset_of(w), name) for name in names}


def reference_keys(wildcards):
    keys = ("reference", "regions", "exclude_signatures")
    return plan.stage(dataset_of(wildcards), "answering", *keys)


def matched_reference(wildcards):
    has_reference = reference_keys(wildcards)["reference"]
    return [MATCHED_REFERENCE.format(name=wildcards.name)] if has_reference else []


def answer_keys(*unread):
    """Params for further_file.py: the data set's keys, less those that a rule never reads."""
    return {
        "entry": lambda w: plan.entry(w.name, without=list(unread)),
        "seed": settings["seed"],
    }


def needs(copies, passes, factors=0, size=plan.size):
    """A job's memory and time, which double with every attempt. `factors` is for each component."""

    def memory(wildcards, attempt, threads):
        dataset = dataset_of(wildcards)
        vectors = factors and 100 + factors * plan.largest_rank(dataset)
        return size(dataset).memory_mb(attempt, copies, vectors, threads)

    def minutes(wildcards, attempt):
        return size(dataset_of(wildcards)).minutes(attempt, passes)

    return {"mem_mb": memory, "runtime": minutes}


def fit_needs(experiments_of):
    """The memory and time of a job that makes its share of some experiments' runs."""

    def surveyed(wildcards):
        most = plan.settings(wildcards.name).fitting.survey_samples
        return plan.size(wildcards.name).surveyed(most)

    def memory(wildcards, attempt):
        # The fitted matrix is read, the surveyed part is copied a few times, and the runs are kept.
        vectors = resources.vectors_of(experiments_of(wildcards), int(wildcards.get("parts", 1)))
        whole = int(plan.size(wildcards.name).matrix_mb)
        return whole + surveyed(wildcards).memory_mb(attempt, 6, vectors)

    def minutes(wildcards, attempt):
        iterations = resources.iterations_of(experiments_of(wildcards))
        return surveyed(wildcards).minutes(attempt, iterations / int(wildcards.get("parts", 1)))

    return {"mem_mb": memory, "runtime": minutes}


def recipe(wildcards):
    return blocks.recipe_of(wildcards.block, plan.settings(wildcards.name))


def experiment_in(wildcards):
    """The experiment of a cell of a comparison, or of a front."""
    cell = blocks.Cell(wildcards.folder, wildcards.method, wildcards.setting, wildcards.k)
    return blocks.experiment_in(cell, plan.settings(wildcards.name))


def report_sections(wildcards):
    """What a data set's report reads."""
    own = plan.settings(wildcards.name)
    *sections, _ = files.further_files(own)
    sections += [*files.answer_files(own), *files.cohort_folders(own)]
    if "measures" in files.compared_parts(own):
        sections.append("compare/table.tsv")
    return {
        "sections": [f"results/datasets/{wildcards.name}/{file}" for file in sections],
        "fits": plan.cells(wildcards.name, "front") if own.tracing.points else [],
        # A cohort's folder alone could be one that the user made.
        "scored": expand(SCORED, name=wildcards.name, cohort=list(own.validating.cohorts)),
    }
