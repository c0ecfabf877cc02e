rule fit:
    """One share of the runs of a large survey."""
    input:
        data=DATA,
    output:
        "results/work/datasets/{name}/fits/{block}-{part}of{parts}.npz",
    log:
        "logs/datasets/{name}/fits/{block}-{part}of{parts}.log",
    wildcard_constraints:
        block=r"ladders|(k|given)\d+",
    conda:
        ENVIRONMENT
    resources:
        **fit_needs(lambda w: blocks.experiments_of(recipe(w))),
    params:
        recipe=recipe,
        code=code("datasets/fit", FITTING),
    script:
        "../../../scripts/datasets/fit.py"


rule survey:
    """Choose the rank, and make the runs that no `fit` job has. It sees neither `k` nor the labels."""
    input:
        fits=lambda w: plan.first_fits(w.name),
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
        ladders=lambda w: blocks.recipe_of("ladders", plan.settings(w.name)),
        code=code("datasets/survey", FITTING),
    script:
        "../../../scripts/datasets/survey.py"


# The settings say which tables apply, so data sets that differ in those get a rule each.
for number, ((outputs, folders), names) in enumerate(plan.by_answer_files().items(), 1):

    rule:
        """Make the final fit, and write its tables, figures and model."""
        name:
            f"answer_{number}" if number > 1 else "answer"
        input:
            given("reference", "gene_sets"),
            **ANNOTATED,
            fits=lambda w: plan.answer_fits(w.name),
            overfit=OVERFIT,
            shards=SHARDS,
            passes=lambda w: plan.read_by(w.name, "answer"),
            matched=matched_reference,
        output:
            expand("results/datasets/{{name}}/{file}", file=outputs),
            folders=[directory(f"results/datasets/{{name}}/{folder}") for folder in folders],
            found_ranks=FOUND_RANKS,
            summary="results/datasets/{name}/summary.json",
        log:
            "logs/datasets/{name}/answer.log",
        wildcard_constraints:
            name="|".join(map(re.escape, names)),
        conda:
            ENVIRONMENT
        threads: 4
        resources:
            **needs(copies=3, passes=4000, factors=250),
        params:
            **stages("fitting", "survey", "answering", "sheets"),
            stamps=stamps("reference", "gene_sets"),
            digest=lambda w: plan.datasets[w.name].digest,
            code=code("datasets/answer", ANSWERING),
        script:
            "../../../scripts/datasets/answer.py"


rule dataset_front:
    """What sparsity costs at the chosen rank."""
    input:
        **ANSWERED,
        fits=lambda w: plan.cells(w.name, "front"),
    output:
        multiext("results/datasets/{name}/front", ".tsv", ".png", ".pdf"),
    log:
        "logs/datasets/{name}/front.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **answer_keys("compare", "front", "front_points", "runs_per_job", "cohorts", "study"),
        code=code("datasets/further_file", ANSWERING),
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
        lambda w: expand(
            "results/datasets/{name}/{table}.tsv",
            name=w.name,
            table=files.OPTIONAL_TABLES["donor" if w.figure == "donors" else "survival"],
        ),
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
        code=code("datasets/cohort", ANSWERING),
    script:
        "../../../scripts/datasets/cohort.py"


rule dataset_report:
    """One page that leads with the answer."""
    input:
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
        code=code("datasets/further_file", ANSWERING),
    script:
        "../../../scripts/datasets/further_file.py"


rule example:
    """A small generated data set, which needs no download."""
    input:
        plan.dataset_targets("example"),


targets += plan.targets()
