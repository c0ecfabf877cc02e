"""A block is a named list of experiments, whose runs one `fit` job makes or several share out.

Its recipe is plain values, which Snakemake can compare between runs and hand to a job.
"""

from dataclasses import asdict

from sparsenmf.compare import design as compare
from sparsenmf.fits.experiment import Experiment, largest_rank
from sparsenmf.groups.design import Ladders, ladders_for
from sparsenmf.rank import design
from sparsenmf.settings.comparison import Comparing
from sparsenmf.settings.dataset import Settings
from sparsenmf.settings.keys import Plain
from sparsenmf.settings.stages import Fitting

Recipe = Plain

# A front and a comparison take their rank from the answer. This stands in for it, to size the jobs.
_STAND_IN = {"classes": 0, "recommended_k": 4, "k": 4}


def listed(experiments: list[Experiment]) -> Recipe:
    """Return the recipe for a fixed list of experiments."""
    return {"experiments": list(map(asdict, experiments))}


def first_round(settings: Settings) -> list[str]:
    """Name the blocks of the survey that are known beforehand, the longest first."""
    ranks = {1, *design.first_ranks(settings.survey)}
    return ["ladders", *(f"k{k}" for k in sorted(ranks, reverse=True))]


def for_given_k(settings: Settings) -> list[str]:
    """Name the block that fits the user's `k`, unless the survey is sure to make all its runs."""
    k = settings.answering.k
    survey = settings.survey
    has_all_restarts = survey.first_restarts >= survey.restarts
    has_all = has_all_restarts and survey.first_resamples >= survey.resamples
    is_surveyed = survey.ranks is not None and k in design.first_ranks(survey)
    return [f"given{k}"] if k and not (is_surveyed and has_all) else []


def _first_runs(settings: Settings, k: int) -> Recipe:
    """Return the recipe for a rank's first runs. A search skips a rank that is too high."""
    fitting = settings.fitting
    survey = settings.survey
    if k == 1:  # the baseline has all its resamples, and needs no restarts
        return listed([design.resamples_at(1, fitting, survey)])
    experiments = design.experiments_at(k, fitting, survey, is_whole=False)
    return listed(experiments) | {"is_searched": survey.ranks is None}


def recipe_of(block: str, settings: Settings) -> Recipe:
    """Return the recipe for one of a data set's blocks."""
    fitting = settings.fitting
    shared = Fitting(seed=fitting.seed, survey_samples=fitting.survey_samples)
    if block == "ladders":
        return listed([ladders_for(fitting, settings.survey, settings.answering)])
    if block == "front":
        return {"front": asdict(shared)}
    if block in ("compare", "consensus"):
        comparison = settings.comparing.comparison
        assert comparison
        compared = compare.Design.of(comparison, shared, comparison.k or 2)
        if block == "consensus":
            return listed(compared.at_every_rank)
        if comparison.k:
            return listed(compared.at_one_rank)
        return {"compare": asdict(comparison) | {"consensus": None}, "fitting": asdict(shared)}
    if block.startswith("given"):
        k = int(block.removeprefix("given"))
        return listed(design.experiments_at(k, fitting, settings.survey, is_whole=True))
    return _first_runs(settings, int(block.removeprefix("k")))


def needs_answer(recipe: Recipe) -> bool:
    """Return whether a block takes its rank from the answer's summary."""
    return "experiments" not in recipe


def experiments_of(
    recipe: Recipe, summary: Plain = _STAND_IN, shape: tuple[int, int] | None = None
) -> list[Experiment]:
    """List a recipe's experiments. Only a job knows the answer's `summary` and the `shape`."""
    if "front" in recipe:
        return compare.answers_front(Fitting(**recipe["front"]), summary["k"])
    if "compare" in recipe:
        comparing = Comparing(recipe["compare"])
        compared = compare.Design.for_answer(comparing, Fitting(**recipe["fitting"]), summary)
        assert compared
        return compared.at_one_rank
    experiments = [
        (Ladders if each["run_type"] == "ladders" else Experiment).from_plain(each)
        for each in recipe["experiments"]
    ]
    if shape and recipe.get("is_searched"):
        first = experiments[0]
        surveyed = shape[0], min(shape[1], first.fitting.survey_samples)
        return experiments if first.k <= largest_rank(surveyed) else []
    return experiments
