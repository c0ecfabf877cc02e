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
        code=code("download", "data/readers/table.py", "data/readers/named_mtx.py"),
    script:
        "../../scripts/download.py"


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
        code=code("generate_example"),
    script:
        "../../scripts/generate_example.py"


rule prepare:
    """Read a matrix and prepare it, a paper's or a user's alike."""
    input:
        matrix=lambda w: made_by_a_rule(w, "matrix"),
        lists=lambda w: made_by_a_rule(w, *plan.read_to_prepare(w.dataset)[1:]),
        gathered=lambda w: plan.steps(w.dataset, "search"),
    output:
        "results/work/{dataset}/data.npz",
        touch(witness_path("{dataset}")),
    log:
        "logs/{dataset}/prepare.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=4, passes=200, size=plan.size_to_read),
    params:
        settings=lambda w: plan.preparation(w.dataset),
        stamps=lambda w: plan.stamps(w.dataset, *plan.read_to_prepare(w.dataset)),
        code=code("prepare", "data/readers/*.py"),
    script:
        "../../scripts/prepare.py"


rule fit:
    """One share of the runs of a list of experiments. Runs that are stored are not made again."""
    input:
        data="results/work/{dataset}/data.npz",
        awaited=lambda w: plan.awaited(w.dataset, w.round),
    output:
        touch("results/work/{dataset}/fits/{round}-{part}of{parts}"),
    log:
        "logs/{dataset}/fits/{round}-{part}of{parts}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=fit_memory,
        runtime=fit_minutes,
    params:
        recipe=lambda w: plan.recipe(w.dataset, w.round),
        code=lambda w: plan.fitting_code(w.dataset, w.round),
    script:
        "../../scripts/fit.py"
