"""The commands and their options."""

import argparse
from pathlib import Path

from sparsenmf import __version__
from sparsenmf.analysis.settings.dataset import PRESETS
from sparsenmf.solvers.parallel import usable_cores

_FORMATS = (
    "CSV, TSV, xlsx, GCT, RES, mtx, 10x (folder or .h5), h5ad, npy, npz, or a folder of texts"
)


def _cores(text: str) -> int:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError("give a number from 1 up, or all")
    return usable_cores() if text == "all" else int(text)


def _add_settings(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE",
        help=f"any key of docs/config.md, such as {example}; may be repeated",
    )  # fmt: skip


def _add_workflow_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        default=Path("sparsenmf-out"),
        metavar="DIR",
        help="a new or empty folder, or one from an earlier run (default: %(default)s)",
    )
    add(
        "--cores",
        type=_cores,
        default="all",
        metavar="N",
        help="cores to use on this machine (default: all)",
    )
    add("--profile", help="run on a cluster: slurm, generic, or a profile's folder")


def parser() -> argparse.ArgumentParser:
    """Build the parser of all the commands."""
    top = argparse.ArgumentParser(
        prog="sparsenmf", description="Sparse non-negative matrix factorization, A ≈ WH."
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, example: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, epilog=f"Example: sparsenmf {name} {example}"
        )

    run = command(
        "run",
        "Find the groups in a matrix, and write a report.",
        "counts.csv --preset bulk --labels types.csv",
    )
    run.add_argument(
        "matrix",
        type=Path,
        nargs="+",
        metavar="MATRIX",
        help=f"{_FORMATS}; features in rows, except in h5ad. Several files, a pattern, "
        "or a sample sheet with a column of paths are joined",
    )
    run.add_argument("--preset", choices=list(PRESETS), help="a field's usual preparation and loss")
    run.add_argument(
        "--labels",
        type=Path,
        metavar="FILE",
        help="known classes: a table of sample and class, or CLS",
    )
    run.add_argument(
        "--ranks", metavar="2:6", help="the numbers of components to survey and choose from"
    )
    run.add_argument(
        "--k", type=int, help="show this rank instead of the recommended one; keeps the fits"
    )
    run.add_argument(
        "--front", action="store_true", default=None, help="also trace what sparsity costs"
    )
    run.add_argument(
        "--compare", action="store_true", help="also run the papers' comparison of methods on it"
    )
    run.add_argument("--name", help="the data set's folder in the results (default: from MATRIX)")
    _add_settings(run, "negatives=clip or orientation=samples_in_rows")
    _add_workflow_options(run)

    project = command(
        "project", "Score new samples with a saved model.", "model.npz new.csv --out scores.tsv"
    )
    project.add_argument("model", type=Path, metavar="MODEL", help="model.npz from a run")
    project.add_argument(
        "matrix",
        type=Path,
        metavar="MATRIX",
        help="as raw as the first one; features are matched by id or symbol",
    )
    project.add_argument(
        "--out", type=Path, metavar="FILE", help="a new file for the table (default: print it)"
    )
    project.add_argument(
        "--report", type=Path, metavar="DIR", help="a new folder for the cohort's page and tables"
    )
    _add_settings(project, "recentre=true or labels=types.csv")

    assign = command(
        "assign",
        "Say which of a reference's signatures are in each sample, with intervals.",
        "catalogue.tsv --reference cosmic.txt --out exposures",
    )
    assign.add_argument(
        "matrix",
        type=Path,
        nargs="+",
        metavar="MATRIX",
        help="channels or features in rows. Several files, or a pattern, are joined",
    )
    assign.add_argument(
        "--reference",
        type=Path,
        required=True,
        metavar="FILE",
        help="features × components, or a model.npz",
    )
    assign.add_argument(
        "--out",
        type=Path,
        default=Path("sparsenmf-assigned"),
        metavar="DIR",
        help="a new or empty folder (default: %(default)s)",
    )
    assign.add_argument("--cores", type=_cores, default="all", metavar="N", help="default: all")
    _add_settings(assign, "regions=exome or intervals=false")

    reproduce = command(
        "reproduce", "Reproduce both papers, and say which results hold.", "--out papers --cores 2"
    )
    reproduce.add_argument(
        "--data", type=Path, metavar="DIR", help="look here first for allaml/, cns/ and bbcsport/"
    )
    _add_settings(reproduce, "seed=1 or kim_park.restarts=100")
    _add_workflow_options(reproduce)
    return top
