# What the scorecard judges, and what the report shows besides.
judged = {}
explored = {}
figures = []
matrices = []
if "kim_park" in settings["papers"]:
    faces = ["faces"] if FACES["in_report"] else []
    for name in ["table1", "table2", "table3", "figure1", "figure2", "sweeps", *faces]:
        judged[name] = f"results/kim_park/{name}.tsv"
    added = expand("consensus_{name}", name=list(ADDED))
    figures += expand("kim_park/{name}", name=["figure1", "figure2", *added, "pgd_sweep", *faces])
    matrices += ["allaml", "allaml_scaled", "cns", *faces]
if "foley" in settings["papers"]:
    for name in FOLEY["ranks"]:
        judged[name] = f"results/foley/{name}/points.tsv"
        judged[f"{name}_data"] = MATRIX.format(data=name)
        explored[f"{name}_searches"] = fronts(name, ["budget", "psa"])
    judged["comparison"] = "results/foley/comparison.tsv"
    figures += expand("foley/{name}", name=FOLEY_FIGURES)
    matrices += FOLEY["ranks"]
captions = ["kim_park/consensus" if "consensus_" in name else name for name in figures]
downloads = list(dict.fromkeys(MATRICES[name][0] for name in matrices))


rule scorecard:
    """Judge every printed cell and every claim."""
    input:
        **judged,
        published=[own_file(f"published/{name}.yaml") for name in ("causes", "foley", "kim_park")],
    output:
        shown("results/scorecard.tsv", "scorecard", "Verdicts"),
    log:
        "logs/scorecard.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        ranks=FOLEY["ranks"],
        code=code("papers/scorecard", REPORTING),
    script:
        "../../../scripts/papers/scorecard.py"


rule report:
    """One page with the verdicts, tables, figures and provenance."""
    input:
        **judged,
        **explored,
        scorecard="results/scorecard.tsv",
        figures=expand("results/{name}.png", name=figures),
        captions=[own_file(f"report/{name}.rst") for name in captions],
        downloads=expand("results/work/downloads/{name}.npz", name=downloads),
    output:
        shown("results/report.html", "report", "Verdicts"),
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config={key: settings[key] for key in ("seed", "papers", *settings["papers"])},
        code=code("papers/report", REPORTING),
    script:
        "../../../scripts/papers/report.py"


if settings["papers"]:
    targets += ["results/report.html", *(witness_path(f"papers/{name}") for name in matrices)]


rule papers:
    """The papers that the config names."""
    input:
        list(targets),
