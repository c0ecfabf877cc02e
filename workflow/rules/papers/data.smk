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


rule tutorial_file:
    """A paper's data set as the plain files that a user would bring."""
    input:
        "results/work/downloads/{name}.npz",
    output:
        matrix="results/tutorial/{name,allaml|bbcsport}.csv",
        labels="results/tutorial/{name,allaml|bbcsport}_labels.csv",
    log:
        "logs/download/{name}_tutorial.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../../scripts/papers/tutorial_file.py"


rule generate_example:
    output:
        "results/work/downloads/example.npz",
    log:
        "logs/download/example.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        seed=settings["seed"],
        code=code("generate_example", presents=False),
    script:
        "../../../scripts/datasets/generate_example.py"


rule prepare:
    """Read a matrix and prepare it, a paper's or a user's alike. A large one stays in shards."""
    input:
        unpack(lambda w: user_files.inputs(w.dataset, *plan.read_to_prepare(w.dataset))),
        passes=lambda w: plan.passes(w.dataset, "read"),
    output:
        data="results/work/{dataset}/data.npz",
        shards=directory("results/work/{dataset}/shards"),
        witness=touch(witness_path("{dataset}")),
    log:
        "logs/{dataset}/prepare.log",
    conda:
        ENVIRONMENT
    threads: lambda w: 4 if plan.passes(w.dataset, "read") else 1
    resources:
        **needs(copies=4, passes=200, size=plan.size_to_read),
    params:
        settings=lambda w: plan.preparation(w.dataset),
        stamps=lambda w: plan.stamps(w.dataset, *plan.read_to_prepare(w.dataset)),
        code=code("prepare", presents=False),
    script:
        "../../../scripts/datasets/prepare.py"


rule fit:
    """One share of the runs of a block of experiments."""
    input:
        data="results/work/{dataset}/data.npz",
        summary=answer_if_needed,
    output:
        "results/work/{dataset}/fits/{block}-{part}of{parts}.npz",
    log:
        "logs/{dataset}/fits/{block}-{part}of{parts}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=fit_memory,
        runtime=fit_minutes,
    params:
        recipe=lambda w: plan.recipe(w.dataset, w.block),
        code=code("fit", presents=False),
    script:
        "../../../scripts/datasets/fit.py"
