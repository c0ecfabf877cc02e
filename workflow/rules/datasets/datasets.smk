rule annotate:
    """Match the labels and the sample sheet to the samples."""
    input:
        given("labels", "sample_sheet"),
        data=DATA,
        shards=SHARDS,
    output:
        "results/work/datasets/{name}/annotations.npz",
    log:
        "logs/datasets/{name}/annotate.log",
    priority: 1  # a mistake here should show before the fits start
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stages("sheets"),
        stamps=stamps("labels", "sample_sheet"),
        code=code("annotate", presents=False),
    script:
        "../../../scripts/datasets/annotate.py"


rule check_reference:
    """Match the reference to the features, and ask what was sequenced if that matters."""
    input:
        given("reference"),
        data=DATA,
    output:
        MATCHED_REFERENCE,
    log:
        "logs/datasets/{name}/check_reference.log",
    priority: 1  # a question here should come before the fits start
    localrule: True
    conda:
        ENVIRONMENT
    params:
        matching=reference_keys,
        stamps=stamps("reference"),
        code=code("check_reference", presents=False),
    script:
        "../../../scripts/datasets/check_reference.py"


rule survey:
    """Choose the rank, and make the runs that no `fit` job has. It sees neither `k` nor the labels."""
    input:
        fits=lambda w: plan.first_fits(dataset_of(w)),
        data=DATA,
    output:
        fits="results/work/datasets/{name}/fits/survey.npz",
        overfit=OVERFIT,
    log:
        "logs/datasets/{name}/survey.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        **needs(copies=3, passes=40_000, factors=250),
    params:
        **stages("fitting", "survey"),
        ladders=lambda w: plan.recipe(dataset_of(w), "ladders"),
        code=code("survey", presents=False),
    script:
        "../../../scripts/datasets/survey.py"


rule answer:
    """Make the final fit, and write its tables, figures and model."""
    input:
        given("reference", "gene_sets"),
        **ANNOTATED,
        fits=lambda w: plan.answer_fits(dataset_of(w)),
        overfit=OVERFIT,
        shards=SHARDS,
        passes=lambda w: plan.read_by(dataset_of(w), "answer"),
        matched=matched_reference,
    output:
        expand("results/datasets/{{name}}/{file}", file=files.BESIDE_THE_SUMMARY),
        directory("results/datasets/{name}/enrichment"),
        summary="results/datasets/{name}/summary.json",
    log:
        "logs/datasets/{name}/answer.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        **needs(copies=3, passes=4000, factors=250),
    params:
        **stages("fitting", "survey", "answering", "sheets"),
        stamps=stamps("reference", "gene_sets"),
        digest=lambda w: plan.datasets[w.name].digest,
        code=code("answer"),
    script:
        "../../../scripts/datasets/answer.py"


rule dataset_front:
    """What sparsity costs at the chosen rank."""
    input:
        **ANSWERED,
        fits=front_fits,
    output:
        multiext("results/datasets/{name}/front", ".tsv", ".png", ".pdf"),
    log:
        "logs/datasets/{name}/front.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **answer_keys("compare", "front", "front_points", "runs_per_job", "cohorts"),
        code=code("further_file"),
    script:
        "../../../scripts/datasets/further_file.py"


use rule dataset_front as dataset_point with:
    output:
        expand("results/datasets/{{name}}/front/{{point}}/{factor}.tsv", factor=["W", "H"]),
    log:
        "logs/datasets/{name}/front/{point}.log",
    localrule: True


use rule dataset_front as dataset_figure with:
    input:
        expand("results/datasets/{{name}}/{table}.tsv", table=files.OF_FURTHER_FIGURES),
        summary=ANSWERED["summary"],
    output:
        multiext("results/datasets/{name}/{figure,survival|cox|donors}", ".png", ".pdf"),
    log:
        "logs/datasets/{name}/{figure}.log",
    localrule: True


rule cohort:
    """Score another cohort with the data set's model, and write its page."""
    input:
        given(*COHORT_FILE_KEYS),
        model=ANSWERED["model"],
    output:
        directory("results/datasets/{name}/cohorts/{cohort}"),
        witness=touch(SCORED),
    log:
        "logs/datasets/{name}/cohorts/{cohort}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=8, passes=2000, size=plan.size_to_read),
    params:
        entry=lambda w: plan.given(dataset_of(w)),
        stamps=stamps(*COHORT_FILE_KEYS),
        code=code("cohort"),
    script:
        "../../../scripts/datasets/cohort.py"


rule dataset_report:
    """One page that leads with the answer."""
    input:
        expand("results/datasets/{{name}}/{file}", file=files.BESIDE_THE_SUMMARY),
        unpack(report_sections),
        **ANSWERED,
    output:
        shown("results/datasets/{name}/report.html", "dataset", "Data sets", item="{name}"),
    log:
        "logs/datasets/{name}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **answer_keys(),
        code=code("further_file"),
    script:
        "../../../scripts/datasets/further_file.py"
