import os
import sys
from pathlib import Path

from snakemake.logging import logger

# A checkout plans with its own package, even where that is not installed.
ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from sparsenmf.errors import InputError
from sparsenmf.analysis.plan import blocks, resources
from sparsenmf.pipeline import closing, events, hosting
from sparsenmf.pipeline.code_digest import PACKAGE, code_digest
from sparsenmf.pipeline.job import ERROR_MARK
from sparsenmf.pipeline.output_folder import Results
from sparsenmf.analysis.plan.plan import UNSHARED_STEPS, Plan, data_path, download_path, witness_path
from sparsenmf.analysis.plan.user_files import UserFiles
from sparsenmf.analysis.report import files
from sparsenmf.analysis.settings.cohorts import COHORT_FILE_KEYS

# For envs/environment.post-deploy.sh, which Snakemake copies away from its folder.
os.environ.update(SPARSENMF_ROOT=str(ROOT), SPARSENMF_PARENT=str(PACKAGE.parent))
sys.executable = hosting.shell_safe_interpreter()

ENVIRONMENT = str(ROOT / "envs" / "environment.yaml")
DATA = "results/work/datasets/{name}/data.npz"
SHARDS = "results/work/datasets/{name}/shards"
OVERFIT = "results/work/datasets/{name}/overfit.npz"
ANNOTATED = {"data": DATA, "annotations": "results/work/datasets/{name}/annotations.npz"}
ANSWERED = ANNOTATED | {
    "summary": "results/datasets/{name}/summary.json",
    "model": "results/datasets/{name}/model.npz",
}
MATCHED_REFERENCE = "results/work/datasets/{name}/reference.txt"
SCORED = witness_path("cohorts/{name}/{cohort}")
FOLEY_FIGURES = [*(f"figure{number}" for number in range(1, 8)), "comparison"]

IS_HOSTED = Path(str(workflow.main_snakefile)).resolve() != ROOT / "Snakefile"
PREFIXER = workflow.modifier.path_modifier


def is_made(path):
    """Whether some rule makes a path, or a host workflow moves it out of our sight."""
    is_moved = PREFIXER.replace_prefix(path, "input") != path
    return is_moved or any(rule.is_producer(path) for rule in workflow.rules)


try:
    settings = hosting.settings_from(config, workflow.config_settings, ROOT, IS_HOSTED)
except InputError as error:
    sys.exit(f"{ERROR_MARK}{error}")
plan = Plan(settings, is_made)
user_files = UserFiles(plan, hosting.storage_prefix(workflow.storage_settings), ancient, local)
results = Results(Path(PREFIXER.replace_prefix("results/", "output")))
recorder = events.Recorder(results)
findings = closing.Closing(
    lambda: (path for job in workflow.dag.jobs for path in job.output), lambda: workflow.dryrun
)
logger.addHandler(hosting.Guard(results, workflow, ROOT / "workflow" / "rules"))
if IS_HOSTED:
    logger.addHandler(hosting.Keeper(results, lambda: workflow.dryrun))
else:
    logger.addHandler(findings)


wildcard_constraints:
    dataset=r"(papers|datasets)/[A-Za-z0-9][\w.-]*",
    name=r"[A-Za-z0-9][\w.-]*",
    cohort=r"[A-Za-z0-9][\w.-]*",
    method=r"\w+",
    point=r"\d+|knee",
    block=r"all|ladders|front|compare|consensus|(k|given)\d+",
    parts=r"\d+",


def code(script, presents=True):
    """A param that changes with the code. An edit to the figures or the wording refits nothing."""
    return lambda wildcards: code_digest(next(ROOT.glob(f"scripts/*/{script}.py")), presents)


def dataset_of(wildcards):
    if wildcards.get("cohort"):
        return f"datasets/{wildcards.name}/cohorts/{wildcards.cohort}"
    return wildcards.get("dataset") or f"datasets/{wildcards.name}"


def given(*keys):
    """Inputs that are the user's files under these keys, each named after its key."""
    return unpack(lambda w: user_files.inputs(dataset_of(w), *keys))


def stamps(*keys):
    """A param that changes with the content of those files."""
    return lambda w: plan.stamps(dataset_of(w), *keys)


def sweep_reads(wildcards):
    """What a step over the shards reads. Two of them fit the surveyed samples."""
    dataset = dataset_of(wildcards)
    passes = {"passes": plan.read_by(dataset, wildcards.step)}
    if wildcards.step not in UNSHARED_STEPS:
        return passes | {"fits": []}
    return passes | {"fits": plan.answer_fits(dataset), "overfit": OVERFIT.format(**wildcards)}


def answer_if_needed(wildcards):
    """The summary from which a front or a comparison takes its rank."""
    is_needed = blocks.needs_answer(plan.recipe(wildcards.dataset, wildcards.block))
    return [f"results/{wildcards.dataset}/summary.json"] if is_needed else []


def compared_fits(wildcards):
    is_consensus = wildcards.get("part", "").startswith("consensus")
    return plan.fits(dataset_of(wildcards), "consensus" if is_consensus else "compare")


def front_fits(wildcards):
    return plan.fits(dataset_of(wildcards), "front")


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
    """Params for scripts/further_file.py: the data set's keys, less those that a rule never reads."""
    return {
        "entry": lambda w: plan.entry(w.name, without=list(unread)),
        "seed": settings["seed"],
    }


def shown(path, caption, category, item=None):
    """An output that `snakemake --report` shows with its caption."""
    labels = {"item": item or Path(path).stem}
    return report(path, f"../../report/{caption}.rst", category, labels=labels)


def figure(name, category):
    return [shown(f"results/{name}.png", name, category), f"results/{name}.pdf"]


def needs(copies, passes, factors=0, size=plan.size):
    """A job's memory and time, which double with every attempt. `factors` is for each component."""

    def memory(wildcards, attempt, threads):
        dataset = dataset_of(wildcards)
        vectors = factors and 100 + factors * plan.largest_rank(dataset)
        return size(dataset).memory_mb(attempt, copies, vectors, threads)

    def minutes(wildcards, attempt):
        return size(dataset_of(wildcards)).minutes(attempt, passes)

    return {"mem_mb": memory, "runtime": minutes}


def fit_needs(wildcards):
    experiments = blocks.experiments_of(plan.recipe(wildcards.dataset, wildcards.block))
    size = plan.size(wildcards.dataset)
    return experiments, size, size.surveyed(experiments[0].fitting.survey_samples)


def fit_memory(wildcards, attempt):
    """The fitted matrix is read, the surveyed part is copied a few times, and the runs are kept."""
    experiments, whole, surveyed = fit_needs(wildcards)
    vectors = max(each.k * (500 if each.run_type == "fronts" else 30) for each in experiments)
    vectors += sum(each.k * each.runs for each in experiments) // int(wildcards.parts)
    return int(whole.matrix_mb) + surveyed.memory_mb(attempt, 6, vectors)


def fit_minutes(wildcards, attempt):
    experiments, _, surveyed = fit_needs(wildcards)
    return surveyed.minutes(attempt, resources.iterations_of(experiments) / int(wildcards.parts))


def paper_files(names):
    """Inputs that are each of these papers' data sets, and its fits."""
    data = {f"{name}_data": data_path(f"papers/{name}") for name in names}
    return data | {f"{name}_fits": plan.fits(f"papers/{name}") for name in names}


def study_files(name):
    """What a script needs to read the runs of one of Kim and Park's studies."""
    return paper_files(plan.studies[name])


def study(name):
    return {dataset: blocks.listed(listed) for dataset, listed in plan.studies[name].items()}


def own_file(path):
    """One of the workflow's own files, which lies beside the rules and in no storage."""
    return local(str(ROOT / "workflow" / path))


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
    fits = {}
    if "kim_park" in settings["papers"]:
        faces = ["faces"] if settings["kim_park"]["faces"]["in_report"] else []
        figures += [f"kim_park/{name}" for name in ("figure1", "figure2", "pgd_sweep", *faces)]
        downloads += ["allaml", "cns", *faces]
    if "foley" in settings["papers"]:
        figures += [f"foley/{name}" for name in FOLEY_FIGURES]
        downloads.append("bbcsport")
        fits = {f"{name}_fits": plan.fits(f"papers/{name}") for name in settings["foley"]["ranks"]}
    return fits | {
        "figures": [f"results/{name}.png" for name in figures],
        "captions": [own_file(f"report/{name}.rst") for name in figures],
        "downloads": list(map(download_path, downloads)),
    }


def report_sections(wildcards):
    """What a data set's report reads for the sections that its settings ask for."""
    own = plan.datasets[wildcards.name]
    *sections, _ = files.further_files(own)
    sections += files.cohort_folders(own)
    if "measures" in files.compared_parts(own):
        sections.append("compare/table.tsv")
    return {
        "sections": [f"results/datasets/{wildcards.name}/{file}" for file in sections],
        "fits": front_fits(wildcards) if own.tracing.points else [],
        # A cohort's folder alone could be one that the user made.
        "scored": expand(SCORED, name=wildcards.name, cohort=list(own.validating.cohorts)),
    }
