"""The methods of an analysis, in the order in which they ran, and the works that they cite.

Throughout, `n` has the reader's nouns.
"""

import pandas as pd

from sparsenmf import __version__
from sparsenmf.analysis.report.names import listed
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.analysis.settings.comparison import Design
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.nouns import NOUNS, Nouns
from sparsenmf.analysis.settings.stages import Answering, Steps
from sparsenmf.analysis.settings.thresholds import HALVED_FROM, REFITS, STABLE_FROM
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import some_of
from sparsenmf.experiments.design import Experiment
from sparsenmf.experiments.report.names import MEANINGS
from sparsenmf.solvers.registry import METHODS, Options, function_title

_WORKS = {
    "Lee and Seung 1999": (
        "Learning the parts of objects by non-negative matrix factorization. Nature 401:788."
    ),
    "Lee and Seung 2001": "Algorithms for non-negative matrix factorization. NIPS 13:556.",
    "Kim and Park 2007": (
        "Sparse non-negative matrix factorizations via alternating non-negativity-constrained "
        "least squares for microarray data analysis. Bioinformatics 23:1495."
    ),
    "Kim and Park, manuscript": (
        "Sparse non-negative matrix factorizations via alternating non-negativity-constrained "
        "least squares. College of Computing, Georgia Institute of Technology."
    ),
    "Cichocki and Phan 2009": (
        "Fast local algorithms for large scale nonnegative matrix and tensor factorizations. "
        "IEICE Trans. Fundamentals E92-A:708."
    ),
    "Hoyer 2004": "Non-negative matrix factorization with sparseness constraints. JMLR 5:1457.",
    "Owen and Perry 2009": (
        "Bi-cross-validation of the SVD and the nonnegative matrix factorization. Ann. Appl. "
        "Stat. 3:564."
    ),
    "Guo and Holy 2025": (
        "An optimal pairwise merge algorithm improves the quality and consistency of nonnegative "
        "matrix factorization. IEEE Trans. Signal Process., doi:10.1109/TSP.2025.3585893."
    ),
    "Kotliar et al. 2019": (
        "Identifying gene expression programs of cell-type identity and cellular activity with "
        "single-cell RNA-Seq. eLife 8:e43803."
    ),
    "Blondel et al. 2008": (
        "Fast unfolding of communities in large networks. J. Stat. Mech. P10008."
    ),
    "Bouma 2009": (
        "Normalized (pointwise) mutual information in collocation extraction. Proc. GSCL, 31."
    ),
    "van der Maaten and Hinton 2008": "Visualizing data using t-SNE. JMLR 9:2579.",
    "Brunet et al. 2004": (
        "Metagenes and molecular pattern discovery using matrix factorization. PNAS 101:4164."
    ),
    "Foley et al. 2010": (
        "Optimizing conflicting objectives in NMF using Pareto simulated annealing. Proc. 21st "
        "Irish Conference on Artificial Intelligence and Cognitive Science."
    ),
    "Cox 1972": "Regression models and life-tables. J. R. Stat. Soc. B 34:187.",
    "Kaplan and Meier 1958": "Nonparametric estimation from incomplete observations. JASA 53:457.",
    "Benjamini and Hochberg 1995": (
        "Controlling the false discovery rate. J. R. Stat. Soc. B 57:289."
    ),
}
OF_METHODS = {
    **dict.fromkeys(("snmf_r", "snmf_l", "anls"), "Kim and Park, manuscript"),
    **dict.fromkeys(("mu", "dur", "kl"), "Lee and Seung 2001"),
    "hals": "Cichocki and Phan 2009",
    "pgd": "Hoyer 2004",
}
_SEARCHES = {
    "budget": "by lowering a limit on the number of non-zero scores in steps",
    "psa": "by Pareto simulated annealing (Foley et al. 2010)",
}


def cited_in(text: str) -> list[str]:
    """Return the full reference of each work that the text names."""
    names = sorted((name for name in _WORKS if name in text), key=str.lower)
    return [f"{name}. {_WORKS[name]}" for name in names]


def _cleaning(steps: Steps, n: Nouns) -> dict[str, str]:
    low, high = steps.clip or (0, 0)
    return {
        "duplicates": f"{'added up' if steps.duplicates == 'sum' else 'renamed'} any repeated ids",
        "missing": {
            "drop": f"removed any {n.features} with missing values",
            "impute": f"replaced any missing values by their {n.feature}'s mean",
        }.get(str(steps.missing), "set any missing values to zero"),
        "log_base": f"undid logarithms to the base {steps.log_base}",
        "multiply": f"multiplied all values by {steps.multiply}",
        "clip": f"limited the values to the range from {low:,g} to {high:,g}",
        "negatives": f"split each {n.feature} into its positive and negative parts"
        if steps.negatives == "split"
        else "set negative values to zero",
    }


def _filters(steps: Steps, n: Nouns) -> dict[str, str]:
    variation = {"fold": 1, "difference": 0} | (steps.variation or {})
    most = steps.max_df or 0
    return {
        "include_features": f"kept a given list of {n.features}",
        "exclude_features": f"removed a given list of {n.features}",
        "stop_words": "removed stop words",
        "variation": (
            f"kept the {n.features} whose highest value was at least {variation['fold']:g} times "
            f"their lowest and exceeded it by {variation['difference']:,g}"
        ),
        "min_df": f"kept the {n.features} found in at least {steps.min_df} {n.samples}",
        "max_df": (
            f"removed the {n.features} found in more than "
            f"{f'{most:.0%} of the' if most <= 1 else most} {n.samples}"
        ),
    }


def _scaling(steps: Steps, summary: Summary, n: Nouns) -> dict[str, str]:
    baseline = "median" if steps.baseline == 0.5 else f"{steps.baseline} quantile"
    return {
        "library_size": f"scaled down the {n.samples} with outlying totals"
        if steps.library_size == "cap"
        else f"scaled each {n.sample} to the median total",
        "log": {
            "relative": "took log2(1 + value / the first decile of the positive values)",
            "given": "took the values as logarithms",
        }.get(str(steps.log), "took log2(1 + value)"),
        "tfidf": f"weighted the {n.features} by tf-idf",
        "top_features": (
            f"chose the {summary['fitted_features']:,} {n.features} with the highest "
            f"{steps.top_by} for fitting"
        ),
        "baseline": f"kept what each {n.feature} has above its {baseline}",
        "unit_variance": f"scaled each {n.feature} to unit variance",
        "max_deviations": (
            f"capped the values at no more than {steps.max_deviations} standard deviations"
        ),
    }


def preparation_text(settings: Settings, summary: Summary, n: Nouns) -> list[str]:
    """Return the sentences, from the matrix as it was read to the one that was fitted."""
    steps = settings.steps
    sheets = settings.sheets

    def applied(phrases: dict[str, str]) -> list[str]:
        return [words for key, words in phrases.items() if getattr(steps, key)]

    chosen = (
        f", chosen by their {some_of(list(sheets.keep_samples))}" if sheets.keep_samples else ""
    )
    sentences = [
        f"We started from {summary['features_read']:,} {n.features} in {summary['samples']:,} "
        f"{n.samples}{chosen}."
    ]
    sentences += [
        f"We {listed(done)}."
        for done in map(applied, (_cleaning(steps, n), _filters(steps, n)))
        if done
    ]
    if summary["features"] != summary["features_read"]:
        sentences.append(f"That left {summary['features']:,} {n.features}.")
    if sheets.adjust:
        sentences.append(
            f"To remove batch effects, we rescaled each {n.feature} in each batch of "
            f"{some_of(sheets.adjust)}, by a factor that was estimated from similar {n.samples} "
            "in different batches."
        )
    if done := applied(_scaling(steps, summary, n)):
        start = "We then" if len(sentences) > 1 else "We"
        sentences.append(f"{start} {listed(done)}.")
    return sentences


def _method(name: str, options: Options) -> str:
    work = "Kim and Park 2007" if "eta" in options else OF_METHODS.get(name)  # the journal's form
    facts = [MEANINGS.get(name), *(f"{key} = {value}" for key, value in options.items()), work]
    return f"{METHODS[name].title} ({'; '.join(filter(None, facts))})"


def _choosing(settings: Settings, summary: Summary, n: Nouns) -> list[str]:
    surveyed = summary["surveyed_samples"]
    on_part = f" to {surveyed:,} of the {n.samples}" if surveyed < summary["samples"] else ""
    rough = "kl" if METHODS[settings.fitting.method].loss == "kl" else "hals"
    gain = settings.survey.min_gain
    each = f", each gaining {gain:.0%} of the earlier ones' mean gain" if gain else ""
    among = "" if settings.survey.ranks is None else ", among the values of k given below"
    used = "" if summary["k"] == summary["recommended_k"] else f"; we used k = {summary['k']}"
    return [
        "Bi-cross-validation of the SVD (Owen and Perry 2009) gave the number of dimensions that "
        f"predict held-out data{each}.",
        f"We made a rough fit{on_part} by {_method(rough, {})}, with spare {n.components} to "
        f"merge (after Guo and Holy 2025) where there were {n.samples} enough.",
        f"We made the same fit to {REFITS} random halves of the {n.samples} (five sixths, if "
        f"under {HALVED_FROM} are distinct).",
        f"A {n.component}'s stability was the mean correlation, in the {n.samples} that those "
        "fits had not seen, of its share and of its contrast with its nearest larger neighbour.",
        f"The least stable {n.component} was merged into that neighbour until every stability "
        f"reached {STABLE_FROM} and k was at most the number of dimensions{among}.",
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


def _fitting(settings: Settings, summary: Summary, survey: pd.DataFrame, n: Nouns) -> list[str]:
    fitting = settings.fitting
    answering = settings.answering
    final = _method(fitting.method, fitting.options)
    sentences = [
        f"We found {n.components} by non-negative matrix factorization (Lee and Seung 1999), with "
        f"sparsenmf {__version__} and the seed {fitting.seed}.",
        *_choosing(settings, summary, n),
        _surveying(settings, survey),
        f"The merged {n.components} started the final fit, by {final}.",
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
            f"Each {n.component}'s {n.features} were ranked by regressing their standardised "
            f"values on the {n.samples}' shares of the {n.components} (Kotliar et al. 2019)."
        ),
        "topics": (
            f"Each {n.component}'s {n.features} were ranked by their weight and their "
            "specificity. Its coherence is the mean NPMI (Bouma 2009) of its ten leading "
            f"{n.features}."
        ),
    }
    sentences.append(by_kind.get(summary["kind"], ""))
    if answering.reference is not None:
        sentences.append(
            f"The {n.components} were compared with those of a reference by their cosine "
            "similarity."
        )
        are_counts = summary["kind"] == "signatures"
        sentences.append(assignment_method(vars(answering), are_counts, n, has_intervals=False))
    return sentences


def _grouping(settings: Settings, summary: Summary, n: Nouns) -> list[str]:
    sentences = [
        f"To find groups, we described each {n.sample} by the square roots of its shares in "
        "further factorizations, with k from 2 up to at most 32.",
        f"We linked each {n.sample} to its nearest neighbours, found communities at several "
        "resolutions (Blondel et al. 2008), and took those with the best silhouette.",
    ]
    if settings.sampling.rare_kinds:
        sentences.append("Small, isolated communities were counted as groups of their own.")
    sentences.append(
        "The groups were tested by repeating the grouping on random four fifths of the "
        f"{n.samples}. If the repeats did not support them, we took any supported division with "
        "the nearest number of groups, preferring those with as good a silhouette."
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
        f"A {n.feature} was called a marker of a group if its mean prepared value was at least "
        f"twice that in the other {n.samples}, and it correlated with membership at 0.2 or "
        "more, beyond chance.",
        f"The map was made from the same description of the {n.samples}, by {method}.",
    ]


def _tests(settings: Settings, n: Nouns) -> list[str]:
    sheets = settings.sheets
    sentences = []
    if settings.answering.gene_sets:
        sentences.append(
            f"The {settings.answering.markers} leading genes of each {n.component} and group were "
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
            f"The {n.components} and groups were tested against the {n.samples}' totals and any "
            "columns of the sample sheet, by Spearman's correlation or the Kruskal–Wallis test. "
            "Small groups had exact or permutation tests."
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
            f"We scored the further {n.samples} of {some_of(cohorts, len(cohorts))} with the same "
            f"preparation and the fixed {n.components}, and gave each the group of its nearest "
            f"fitted {n.samples}."
        )
    return sentences


def _methods_of(experiments: list[Experiment]) -> str:
    phrases = []
    for each in experiments:
        method, options = each.fitting.method, each.fitting.options
        if each.function:
            phrases.append(f"{method} (the function {function_title(each.function)})")
        else:
            first = options.get("settings", [options])[0]  # a sweep has several
            phrases.append(_method(method, {"eta": first["eta"]} if "eta" in first else {}))
    return listed(list(dict.fromkeys(phrases)))


def _comparison(settings: Settings, design: Design | None) -> list[str]:
    sentences = []
    if settings.tracing.points:
        sentences.append(
            f"We traced the trade-off between the fit and its sparsity {_SEARCHES['budget']}."
        )
    if design and design.table:
        sentences.append(
            f"We compared {_methods_of(design.table)} at k = "
            f"{design.table[0].k}, by the means of {design.runs} runs from random starts "
            "(Kim and Park, manuscript)."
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
            _SEARCHES.get(name) or f"by varying the options of {_methods_of([search])}"
            for name, search in design.searches.items()
        ]
        sentences.append(
            "Following Foley et al. 2010, we compared fronts of fit against sparsity, found "
            f"{listed(ways)}."
        )
    return sentences


def assignment_method(keys: Plain, are_counts: bool, n: Nouns, has_intervals: bool) -> str:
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
        f"Each {n.sample} was given the set of the reference's {n.components} with the highest "
        f"marginal likelihood, under {noise} noise and with each {n.component}'s frequency in the "
        "cohort as its prior."
    )
    if are_counts:
        sentences.append(
            f"A misfit that the {n.samples} shared was absorbed by adjusting the reference's "
            f"profiles, and a signature that stood out from the misfit in no {n.sample} got no "
            "support from the cohort."
        )
    if has_intervals:
        sentences.append(
            "The 95% intervals came from a Metropolis walk over the sets. For an absent "
            f"{n.component}, the upper end was at least the amount that the {n.sample}'s own "
            "values could not exclude."
        )
    return " ".join(sentences)


def methods_text(
    settings: Settings, summary: Summary, survey: pd.DataFrame, design: Design | None
) -> list[str]:
    """Return the paragraphs."""
    n = NOUNS[summary["nouns"]]
    paragraphs = [
        preparation_text(settings, summary, n),
        _fitting(settings, summary, survey, n),
        _grouping(settings, summary, n),
        _tests(settings, n),
        _comparison(settings, design),
    ]
    return [" ".join(filter(None, each)) for each in paragraphs if each]
