rule foley_acceptance:
    """Figure 1, drawn from the annealer's own rule."""
    output:
        figure("foley/figure1", "Foley et al."),
    log:
        "logs/foley/figure1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("foley_acceptance"),
    script:
        "../../../scripts/papers/foley_acceptance.py"


rule foley_figures:
    """Every method's points, Figures 2–7, and the comparison of the methods."""
    input:
        **paper_files(settings["foley"]["ranks"]),
    output:
        [figure(f"foley/{name}", "Foley et al.") for name in FOLEY_FIGURES[1:]],
        expand("results/foley/{name}/points.tsv", name=settings["foley"]["ranks"]),
        pictured="results/foley/pictured.tsv",
        comparison="results/foley/comparison.tsv",
    log:
        "logs/foley/figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=config_of("foley"),
        code=code("foley_figures"),
    script:
        "../../../scripts/papers/foley_figures.py"


rule foley_point:
    """W and H of one point of a front, by its number or as the knee."""
    input:
        data="results/work/papers/{name}/data.npz",
        fits=lambda w: plan.fits(f"papers/{w.name}"),
    output:
        expand("results/foley/{{name}}/{{method}}/{{point}}/{factor}.tsv", factor=["W", "H"]),
    log:
        "logs/foley/{name}/{method}/{point}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=config_of("foley"),
        code=code("foley_point"),
    script:
        "../../../scripts/papers/foley_point.py"
