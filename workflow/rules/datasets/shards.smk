# For a large study. Where these jobs are not planned, `prepare` and `answer` make the passes.
rule read_files:
    """Read some of the files, and keep them as shards."""
    input:
        given("matrix", "stop_words"),
    output:
        directory("results/work/datasets/{name}/passes/read-{part}of{parts}"),
    log:
        "logs/datasets/{name}/passes/read-{part}of{parts}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=4, passes=200, size=plan.size_to_read),
    params:
        settings=lambda w: plan.reading(w.name),
        stamps=stamps("matrix", "stop_words"),
        code=code("datasets/read_files", FITTING),
    script:
        "../../../scripts/datasets/read_files.py"


rule prepare_shards:
    """Prepare some of the shards, as the surveyed samples were prepared."""
    input:
        data=DATA,
        shards=SHARDS,
        passes=lambda w: plan.passes(w.name, "read"),
    output:
        directory("results/work/datasets/{name}/passes/prepared-{part}of{parts}"),
    log:
        "logs/datasets/{name}/passes/prepared-{part}of{parts}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=3, passes=4000),
    params:
        code=code("datasets/prepare_shards", FITTING),
    script:
        "../../../scripts/datasets/prepare_shards.py"


rule shard_pass:
    """Start from the surveyed samples' W, refine it on some of the shards, settle it, or score them."""
    input:
        unpack(pass_reads),
        data=DATA,
        shards=SHARDS,
    output:
        directory("results/work/datasets/{name}/passes/{step}-{part}of{parts}"),
    log:
        "logs/datasets/{name}/passes/{step}-{part}of{parts}.log",
    wildcard_constraints:
        step=r"start|refine\d|settle|score",
    conda:
        ENVIRONMENT
    resources:
        **needs(copies=3, passes=4000, factors=60),
    params:
        **stages("fitting", "survey"),
        answering=lambda w: plan.stage(w.name, "answering", "k", "final_method", "nonzero"),
        code=code("datasets/shard_pass", FITTING),
    script:
        "../../../scripts/datasets/shard_pass.py"
