# For a large study. These jobs fill the folders that `prepare` and `answer` would fill themselves.
rule gather:
    """Read some of the files, fit a first sample, or find what it misses in some of the shards."""
    input:
        matrix=lambda w: made_by_a_rule(w, "matrix"),
        lists=lambda w: made_by_a_rule(w, *plan.read_to_prepare(dataset_of(w))[1:]),
        earlier=lambda w: plan.before(dataset_of(w), w.step),
    output:
        touch("results/work/datasets/{name}/steps/{step,read|sample|search}-{part}of{parts}"),
    log:
        "logs/datasets/{name}/steps/{step}-{part}of{parts}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=4, passes=200, size=plan.size_to_read),
    params:
        settings=lambda w: plan.preparation(dataset_of(w)),
        stamps=lambda w: plan.stamps(dataset_of(w), *plan.read_to_prepare(dataset_of(w))),
        code=code("gather", "data/readers/*.py"),
    script:
        "../../scripts/gather.py"


rule sweep:
    """Start from the survey's W, refine it on some of the shards, or score them."""
    input:
        data=ANNOTATED["data"],
        earlier=lambda w: plan.before(dataset_of(w), w.step),
    output:
        touch(
            "results/work/datasets/{name}/steps/{step,start|refine[0-9]|settle|score}-{part}of{parts}"
        ),
    log:
        "logs/datasets/{name}/steps/{step}-{part}of{parts}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=3, passes=4000),
    params:
        **stages("fitting", "survey", "answering"),
        code=code("sweep", "solvers/methods/*.py"),
    script:
        "../../scripts/sweep.py"
