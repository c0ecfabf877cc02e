"""What `make` runs: the whole workflow in the checkout, with progress and a summary."""

import sys
from pathlib import Path

from sparsenmf.cli.main import print_verdicts
from sparsenmf.errors import InputError
from sparsenmf.pipeline.events import ONLY_DATA_MISSING
from sparsenmf.pipeline.launch import run_snakemake

_LOG = Path("logs/snakemake.log")
_INCOMPLETE = """
**********************************************************************
NOT EVERYTHING WAS MADE. The data sets named above could not be had.
Left out: their tables and figures, the scorecard and the report.
**********************************************************************"""


def main(arguments: list[str]) -> int:
    """Run the workflow, and return its status. Only data that cannot be had is not fatal."""
    try:
        run_snakemake(arguments, Path(), _LOG)
    except InputError as error:
        print(error, file=sys.stderr)
        if not ONLY_DATA_MISSING.exists():
            return 1
        print(_INCOMPLETE, file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    else:
        if Path("results/scorecard.tsv").exists():
            print_verdicts(Path("results/scorecard.tsv"))
    results = Path("results")
    print(
        "Open:", *results.glob("report.html"), *results.glob("datasets/*/report.html"), sep="\n  "
    )
    print(f"Each job's details are in {_LOG}.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
