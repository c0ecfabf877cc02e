"""Which runs go into which file.

A *block* is a named list of a survey's experiments, whose runs one `fit` job makes or several share
out. Its recipe is plain values, which Snakemake can compare between runs and hand to a job. A
comparison and a front have a file for each *cell*, as the papers do.
"""

from dataclasses import asdict
from typing import NamedTuple

from sparsenmf.analysis.settings import design
from sparsenmf.analysis.settings.comparison import Design, answers_front
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.design import ladders_for
from sparsenmf.analysis.settings.thresholds import largest_rank
from sparsenmf.data.keys import Plain
from sparsenmf.experiments.design import Experiment

Recipe = Plain

_NOT_YET_FOUND = 0  # the rank of a cell that takes it from the answer


def known_beforehand(settings: Settings) -> list[str]:
    """Name the blocks that depend on no result, the longest first."""
    surveyed = design.surveyed_ranks(settings.survey)
    ranks = {1, *surveyed} if surveyed else set()
    return ["ladders", *(f"k{k}" for k in sorted(ranks, reverse=True))]


def for_given_k(settings: Settings) -> list[str]:
    """Name the block that adds the user's `k` to a survey, unless that is among its `ranks`."""
    k = settings.answering.k
    survey = settings.survey
    is_listed = survey.ranks is not None and k in design.surveyed_ranks(survey)
    return [f"given{k}"] if k and survey.is_asked_for and not is_listed else []


def recipe_of(block: str, settings: Settings) -> Recipe:
    """Return the recipe for one of a data set's blocks."""
    fitting = settings.fitting
    survey = settings.survey
    is_optional = False
    if block == "ladders":
        experiments = [ladders_for(fitting, survey, settings.answering, settings.steps.tfidf)]
    elif block == "k1":  # the baseline of the held-out errors needs no restarts
        experiments = [design.resamples_at(1, fitting, survey)]
    elif block.startswith("given"):
        experiments = design.experiments_at(int(block.removeprefix("given")), fitting, survey)
    else:
        experiments = design.experiments_at(int(block.removeprefix("k")), fitting, survey)
        is_optional = survey.ranks is None  # a rank that the user did not name may prove too high
    return {"experiments": list(map(asdict, experiments)), "is_optional": is_optional}


def experiments_of(recipe: Recipe, shape: tuple[int, int] | None = None) -> list[Experiment]:
    """List a recipe's experiments. Only a job knows the matrix's `shape`."""
    experiments = list(map(Experiment.from_plain, recipe["experiments"]))
    if shape and recipe["is_optional"]:
        first = experiments[0]
        surveyed = shape[0], min(shape[1], first.fitting.survey_samples)
        return experiments if first.k <= largest_rank(surveyed) else []
    return experiments


class Cell(NamedTuple):
    """The wildcards of one experiment's file. `k` is a number, or names a rank of the answer's."""

    folder: str
    method: str
    setting: str
    k: str


def _cell(experiment: Experiment, folder: str, found: str) -> Cell:
    k = found if experiment.k == _NOT_YET_FOUND else str(experiment.k)
    return Cell(folder, experiment.fitting.method, experiment.setting, k)


def cells_by_part(settings: Settings) -> dict[str, dict[Cell, Experiment]]:
    """Return the cells that the answer's "front", and each part of a comparison, reads."""
    search, rank_one = answers_front(settings.fitting, _NOT_YET_FOUND)
    parts = {"front": {_cell(each, "front", "_answer"): each for each in (search, rank_one)}}
    if comparison := settings.comparing.comparison:
        compared = Design.at_rank(comparison, settings.fitting, comparison.k or _NOT_YET_FOUND)
        for part, experiments in compared.parts.items():
            parts[part] = {}
            for each in experiments:
                # A front's fits stop by another rule than the table's, so they share no file.
                is_of_fronts = part == "fronts" or part.startswith("heatmaps")
                folder = "front" if each == rank_one else "fronts" if is_of_fronts else "runs"
                parts[part][_cell(each, folder, "_compared")] = each
    return parts


def experiment_in(cell: Cell, settings: Settings) -> Experiment:
    """Return a cell's experiment, with the most runs that any part reads of it."""
    wanted = [cells[cell] for cells in cells_by_part(settings).values() if cell in cells]
    return max(wanted, key=lambda experiment: experiment.runs)
