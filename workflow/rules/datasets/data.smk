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
        code=code("datasets/generate_example", FITTING),
    script:
        "../../../scripts/datasets/generate_example.py"


rule prepare:
    """Read a matrix and prepare it. A large one stays in shards."""
    input:
        unpack(lambda w: plan.inputs(user_files.as_input, w.name, *plan.read_to_prepare(w.name))),
        passes=lambda w: plan.passes(w.name, "read"),
    output:
        data=DATA,
        shards=directory(SHARDS),
        witness=touch(witness_path("datasets/{name}")),
    log:
        "logs/datasets/{name}/prepare.log",
    conda:
        ENVIRONMENT
    threads: lambda w: 4 if plan.passes(w.name, "read") else 1
    resources:
        **needs(copies=4, passes=200, size=plan.size_to_read),
    params:
        settings=lambda w: plan.preparation(w.name),
        stamps=lambda w: plan.stamps(w.name, *plan.read_to_prepare(w.name)),
        code=code("datasets/prepare", FITTING),
    script:
        "../../../scripts/datasets/prepare.py"


rule annotate:
    """Match the labels and the sample sheet to the samples."""
    input:
        given("labels", "sample_sheet"),
        data=DATA,
        shards=SHARDS,
    output:
        "results/work/datasets/{name}/annotations.npz",
    log:
        "logs/datasets/{name}/annotate.log",
    priority: 1  # a mistake here should show before the fits start
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stages("sheets"),
        stamps=stamps("labels", "sample_sheet"),
        code=code("datasets/annotate", FITTING),
    script:
        "../../../scripts/datasets/annotate.py"


rule check_reference:
    """Match the reference to the features, and ask what was sequenced if that matters."""
    input:
        given("reference"),
        data=DATA,
    output:
        MATCHED_REFERENCE,
    log:
        "logs/datasets/{name}/check_reference.log",
    priority: 1  # a question here should come before the fits start
    localrule: True
    conda:
        ENVIRONMENT
    params:
        matching=reference_keys,
        stamps=stamps("reference"),
        code=code("datasets/check_reference", FITTING),
    script:
        "../../../scripts/datasets/check_reference.py"
