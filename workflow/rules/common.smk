import os
import sys
from pathlib import Path

from snakemake.logging import logger

# A checkout plans with its own package, even where that is not installed.
ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from sparsenmf.fits.code_digests import PACKAGE, code_digest
from sparsenmf.settings.config import config_schema, load
from sparsenmf.errors import InputError
from sparsenmf.pipeline import events, hosting, output_folder, resources, rounds
from sparsenmf.pipeline.job import ERROR_MARK
from sparsenmf.pipeline.plan import Plan, data_path, download_path, witness_path
from sparsenmf.report import files

# For envs/environment.post-deploy.sh, which Snakemake copies away from its folder.
os.environ.update(SPARSENMF_ROOT=str(ROOT), SPARSENMF_PARENT=str(PACKAGE.parent))
sys.executable = hosting.shell_safe_interpreter()

ENVIRONMENT = str(ROOT / "envs" / "environment.yaml")
ANNOTATED = {
    "data": "results/work/datasets/{name}/data.npz",
    "annotations": "results/work/datasets/{name}/annotations.npz",
}
ANSWERED = ANNOTATED | {
    "summary": "results/datasets/{name}/summary.json",
    "model": "results/datasets/{name}/model.npz",
}
FOLEY_FIGURES = [*(f"figure{number}" for number in range(1, 8)), "comparison"]

IS_HOSTED = Path(str(workflow.main_snakefile)).resolve() != ROOT / "Snakefile"
PREFIXER = workflow.modifier.path_modifier

try:
    settings = load(hosting.own_keys(config, config_schema(ROOT)) if IS_HOSTED else config, ROOT)
except InputError as error:
    sys.exit(f"{ERROR_MARK}{error}")
plan = Plan(settings)
recorder = events.Recorder()


wildcard_constraints:
    dataset=r"(papers|datasets)/[A-Za-z0-9][\w.-]*",
    name=r"[A-Za-z0-9][\w.-]*",
    method=r"\w+",
    point=r"\d+|knee",
    round=r"[a-z]+",


def code(script, *extras):
    """A param that changes with the code that the script runs, and with no other."""
    return lambda wildcards: code_digest(ROOT / "scripts" / f"{script}.py", *extras)


def dataset_of(wildcards):
    return wildcards.get("dataset") or f"datasets/{wildcards.name}"


def made_by_a_rule(wildcards, *keys):
    """Snakemake reads {} and <> in an input's path, so it gets only those that it has to make.

    Jobs get users' paths as params, and stamps watch the files.
    """

    def is_made(path):
        in_host = PREFIXER.replace_prefix(path, "input")
        return in_host != path or any(rule.is_producer(path) for rule in workflow.rules)

    return list(filter(is_made, plan.files(dataset_of(wildcards), *keys)))


def stages(*names):
    """Params that hold these stages' settings, each under its name."""
    return {name: lambda w, name=name: plan.stage(dataset_of(w), name) for name in names}


def answer_keys(*unread):
    """Params for scripts/further_file.py: the data set's keys, less those that a rule never reads."""
    return {
        "entry": lambda w: plan.entry(w.name, without=list(unread)),
        "seed": settings["seed"],
    }


def shown(path, caption, category, item=None):
    """An output that `snakemake --report` shows with its caption."""
    labels = {"item": item or Path(path).stem}
    return report(path, f"../report/{caption}.rst", category, labels=labels)


def figure(name, category):
    return [shown(f"results/{name}.png", name, category), f"results/{name}.pdf"]


def needs(copies, passes, factors=0, size=plan.size):
    """A job's memory and time, which double with every attempt. `factors` is for each component."""

    def memory(wildcards, attempt):
        dataset = dataset_of(wildcards)
        vectors = factors and 100 + factors * plan.largest_rank(dataset)
        return size(dataset).memory_mb(attempt, copies, vectors)

    def minutes(wildcards, attempt):
        return size(dataset_of(wildcards)).minutes(attempt, passes)

    return {"mem_mb": memory, "runtime": minutes}


def fit_needs(wildcards):
    experiments = rounds.experiments_of(plan.recipe(wildcards.dataset, wildcards.round))
    size = plan.size(wildcards.dataset)
    return experiments, size, size.surveyed(experiments[0].fitting.survey_samples)


def fit_memory(wildcards, attempt):
    """The fitted matrix is read, and the surveyed part is copied a few times."""
    experiments, whole, surveyed = fit_needs(wildcards)
    vectors = max(each.k * (500 if each.run_type == "fronts" else 30) for each in experiments)
    return int(whole.matrix_mb) + surveyed.memory_mb(attempt, 6, vectors)


def fit_minutes(wildcards, attempt):
    experiments, _, surveyed = fit_needs(wildcards)
    return surveyed.minutes(attempt, resources.iterations_of(experiments) / int(wildcards.parts))


def study_files(name):
    """What a script needs to read the runs of one of Kim and Park's studies."""
    datasets = [f"papers/{dataset}" for dataset in plan.studies[name]]
    marks = [mark for dataset in datasets for mark in plan.fits(dataset)]
    return {"data": list(map(data_path, datasets)), "fits": marks}


def study(name):
    return {dataset: rounds.listed(listed) for dataset, listed in plan.studies[name].items()}


def config_of(*papers):
    return {key: settings[key] for key in ("seed", *papers)}


def paper_results(wildcards):
    """What the scorecard judges."""
    found = {}
    if "kim_park" in settings["papers"]:
        names = ["table1", "table2", "table3", "figure1", "figure2", "sweeps"]
        if settings["kim_park"]["faces"]["in_report"]:
            names.append("faces")
        found |= {name: f"results/kim_park/{name}.tsv" for name in names}
    if "foley" in settings["papers"]:
        for name in settings["foley"]["ranks"]:
            found[name] = f"results/foley/{name}/points.tsv"
            found[f"{name}_data"] = data_path(f"papers/{name}")
        found["comparison"] = "results/foley/comparison.tsv"
    return found


def report_parts(wildcards):
    """What the report shows besides."""
    figures = []
    downloads = []
    if "kim_park" in settings["papers"]:
        faces = ["faces"] if settings["kim_park"]["faces"]["in_report"] else []
        figures += [f"kim_park/{name}" for name in ("figure1", "figure2", "pgd_sweep", *faces)]
        downloads += ["allaml", "cns", *faces]
    if "foley" in settings["papers"]:
        figures += [f"foley/{name}" for name in FOLEY_FIGURES]
        downloads.append("bbcsport")
    return {
        "figures": [f"results/{name}.png" for name in figures],
        "captions": [str(ROOT / "workflow" / "report" / f"{name}.rst") for name in figures],
        "downloads": list(map(download_path, downloads)),
    }


def report_sections(wildcards):
    """The files of the sections that a data set's settings ask for."""
    *sections, _ = files.further_files(plan.datasets[wildcards.name])
    return [f"results/datasets/{wildcards.name}/{file}" for file in sections]
