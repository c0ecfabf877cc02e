rule compare_figure:
    """One figure of a data set's comparison, with its table."""
    input:
        **ANSWERED,
        fits=compared_fits,
    output:
        multiext("results/datasets/{name}/compare/{part}", ".png", ".pdf", ".tsv"),
    log:
        "logs/datasets/{name}/compare/{part}.log",
    wildcard_constraints:
        part=r"fronts|(consensus|heatmaps)_\w+",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **answer_keys("front", "front_points", "runs_per_job"),
        code=code("further_file"),
    script:
        "../../../scripts/datasets/further_file.py"


use rule compare_figure as compare_table with:
    output:
        multiext("results/datasets/{name}/compare/measures", ".png", ".pdf"),
        multiext("results/datasets/{name}/compare/table", ".tsv", ".md", ".tex"),
    log:
        "logs/datasets/{name}/compare/table.log",
    localrule: True


rule compare_datasets:
    """Each setting's wins, ties and losses against the first."""
    input:
        plan.compared_tables(),
    output:
        multiext("results/compare", ".tsv", ".png", ".pdf"),
    log:
        "logs/compare.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("compare_datasets"),
    script:
        "../../../scripts/datasets/compare_datasets.py"
