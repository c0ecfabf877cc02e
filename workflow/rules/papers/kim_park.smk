rule kim_park_table:
    """One of Tables 1–3, beside the published one."""
    input:
        unpack(lambda w: study_files(f"table{w.number}")),
        published=own_file("published/kim_park.yaml"),
    output:
        shown("results/kim_park/table{number}.tsv", "kim_park/table", "Kim & Park"),
        multiext("results/kim_park/table{number}", ".md", ".tex"),
    log:
        "logs/kim_park/table{number}.log",
    wildcard_constraints:
        number="[123]",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=lambda w: study(f"table{w.number}"),
        runs=settings["kim_park"]["runs"],
        code=code("kim_park_table"),
    script:
        "../../../scripts/papers/kim_park_table.py"


rule kim_park_figure1:
    """The consensus on CNS at each rank."""
    input:
        **study_files("figure1"),
    output:
        figure("kim_park/figure1", "Kim & Park"),
        tsv="results/kim_park/figure1.tsv",
    log:
        "logs/kim_park/figure1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=study("figure1"),
        code=code("kim_park_figure"),
    script:
        "../../../scripts/papers/kim_park_figure.py"


use rule kim_park_figure1 as kim_park_figure2 with:
    input:
        **study_files("figure2"),
    output:
        figure("kim_park/figure2", "Kim & Park"),
        tsv="results/kim_park/figure2.tsv",
    log:
        "logs/kim_park/figure2.log",
    localrule: True
    params:
        study=study("figure2"),
        code=code("kim_park_figure"),


rule kim_park_sweeps:
    """The runs behind the paper's remarks on SNMF/PGD and CNMF."""
    input:
        **study_files("sweeps"),
    output:
        figure("kim_park/pgd_sweep", "Kim & Park"),
        tsv="results/kim_park/sweeps.tsv",
    log:
        "logs/kim_park/sweeps.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=study("sweeps"),
        code=code("kim_park_sweeps"),
    script:
        "../../../scripts/papers/kim_park_sweeps.py"


rule faces:
    """Parts-based bases on the ORL faces. Optional: ask for it by name."""
    input:
        **study_files("faces"),
    output:
        figure("kim_park/faces", "Kim & Park"),
        tsv="results/kim_park/faces.tsv",
    log:
        "logs/kim_park/faces.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=study("faces"),
        code=code("faces"),
    script:
        "../../../scripts/papers/faces.py"
