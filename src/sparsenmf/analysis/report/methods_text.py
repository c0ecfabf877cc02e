"""The methods of an analysis, in the order in which they ran, for a user to adapt.

The sentences speak of samples, features and components, and get the reader's nouns at the end.
"""

import pandas as pd

from sparsenmf import __version__
from sparsenmf.analysis.report.citations import OF_METHODS
from sparsenmf.analysis.report.names import listed
from sparsenmf.analysis.report.nouns import NOUNS
from sparsenmf.analysis.report.preparation_text import preparation_text
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.analysis.settings.comparison import Design
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.stages import Answering
from sparsenmf.analysis.settings.thresholds import HALVED_FROM, REFITS, STABLE_FROM
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import some_of
from sparsenmf.experiments.design import Experiment
from sparsenmf.solvers.registry import METHODS, Options

_SEARCHES = {
    "budget": "by lowering a limit on the number of non-zero scores in steps",
    "psa": "by Pareto simulated annealing (Foley et al. 2010)",
}


def _method(name: str, options: Options) -> str:
    loss = "the Kullback–Leibler loss" if METHODS[name].loss == "kl" else "least squares"
    facts = [loss, *(f"{key} = {value}" for key, value in options.items()), OF_METHODS.get(name)]
    return f"{METHODS[name].title} ({'; '.join(filter(None, facts))})"


def _choosing(settings: Settings, summary: Summary) -> list[str]:
    surveyed = summary["surveyed_samples"]
    on_part = f" to {surveyed:,} of the samples" if surveyed < summary["samples"] else ""
    rough = "kl" if METHODS[settings.fitting.method].loss == "kl" else "hals"
    gain = settings.survey.min_gain
    each = f", each gaining {gain:.0%} of the earlier ones' mean gain" if gain else ""
    among = "" if settings.survey.ranks is None else ", among the values of k given below"
    used = "" if summary["k"] == summary["recommended_k"] else f"; we used k = {summary['k']}"
    return [
        "Bi-cross-validation of the SVD (Owen and Perry 2009) gave the number of dimensions that "
        f"predict held-out data{each}.",
        f"We made a rough fit{on_part} by {_method(rough, {})}, with spare components to merge "
        "(after Guo and Holy 2025) where there were samples enough.",
        f"We made the same fit to {REFITS} random halves of the samples (five sixths, if under "
        f"{HALVED_FROM} are distinct).",
        "A component's stability was the mean correlation, in the samples that those fits had not "
        "seen, of its share and of its contrast with its nearest larger neighbour.",
        "The least stable component was merged into that neighbour until every stability reached "
        f"{STABLE_FROM} and k was at most the number of dimensions{among}.",
        f"That rule gave k = {summary['recommended_k']}{used}.",
    ]


def _surveying(settings: Settings, survey: pd.DataFrame) -> str:
    if not settings.survey.is_asked_for:
        return ""
    return (
        f"With k = {listed(list(map(str, survey.k)))}, we also made {survey.restarts.max()} "
        f"restarts and {survey.resamples.max()} held-out fits, for their consensus (Brunet et al. "
        "2004) and their error."
    )


def _fitting(settings: Settings, summary: Summary, survey: pd.DataFrame) -> list[str]:
    fitting = settings.fitting
    answering = settings.answering
    final = _method(fitting.method, fitting.options)
    sentences = [
        "We found components by non-negative matrix factorization (Lee and Seung 1999), with "
        f"sparsenmf {__version__} and the seed {fitting.seed}.",
        *_choosing(settings, summary),
        _surveying(settings, survey),
        f"The merged components started the final fit, by {final}.",
        "We measured their stability again after that.",
    ]
    if answering.final_method:
        sentences.append(f"That fit was continued with {_method(answering.final_method, {})}.")
    if answering.nonzero:
        sentences.append(
            f"At most {answering.nonzero:.0%} of the scores were allowed to be non-zero."
        )
    by_kind = {
        "genes": (
            "Each component's features were ranked by regressing their standardised values on the "
            "samples' shares of the components (Kotliar et al. 2019)."
        ),
        "topics": (
            "Each component's features were ranked by their weight and their specificity. Its "
            "coherence is the mean NPMI (Bouma 2009) of its ten leading features."
        ),
    }
    sentences.append(by_kind.get(summary["kind"], ""))
    if answering.reference is not None:
        sentences.append(
            "The components were compared with those of a reference by their cosine similarity."
        )
        are_counts = summary["kind"] == "signatures"
        sentences.append(assignment_method(vars(answering), are_counts, has_intervals=False))
    return sentences


def _grouping(settings: Settings, summary: Summary) -> list[str]:
    sentences = [
        "To find groups, we described each sample by the square roots of its shares in further "
        "factorizations, with k from 2 up to at most 32.",
        "We linked each sample to its nearest neighbours, found communities at several "
        "resolutions (Blondel et al. 2008), and took those with the best silhouette.",
    ]
    if settings.sampling.rare_kinds:
        sentences.append("Small, isolated communities were counted as groups of their own.")
    sentences.append(
        "The groups were tested by repeating the grouping on random four fifths of the samples. "
        "If the repeats did not support them, we took any supported division with the nearest "
        "number of groups, preferring those with as good a silhouette."
    )
    if summary["groups"] != summary["recommended_groups"]:
        sentences.append(
            f"In their place we used {summary['groups']} groups, from those communities or from "
            "k-means, whichever had the better silhouette."
        )
    method = {"t-SNE": "t-SNE (van der Maaten and Hinton 2008)", "PCA": "PCA"}[
        summary["map_method"]
    ]
    return [
        *sentences,
        "A feature was called a marker of a group if its mean was at least twice that in the "
        "other samples, and it correlated with membership at 0.2 or more, beyond chance.",
        f"The map was made from the same description of the samples, by {method}.",
    ]


def _tests(settings: Settings) -> list[str]:
    sheets = settings.sheets
    sentences = []
    if settings.answering.gene_sets:
        sentences.append(
            f"The {settings.answering.markers} leading genes of each component and group were "
            "tested for overlap with gene sets by the hypergeometric test, among those measured."
        )
    if sheets.donor:
        sentences.append(
            "Shares were averaged in each donor and condition, and those means were compared by "
            "linear models, within donors where they had several conditions."
        )
    elif sheets.lack_replicates:
        sentences.append("Cells are not independent replicates, so we give no p-values for them.")
    else:
        sentences.append(
            "The components and groups were tested against the samples' totals and any columns of "
            "the sample sheet, by Spearman's correlation or the Kruskal–Wallis test. Small groups "
            "had exact or permutation tests."
        )
    if sheets.survival:
        covariates = sheets.survival.get("covariates")
        adjusted = f", adjusted for {some_of(covariates, len(covariates))}" if covariates else ""
        sentences.append(
            "Survival (Kaplan and Meier 1958) was compared between groups by the log-rank test, "
            f"and hazard ratios came from proportional hazards models (Cox 1972){adjusted}."
        )
    if settings.answering.gene_sets or not sheets.lack_replicates:
        sentences.append("Tests were corrected for their number (Benjamini and Hochberg 1995).")
    if cohorts := list(settings.validating.cohorts):
        sentences.append(
            f"We scored the further samples of {some_of(cohorts, len(cohorts))} with the same "
            "preparation and the fixed components, and gave each the group of its nearest fitted "
            "samples."
        )
    return sentences


def _methods_of(experiments: list[Experiment]) -> str:
    names = dict.fromkeys(each.fitting.method for each in experiments)
    return listed([_method(name, {}) for name in names])


def _comparison(settings: Settings, design: Design | None) -> list[str]:
    sentences = []
    if settings.tracing.points:
        sentences.append(
            f"We traced the trade-off between the fit and its sparsity {_SEARCHES['budget']}."
        )
    if design and design.table:
        sentences.append(
            f"Following Kim and Park 2007, we compared {_methods_of(design.table)} at k = "
            f"{design.table[0].k}, by the means of {design.runs} runs from random starts."
        )
    if design and design.consensus:
        runs = [each for experiments in design.consensus.values() for each in experiments]
        ranks = listed([str(k) for k in sorted({each.k for each in runs})])
        sentences.append(
            f"Consensus matrices (Brunet et al. 2004) were made from {runs[0].runs} runs of "
            f"{_methods_of(runs)} at k = {ranks}."
        )
    if design and design.searches:
        ways = [
            _SEARCHES.get(name) or f"by varying the options of {_method(name, {})}"
            for name in design.searches
        ]
        sentences.append(
            "Following Foley et al. 2010, we compared fronts of fit against sparsity, found "
            f"{listed(ways)}."
        )
    return sentences


def assignment_method(keys: Plain, are_counts: bool, has_intervals: bool) -> str:
    """Describe how a reference was assigned, under the keys `regions` and `exclude_signatures`."""
    sentences = []
    if keys["regions"] == "exome":
        sentences.append(
            "The reference was converted from the genome's trinucleotide frequencies to the "
            "exome's."
        )
    if excluded := Answering(exclude_signatures=keys["exclude_signatures"]).excluded:
        sentences.append(f"We left out {some_of(excluded, len(excluded))}.")
    noise = "quasi-Poisson" if are_counts else "Gaussian"
    sentences.append(
        f"Each sample was given the set of the reference's components with the highest marginal "
        f"likelihood, under {noise} noise and with each component's frequency in the cohort as its "
        "prior."
    )
    if are_counts:
        sentences.append(
            "A misfit that the samples shared was absorbed by adjusting the reference's profiles, "
            "and a signature that stood out from the misfit in no sample got no support from the "
            "cohort."
        )
    if has_intervals:
        sentences.append(
            "The 95% intervals came from a Metropolis walk over the sets. For an absent component, "
            "the upper end was at least the amount that the sample's own values could not exclude."
        )
    return " ".join(sentences)


def methods_text(
    settings: Settings, summary: Summary, survey: pd.DataFrame, design: Design | None
) -> list[str]:
    """Return the paragraphs."""
    paragraphs = [
        preparation_text(settings, summary),
        _fitting(settings, summary, survey),
        _grouping(settings, summary),
        _tests(settings),
        _comparison(settings, design),
    ]
    nouns = NOUNS[summary["nouns"]]
    return [nouns.said(" ".join(filter(None, each))) for each in paragraphs if each]
