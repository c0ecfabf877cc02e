"""A round is the experiments that a data set's `fit` jobs share out between them.

Its recipe is plain values, which Snakemake can compare between runs and hand to a job.
"""

from dataclasses import asdict

from sparsenmf.compare.design import Design
from sparsenmf.fits.experiment import Experiment
from sparsenmf.groups.design import Ladders, ladders_for
from sparsenmf.rank import design
from sparsenmf.settings.comparison import Comparing
from sparsenmf.settings.dataset import Settings
from sparsenmf.settings.keys import Plain
from sparsenmf.settings.stages import Fitting, Survey

Recipe = Plain

# Some rounds take their ranks from what an earlier job wrote. Until then this stands in for it,
# to size the jobs. No file's name depends on it, so Snakemake needs no checkpoint.
STAND_IN = {"classes": 0, "recommended_k": 4, "ranks": design.HIGH_RANKS[:2], "shape": None}


def listed(experiments: list[Experiment]) -> Recipe:
    """Return the recipe for a fixed list of experiments."""
    return {"experiments": list(map(asdict, experiments))}


def survey(settings: Settings, is_second: bool = False) -> Recipe:
    """Return the recipe for a round of the survey. The first also fits a `k` that it lacks."""
    k = settings.answering.k
    ladders = ladders_for(settings.fitting, settings.survey, settings.answering)
    has_k = is_second or not k or k in design.first_ranks(settings.survey)
    return {
        "fitting": asdict(settings.fitting),
        "survey": asdict(settings.survey),
        "besides": [] if has_k else [k],
        "is_second": is_second,
        "ladders": [] if is_second else [asdict(ladders)],
    }


def comparison(settings: Settings) -> Recipe:
    """Return the recipe for a comparison, whose rank may be known only when its jobs run."""
    fitting = settings.fitting
    shared = {"seed": fitting.seed, "survey_samples": fitting.survey_samples}
    return {"comparing": asdict(settings.comparing), "fitting": shared}


def experiments_of(recipe: Recipe, found: Plain = STAND_IN) -> list[Experiment]:
    """List a recipe's experiments.

    `found` is what an earlier job wrote, and the matrix's `shape`.
    """
    if "experiments" in recipe:
        return list(map(Experiment.from_plain, recipe["experiments"]))
    if "comparing" in recipe:
        comparing = Comparing(**recipe["comparing"])
        compared = Design.for_answer(comparing, Fitting(**recipe["fitting"]), found)
        return compared.experiments if compared else []
    survey = Survey(**recipe["survey"])
    ranks = found["ranks"] if recipe["is_second"] else design.first_ranks(survey, found["shape"])
    ranks = [*ranks, *recipe["besides"]]
    surveyed = design.experiments_at(ranks, Fitting(**recipe["fitting"]), survey)
    return [*map(Ladders.from_plain, recipe["ladders"]), *surveyed]
