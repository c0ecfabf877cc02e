FOLEY_FIGURES = [*(f"figure{number}" for number in range(1, 8)), "comparison"]


rule front:
    """One method's search for a front, with each of its seeds."""
    input:
        data=MATRIX,
        function=lambda w: user_files.function_files(function_in(searches_on(w.data), w)),
    output:
        "results/work/fronts/{data}/{method}/k{k}.npz",
    log:
        "logs/fronts/{data}/{method}/k{k}.log",
    conda:
        ENVIRONMENT
    resources:
        **NEEDS,
    params:
        experiment=search,
        function=lambda w: user_files.function_stamp(function_in(searches_on(w.data), w)),
        code=code("papers/runs", CORE),
    script:
        "../../../scripts/papers/runs.py"


# NMF without sparsity, which the paper sets beside its fronts.
use rule runs as plain_runs with:
    output:
        "results/work/plain/{data}/{method}/{setting}/k{k}.npz",
    log:
        "logs/plain/{data}/{method}/{setting}/k{k}.log",
    params:
        experiment=lambda w: cell(w, FOLEY["nmf_runs"], FOLEY["stopping"]),
        code=code("papers/runs", CORE),


# The fit of one component, which shows how much of a front's fit is trivial.
use rule runs as rank_one with:
    output:
        "results/work/plain/{data}/rank_one.npz",
    log:
        "logs/plain/{data}/rank_one.log",
    params:
        experiment=asdict(design.rank_one(fitting({}))),
        code=code("papers/runs", CORE),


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
        code=code("papers/foley_acceptance", REPORTING),
    script:
        "../../../scripts/papers/foley_acceptance.py"


rule foley_figures:
    """Every method's points, Figures 2–7, and the comparison of the methods."""
    input:
        bbcsport_data=MATRIX.format(data="bbcsport"),
        bbcsport_searches=fronts("bbcsport"),
        bbcsport_plain=plain_fits("bbcsport"),
        bbcsport_subset_data=MATRIX.format(data="bbcsport_subset"),
        bbcsport_subset_searches=fronts("bbcsport_subset"),
        bbcsport_subset_plain=plain_fits("bbcsport_subset"),
    output:
        [figure(f"foley/{name}", "Foley et al.") for name in FOLEY_FIGURES[1:]],
        expand("results/foley/{data}/points.tsv", data=FOLEY["ranks"]),
        pictured="results/foley/pictured.tsv",
        comparison="results/foley/comparison.tsv",
    log:
        "logs/foley/figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        ranks=FOLEY["ranks"],
        compared=FOLEY["comparison"]["dataset"],
        code=code("papers/foley_figures", REPORTING),
    script:
        "../../../scripts/papers/foley_figures.py"


rule foley_point:
    """W and H of one point of a front, by its number or as the knee."""
    input:
        data=MATRIX,
        search=lambda w: fronts(w.data, w.method)[0],
        rank_one="results/work/plain/{data}/rank_one.npz",
    output:
        expand("results/foley/{{data}}/{{method}}/{{point}}/{factor}.tsv", factor=["W", "H"]),
    log:
        "logs/foley/{data}/{method}/{point}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("papers/foley_point", REPORTING),
    script:
        "../../../scripts/papers/foley_point.py"
