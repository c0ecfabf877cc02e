rule annotate:
    """Match the labels and the sample sheet to the samples."""
    input:
        data="results/work/datasets/{name}/data.npz",
        sheets=lambda w: made_by_a_rule(w, "labels", "sample_sheet"),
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
        stamps=lambda w: plan.stamps(dataset_of(w), "labels", "sample_sheet"),
        code=code("annotate"),
    script:
        "../../scripts/annotate.py"


rule choose_ranks:
    """The second round of a search, from what the first found."""
    input:
        data=ANNOTATED["data"],
        fits=lambda w: plan.fits(dataset_of(w), "survey"),
    output:
        "results/work/datasets/{name}/ranks.json",
    log:
        "logs/datasets/{name}/ranks.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stages("fitting", "survey"),
        code=code("choose_ranks"),
    script:
        "../../scripts/choose_ranks.py"


rule answer:
    """Choose the rank, and write its tables, figures and model."""
    input:
        **ANNOTATED,
        fits=lambda w: plan.survey_fits(dataset_of(w)),
        scored=lambda w: plan.steps(dataset_of(w), "score"),
        reference=lambda w: made_by_a_rule(w, "reference"),
    output:
        expand("results/datasets/{{name}}/{file}", file=files.BESIDE_THE_SUMMARY),
        summary="results/datasets/{name}/summary.json",
    log:
        "logs/datasets/{name}/answer.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        **needs(copies=3, passes=4000, factors=150),
    params:
        **stages("fitting", "survey", "answering", "sheets"),
        stamps=lambda w: plan.stamps(dataset_of(w), "reference"),
        digest=lambda w: plan.datasets[w.name].digest,
        code=code("answer", "solvers/methods/*.py"),
    script:
        "../../scripts/answer.py"


rule dataset_front:
    """What sparsity costs at the chosen rank."""
    input:
        **ANSWERED,
    output:
        multiext("results/datasets/{name}/front", ".tsv", ".png", ".pdf"),
    log:
        "logs/datasets/{name}/front.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=2, passes=10_000, factors=120),
    params:
        **answer_keys("compare", "front", "front_points", "runs_per_job"),
        code=code("further_file"),
    script:
        "../../scripts/further_file.py"


rule dataset_point:
    """W and H of one point of the front, by its number or as the knee."""
    input:
        **ANSWERED,
        front="results/datasets/{name}/front.tsv",
    output:
        expand("results/datasets/{{name}}/front/{{point}}/{factor}.tsv", factor=["W", "H"]),
    log:
        "logs/datasets/{name}/front/{point}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **answer_keys("compare", "front", "front_points", "runs_per_job"),
        code=code("further_file"),
    script:
        "../../scripts/further_file.py"


rule dataset_report:
    """One page that leads with the answer."""
    input:
        expand("results/datasets/{{name}}/{file}", file=files.BESIDE_THE_SUMMARY),
        report_sections,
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
        code=code("further_file", "report/templates/*"),
    script:
        "../../scripts/further_file.py"
