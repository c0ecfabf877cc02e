from snakemake.utils import min_version

min_version("9.20")


# The defaults are config.yaml beside this file, wherever the working directory is.
include: "workflow/rules/common.smk"
include: "workflow/rules/papers/data.smk"
include: "workflow/rules/datasets/datasets.smk"
include: "workflow/rules/datasets/shards.smk"
include: "workflow/rules/datasets/compare.smk"
include: "workflow/rules/papers/kim_park.smk"
include: "workflow/rules/papers/foley.smk"
include: "workflow/rules/papers/report.smk"


report: "workflow/report/workflow.rst"


rule all:
    """The papers and the data sets that the config names."""
    input:
        plan.targets(),


rule papers:
    input:
        plan.paper_targets(),


rule example:
    """A small generated data set, which needs no download."""
    input:
        plan.dataset_targets("example"),


rule tutorial:
    """The real data that docs/tutorial.md works on."""
    input:
        expand("results/tutorial/{name}.csv", name=["allaml", "bbcsport"]),


onstart:
    events.forget_last_run()
    logger.addHandler(recorder)
    results.set_aside()


onsuccess:
    recorder.conclude(has_succeeded=True)
    findings.at_exit()


onerror:
    recorder.conclude(has_succeeded=False)
