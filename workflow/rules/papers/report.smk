rule scorecard:
    """Judge every printed cell and every claim."""
    input:
        unpack(paper_results),
        published=[own_file(f"published/{name}.yaml") for name in ("causes", "foley", "kim_park")],
    output:
        shown("results/scorecard.tsv", "scorecard", "Verdicts"),
    log:
        "logs/scorecard.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        ranks=settings["foley"]["ranks"],
        code=code("scorecard"),
    script:
        "../../../scripts/papers/scorecard.py"


rule report:
    """One page with the verdicts, tables, figures and provenance."""
    input:
        unpack(paper_results),
        unpack(report_parts),
        scorecard="results/scorecard.tsv",
    output:
        shown("results/report.html", "report", "Verdicts"),
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=config_of("papers", *settings["papers"]),
        code=code("report"),
    script:
        "../../../scripts/papers/report.py"
