"""The stage that turns the rough fits into the result at one rank, for some kind of data."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from sparsenmf.analysis.components.choice import Recommendation, recommend, usual_rank
from sparsenmf.analysis.components.overfit import Overfit
from sparsenmf.analysis.findings.flags import Flag, is_one_sample
from sparsenmf.analysis.findings.survival import kept_ratios
from sparsenmf.analysis.groups.grouping import Grouping, find_groups
from sparsenmf.analysis.model.first_cohort import FirstCohort
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.model.scoring import scored_study
from sparsenmf.analysis.model.solution import FitInMemory, Solution, solve
from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.cells import AXES, IDS
from sparsenmf.analysis.settings.design import ladders_for
from sparsenmf.analysis.settings.nouns import Nouns, nouns_for
from sparsenmf.analysis.settings.stages import Answering, Sheets, Survey
from sparsenmf.analysis.settings.thresholds import STABLE_FROM
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.analysis.survey.ranks import RankSummary, summary_at, survey_ranks
from sparsenmf.analysis.survey.store import Store
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting
from sparsenmf.progress import announce
from sparsenmf.solvers.parallel import together

Kind = Literal["genes", "topics", "signatures", "spectra", "images"]
_SHORTEST_SPECTRUM = 10


def axis_of(features: list[str]) -> np.ndarray | None:
    """Return the ids as numbers, if they are in order.

    Sorted gene ids rise by uneven whole steps.
    """
    try:
        axis = np.array([name.replace(",", ".") for name in features], float)
    except ValueError:
        return None
    steps = np.diff(axis)
    if len(axis) < _SHORTEST_SPECTRUM or not ((steps > 0).all() or (steps < 0).all()):
        return None
    is_even = np.quantile(abs(steps), 0.9) <= 2 * np.median(abs(steps))
    return axis if is_even or (axis % 1).any() else None


def image_shape_of(data: Prepared, given: list[int] | None) -> tuple[int, int] | None:
    """Return the height and width of the samples if they are images, and check them."""
    shape = given or data.names.image_shape
    if not shape:
        return None
    pixels = len(data.preparation.statistics["kept"])
    if shape[0] * shape[1] != pixels:
        raise InputError(
            f"`image_shape: {shape}` has {shape[0] * shape[1]:,} pixels, but {data.names.source} "
            f"has {pixels:,} features. Give the height and the width."
        )
    return shape[0], shape[1]


def _look_like_spectra(data: Prepared) -> bool:
    """Return whether the ids are an axis, and not the numbers of probes or of rows."""
    axis = axis_of(data.features)
    if axis is None or (axis % 1).any() or AXES.fullmatch(data.names.corner):
        return axis is not None
    return axis.min() > 1 and not (data.names.corner and IDS.fullmatch(data.names.corner))


def kind_of(data: Prepared, image_shape: tuple[int, int] | None) -> Kind:
    """Return the kind that the preset or `kind` declares, or else the one that the ids show."""
    if image_shape:
        return "images"
    if declared := data.origin.reading.get("kind"):
        return declared
    if data.names.are_words or data.preparation.steps.tfidf:
        return "topics"
    if channels.mutation_class(data.features):
        return "signatures"
    return "spectra" if _look_like_spectra(data) else "genes"


@dataclass(frozen=True)
class Result:
    """All that was found at one rank: the solution, the groups, and the evidence for both.

    `overfit` has the fits that the recommendation is from. `ranks` is empty without a survey.
    `found_groups` shows the recommended level, and `grouping` the one that `groups` asks for.
    `report.tables.tabulated` fills in the fields from `tables` on. `names` has those that a
    reference or a gene set gave to components and groups.
    `warnings` are about what is shown, and `problems` has those of the survey's runs as well.
    """

    data: Prepared
    fitting: Fitting
    answering: Answering
    sheets: Sheets
    settings_digest: str
    kind: Kind
    recommendation: Recommendation
    overfit: Overfit
    ranks: dict[int, RankSummary]
    solution: Solution
    found_groups: Grouping
    grouping: Grouping
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    flags: list[Flag] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def k(self) -> int:
        """The number of components."""
        return len(self.solution.H)

    @cached_property
    def model(self) -> Model:
        """The solution's model, with the groups and a summary of the samples added."""
        model = self.solution.model
        shown = self.grouping.shown
        groups = np.array([level.surveyed for level in (shown, *self.grouping.others)])
        first_cohort = FirstCohort.summarising(
            self.data,
            self.data.distinct(self.fitting),
            model.W,
            self.solution.H,
            shown.groups,
            shown.evidence.confidence,
            self.kind,
            self.sheets.single_cells,
        )
        ratios = kept_ratios(self.tables["cox"]) if "cox" in self.tables else {}
        return replace(
            model,
            atlas=self.grouping.atlas,
            surveyed_groups=groups,
            first_cohort=replace(first_cohort, names=self.names, hazard_ratios=ratios),
        )

    @property
    def nouns(self) -> Nouns:
        """What readers call this data's samples, features and components."""
        return nouns_for(self.kind, "kind" in self.data.origin.reading, self.sheets.single_cells)

    @property
    def flagged(self) -> list[str]:
        """The groups and components that may be artefacts."""
        return list(dict.fromkeys(flag.owner for flag in self.flags))

    @property
    def depth_is_technical(self) -> bool:
        """Whether a sample's total is incidental. A tumour's, a spectrum's or an image's is not."""
        return self.kind in ("genes", "topics")

    @property
    def lead(self) -> str:
        """What the report starts with: "groups" or "components"."""
        return self.answering.subject or ("groups" if self.kind == "genes" else "components")

    @property
    def rank_evidence(self) -> str:
        """The support for the recommended rank. The final fit can lose what the rough one had."""
        advice = self.recommendation
        if advice.dimensions == 1:
            return "none"
        solution = self.solution
        is_doubtful = solution.stability.min() < STABLE_FROM or is_one_sample(solution.H).any()
        if advice.grounds != "agreement" or (self.k == advice.k and is_doubtful):
            return "weak"
        return "clear"

    @property
    def evidence(self) -> str:
        """The evidence for the rank where components lead, and else, or in texts, for groups."""
        is_about_texts = self.kind == "topics" and self.answering.subject is None
        if self.lead == "components" and not is_about_texts:
            return self.rank_evidence
        if self.grouping.recommended.count == 1:
            return "none"
        return "clear" if self.grouping.recommended.is_clear else "weak"


def conclude(
    store: Store,
    shards: Shards | None,
    overfit: Overfit,
    fitting: Fitting,
    survey: Survey,
    answering: Answering,
    sheets: Sheets,
    settings_digest: str,
    earlier: Result | None = None,
) -> Result:
    """Solve at the answer's rank, and find the groups.

    `earlier` is a result that differs only in `k` or `groups`, whose work is used again.
    """
    kind = kind_of(store.data, image_shape_of(store.data, answering.image_shape))
    usual = usual_rank(overfit, survey)
    k = answering.k or usual
    recommendation = recommend(overfit, survey)

    def solved() -> tuple[Prepared, Solution]:
        if earlier and earlier.k == k:
            return earlier.data, earlier.solution
        announce(f"Making the final fit, at k = {k}")
        fit = FitInMemory.from_overfit(store.data, overfit, k, fitting, answering, store.threads)
        solution = solve(fit, shards, fitting, answering)
        return scored_study(shards, store.data, solution) if shards else (store.data, solution)

    def grouped() -> Grouping:
        if earlier:
            return earlier.found_groups
        has_structure = recommendation.grounds not in ("no structure", "unstable")
        ladders = ladders_for(fitting, survey, answering, store.data.preparation.steps.tfidf)
        return find_groups(store.data, shards, store.runs(ladders), has_structure, store.threads)

    of_components, found = together(solved, grouped, store.threads)
    data, solution = of_components
    surveyed = survey_ranks(store, fitting, survey, [usual, k])
    return Result(
        data=data,
        fitting=fitting,
        answering=answering,
        sheets=sheets,
        settings_digest=settings_digest,
        kind=kind,
        recommendation=recommendation,
        overfit=overfit,
        ranks={rank: summary_at(rank, store, fitting, survey) for rank in surveyed},
        solution=solution,
        found_groups=found,
        grouping=found.showing(answering.groups, data.names.source),
    )
