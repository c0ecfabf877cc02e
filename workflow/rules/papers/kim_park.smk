RANKS = KIM_PARK["ranks"]
TABLE3 = KIM_PARK["table3"]
CONSENSUS = KIM_PARK["consensus"]
SWEEPS = KIM_PARK["sweeps"]
FACES = KIM_PARK["faces"]
PUBLISHED = own_file("published/kim_park.yaml")
RESTARTS = max(KIM_PARK["restarts"], KIM_PARK["runs"])
RESTARTS_ON_CNS = max(RESTARTS, CONSENSUS["runs"])  # Table 2 and the consensus share their runs


rule runs:
    """All the restarts of one method, at one weight and rank. A setting reads beta=0.01."""
    input:
        data=MATRIX,
        function=lambda w: user_files.function_files(function_in(KIM_PARK["methods"], w)),
    output:
        "results/work/runs/{data}/{method}/{setting}/k{k}.npz",
    log:
        "logs/runs/{data}/{method}/{setting}/k{k}.log",
    conda:
        ENVIRONMENT
    resources:
        **NEEDS,
    params:
        experiment=lambda w: cell(
            w, RESTARTS_ON_CNS if w.data == "cns" else RESTARTS, KIM_PARK["stopping"]
        ),
        function=lambda w: user_files.function_stamp(function_in(KIM_PARK["methods"], w)),
        code=code("papers/runs", CORE),
    script:
        "../../../scripts/papers/runs.py"


rule kim_park_table1:
    """NMF/DUR, SNMF/L and SNMF/R on the leukaemias, beside the published table."""
    input:
        cells=[
            *runs("allaml", "dur", k=RANKS["allaml"]),
            *runs("allaml", "snmf_l", k=RANKS["allaml"], alpha=KIM_PARK["alphas"]),
            *runs("allaml", "snmf_r", k=RANKS["allaml"], beta=KIM_PARK["betas"]),
            *added_runs("allaml", [RANKS["allaml"]]),
        ],
        data=MATRIX.format(data="allaml"),
        published=PUBLISHED,
    output:
        table(1),
    log:
        "logs/kim_park/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        runs=KIM_PARK["runs"],
        restarts=RESTARTS,
        code=code("papers/kim_park_table", REPORTING),
    script:
        "../../../scripts/papers/kim_park_table.py"


# The same on the tumours of the central nervous system.
use rule kim_park_table1 as kim_park_table2 with:
    input:
        cells=[
            *runs("cns", "dur", k=RANKS["cns"]),
            *runs("cns", "snmf_l", k=RANKS["cns"], alpha=KIM_PARK["alphas"]),
            *runs("cns", "snmf_r", k=RANKS["cns"], beta=KIM_PARK["betas"]),
            *added_runs("cns", [RANKS["cns"]]),
        ],
        data=MATRIX.format(data="cns"),
        published=PUBLISHED,
    output:
        table(2),
    log:
        "logs/kim_park/table2.log",
    localrule: True


# SNMF/PGD against SNMF/R.
use rule kim_park_table1 as kim_park_table3 with:
    input:
        cells=[
            *runs("allaml_scaled", "pgd", k=RANKS["allaml"], s_h=TABLE3["s_h"]),
            *runs("allaml_scaled", "snmf_r", k=RANKS["allaml"], beta=TABLE3["beta"]),
        ],
        data=MATRIX.format(data="allaml_scaled"),
        published=PUBLISHED,
    output:
        table(3),
    log:
        "logs/kim_park/table3.log",
    localrule: True


rule kim_park_figure1:
    """The consensus of NMF/DUR's runs at each rank."""
    input:
        ranks=runs("cns", "dur", k=CONSENSUS["ranks"]),
        data=MATRIX.format(data="cns"),
    output:
        figure("kim_park/figure1", "Kim & Park"),
        tsv="results/kim_park/figure1.tsv",
    log:
        "logs/kim_park/figure1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        runs=CONSENSUS["runs"],
        code=code("papers/kim_park_figure", REPORTING),
    script:
        "../../../scripts/papers/kim_park_figure.py"


# The same for SNMF/R.
use rule kim_park_figure1 as kim_park_figure2 with:
    input:
        ranks=runs("cns", "snmf_r", k=CONSENSUS["ranks"], beta=CONSENSUS["beta"]),
        data=MATRIX.format(data="cns"),
    output:
        figure("kim_park/figure2", "Kim & Park"),
        tsv="results/kim_park/figure2.tsv",
    log:
        "logs/kim_park/figure2.log",
    localrule: True


# And for each setting that the user adds.
use rule kim_park_figure1 as kim_park_consensus with:
    input:
        ranks=lambda w: added_runs("cns", CONSENSUS["ranks"], [ADDED[w.added]]),
        data=MATRIX.format(data="cns"),
    output:
        figure("kim_park/consensus_{added}", "Kim & Park", caption="kim_park/consensus"),
        tsv="results/kim_park/consensus_{added}.tsv",
    log:
        "logs/kim_park/consensus_{added}.log",
    localrule: True


# A sweep needs no spread, so it has only the runs of a mean.
use rule runs as sweep_runs with:
    output:
        "results/work/sweeps/{data}/{method}/{setting}/k{k}.npz",
    log:
        "logs/sweeps/{data}/{method}/{setting}/k{k}.log",
    params:
        experiment=lambda w: cell(w, KIM_PARK["runs"], KIM_PARK["stopping"]),
        code=code("papers/runs", CORE),


SWEPT = {"k": RANKS["allaml"], "folder": "sweeps"}
HEAVIEST = max(SWEEPS["cnmf_beta"])


rule kim_park_sweeps:
    """The runs behind the paper's remarks on SNMF/PGD and CNMF."""
    input:
        allaml_scaled=[
            *runs("allaml_scaled", "snmf_r", k=RANKS["allaml"], beta=TABLE3["beta"]),
            *runs("allaml_scaled", "pgd", **SWEPT, s_h=SWEEPS["pgd_s_h"]),
        ],
        allaml=[
            *runs("allaml", "pgd", **SWEPT, s_h=TABLE3["s_h"]),
            *runs("allaml", "cnmf", **SWEPT, beta=SWEEPS["cnmf_beta"]),
            # With α = 0, W can grow until β is nothing to H. Only with both does the penalty bind.
            *runs("allaml", "cnmf", **SWEPT, alpha=HEAVIEST, beta=HEAVIEST),
        ],
        data=MATRIX.format(data="allaml"),
    output:
        figure("kim_park/pgd_sweep", "Kim & Park"),
        tsv="results/kim_park/sweeps.tsv",
    log:
        "logs/kim_park/sweeps.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("papers/kim_park_sweeps", REPORTING),
    script:
        "../../../scripts/papers/kim_park_sweeps.py"


# One run, which keeps its W.
use rule runs as face_bases with:
    output:
        "results/work/bases/{data}/{method}/{setting}/k{k}.npz",
    log:
        "logs/bases/{data}/{method}/{setting}/k{k}.log",
    params:
        experiment=lambda w: cell(w, 1, FACES["stopping"], "restarts"),
        code=code("papers/runs", CORE),


rule faces:
    """Parts-based bases on the ORL faces. Optional: ask for it by name."""
    input:
        runs("faces", "mu", k=FACES["k"], folder="bases"),
        runs("faces", "snmf_l", k=FACES["k"], folder="bases", alpha=FACES["alphas"]),
    output:
        figure("kim_park/faces", "Kim & Park"),
        tsv="results/kim_park/faces.tsv",
    log:
        "logs/kim_park/faces.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("papers/faces", REPORTING),
    script:
        "../../../scripts/papers/faces.py"
