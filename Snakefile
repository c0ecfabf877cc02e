from snakemake.utils import min_version

min_version("9.20")


# The defaults are config.yaml beside this file, wherever the working directory is.
include: "workflow/rules/common.smk"
include: "workflow/rules/papers/common.smk"
include: "workflow/rules/papers/data.smk"
include: "workflow/rules/papers/kim_park.smk"
include: "workflow/rules/papers/foley.smk"
include: "workflow/rules/papers/report.smk"


# The reproduction needs nothing below, and runs in a copy of the package that lacks the analysis.
if settings["datasets"] or (PACKAGE / "analysis").is_dir():

    include: "workflow/rules/datasets/common.smk"
    include: "workflow/rules/datasets/data.smk"
    include: "workflow/rules/datasets/answer.smk"
    include: "workflow/rules/datasets/shards.smk"
    include: "workflow/rules/datasets/compare.smk"


report: "workflow/report/workflow.rst"


rule all:
    """The papers and the data sets that the config names."""
    input:
        targets,


onstart:
    events.forget_last_run()
    logger.addHandler(recorder)
    results.set_aside()


onsuccess:
    recorder.conclude(has_succeeded=True)
    findings.at_exit()


onerror:
    recorder.conclude(has_succeeded=False)
    findings.record()
