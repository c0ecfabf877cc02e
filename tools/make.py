"""What `make` runs: the whole workflow in the checkout, with progress and a summary."""

import sys
from pathlib import Path

from sparsenmf.errors import InputError
from sparsenmf.pipeline.events import FINDINGS, ONLY_DATA_MISSING, print_findings, read
from sparsenmf.pipeline.launch import only_run, run_snakemake

_LOG = Path("logs/snakemake.log")
_INCOMPLETE = """
**********************************************************************
NOT EVERYTHING WAS MADE. The data sets above could not be downloaded.
Their tables and figures, the scorecard and the report are missing.
**********************************************************************"""


def main(arguments: list[str]) -> int:
    """Run the workflow, and return its status. Only data that cannot be had is not fatal."""
    try:
        with only_run(Path.cwd(), _LOG.parent):
            run_snakemake(arguments, Path(), _LOG)
    except InputError as error:
        print(error, file=sys.stderr)
        if not ONLY_DATA_MISSING.exists():
            return 1
        print(_INCOMPLETE, file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    print_findings(map(Path, read(FINDINGS)))
    print(f"\nEach job's details are in {_LOG}.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
