rule surveyed:
    """The samples and features that the papers' experiments are run on."""
    input:
        DATA,
    output:
        SURVEYED,
    log:
        "logs/datasets/{name}/surveyed.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=2, passes=10),
    params:
        sampling=lambda w: plan.stage(w.name, "fitting", "seed", "survey_samples"),
        code=code("datasets/surveyed", FITTING),
    script:
        "../../../scripts/datasets/surveyed.py"


# The papers' own rule. Unless `compare.k` is set, the answer says what the rank is.
use rule runs as dataset_runs with:
    input:
        data=SURVEYED,
        function=lambda w: user_files.function_files(experiment_in(w).function),
        found_ranks=lambda w: [] if w.k.isdigit() else FOUND_RANKS.format(name=w.name),
    output:
        CELL,
    log:
        "logs/datasets/{name}/{folder}/{method}/{setting}/k{k}.log",
    wildcard_constraints:
        folder="runs|fronts|front",
    resources:
        **fit_needs(lambda w: [experiment_in(w)]),
    params:
        experiment=lambda w: asdict(experiment_in(w)),
        function=lambda w: user_files.function_stamp(experiment_in(w).function),
        code=code("papers/runs", CORE),


rule compare_figure:
    """One figure of a data set's comparison, with its table."""
    input:
        **ANSWERED,
        fits=lambda w: plan.cells(w.name, w.get("part", "measures")),
    output:
        multiext("results/datasets/{name}/compare/{part}", ".png", ".pdf", ".tsv"),
    log:
        "logs/datasets/{name}/compare/{part}.log",
    wildcard_constraints:
        part=r"fronts|(consensus|heatmaps)_[\w.-]+",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **answer_keys("front", "front_points", "runs_per_job", "study"),
        code=code("datasets/further_file", ANSWERING),
    script:
        "../../../scripts/datasets/further_file.py"


use rule compare_figure as compare_table with:
    output:
        multiext("results/datasets/{name}/compare/measures", ".png", ".pdf"),
        multiext("results/datasets/{name}/compare/table", ".tsv", ".md", ".tex"),
        "results/datasets/{name}/compare/runs.tsv",
        "results/datasets/{name}/compare/conclusion.txt",
    log:
        "logs/datasets/{name}/compare/table.log",
    localrule: True


rule compare_datasets:
    """Each setting's difference from the first over the studies, and its wins, ties and losses."""
    input:
        plan.compared_tables(),
    output:
        multiext("results/compare", ".tsv", ".png", ".pdf", ".txt"),
    log:
        "logs/compare.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        studies={name: each.comparing.study or name for name, each in plan.configured.items()},
        code=code("datasets/compare_datasets", ANSWERING),
    script:
        "../../../scripts/datasets/compare_datasets.py"
