# Each of the papers' matrices: the download that it is made from, and how.
MATRICES = {
    "allaml": ("allaml", {}),
    "allaml_scaled": ("allaml", {"scale": KIM_PARK["table3"]["scale"]}),
    "cns": ("cns", {}),
    "faces": ("faces", {}),
    "bbcsport": ("bbcsport", {"tfidf": FOLEY["tfidf"]}),
    "bbcsport_subset": ("bbcsport", {"tfidf": FOLEY["tfidf"], **FOLEY["subset"]}),
}


rule download:
    """Take a paper's data set from the first source that has it right."""
    output:
        "results/work/downloads/{name,allaml|cns|bbcsport|faces}.npz",
    log:
        "logs/download/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        # Snakemake reruns nothing for a param that takes `output`. Any source gives the same data.
        sources=lambda wildcards, output: settings["sources"],
        workdir=lambda wildcards, output: os.getcwd(),
    script:
        "../../../scripts/papers/download.py"


rule paper_matrix:
    """Prepare a matrix as its paper does."""
    input:
        lambda w: f"results/work/downloads/{MATRICES[w.data][0]}.npz",
    output:
        data=MATRIX,
        witness=touch(witness_path("papers/{data}")),
    log:
        "logs/papers/{data}.log",
    wildcard_constraints:
        data="|".join(MATRICES),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        steps=lambda w: MATRICES[w.data][1],
        code=code("papers/paper_matrix", (*CORE, "papers/datasets.py")),
    script:
        "../../../scripts/papers/paper_matrix.py"


rule tutorial_file:
    """A paper's data set as the plain files that a user would bring."""
    input:
        "results/work/downloads/{name}.npz",
    output:
        matrix="results/tutorial/{name,allaml|cns|bbcsport}.csv",
        labels="results/tutorial/{name,allaml|cns|bbcsport}_labels.csv",
    log:
        "logs/download/{name}_tutorial.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../../scripts/papers/tutorial_file.py"


rule tutorial:
    """The real data that the manual works on."""
    input:
        expand("results/tutorial/{name}.csv", name=["allaml", "cns", "bbcsport"]),
