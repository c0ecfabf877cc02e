"""A block is a named list of experiments, whose runs one `fit` job makes or several share out.

Its recipe is plain values, which Snakemake can compare between runs and hand to a job.
"""

from dataclasses import asdict

from sparsenmf.analysis.components import design
from sparsenmf.analysis.groups.design import Ladders, ladders_for
from sparsenmf.analysis.settings.comparison import Comparing
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.keys import Plain
from sparsenmf.analysis.settings.stages import Fitting
from sparsenmf.experiments import design as compare
from sparsenmf.experiments.experiment import Experiment, largest_rank

Recipe = Plain

# A front and a comparison take their rank from the answer. This stands in for it, to size the jobs.
_STAND_IN = {"classes": 0, "recommended_k": 4, "k": 4}


def listed(experiments: list[Experiment]) -> Recipe:
    """Return the recipe for a fixed list of experiments."""
    return {"experiments": list(map(asdict, experiments))}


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


def _survey_runs(settings: Settings, k: int) -> Recipe:
    """Return the recipe for a rank's runs. One that the user did not name may prove too high."""
    fitting = settings.fitting
    survey = settings.survey
    if k == 1:  # the baseline of the held-out errors needs no restarts
        return listed([design.resamples_at(1, fitting, survey)])
    return listed(design.experiments_at(k, fitting, survey)) | {"is_optional": survey.ranks is None}


def recipe_of(block: str, settings: Settings) -> Recipe:
    """Return the recipe for one of a data set's blocks."""
    fitting = settings.fitting
    shared = Fitting(seed=fitting.seed, survey_samples=fitting.survey_samples)
    if block == "ladders":
        return listed(
            [ladders_for(fitting, settings.survey, settings.answering, settings.steps.tfidf)]
        )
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
        return listed(design.experiments_at(k, fitting, settings.survey))
    return _survey_runs(settings, int(block.removeprefix("k")))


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
    if shape and recipe.get("is_optional"):
        first = experiments[0]
        surveyed = shape[0], min(shape[1], first.fitting.survey_samples)
        return experiments if first.k <= largest_rank(surveyed) else []
    return experiments
