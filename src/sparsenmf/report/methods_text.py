"""A methods paragraph from the settings that were used, for a user to adapt."""

from sparsenmf import __version__
from sparsenmf.report.names import listed
from sparsenmf.report.summary_format import Summary
from sparsenmf.settings.dataset import Settings
from sparsenmf.settings.keys import Plain
from sparsenmf.settings.stages import Answering, Steps, Survey
from sparsenmf.solvers.registry import METHODS, Options

_WORKS = {
    "Lee and Seung 1999": (
        "Learning the parts of objects by non-negative matrix factorization. Nature 401:788."
    ),
    "Lee and Seung 2001": "Algorithms for non-negative matrix factorization. NIPS 13:556.",
    "Kim and Park 2007": (
        "Sparse non-negative matrix factorizations via alternating non-negativity-constrained "
        "least squares for microarray data analysis. Bioinformatics 23:1495."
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
    "Cox 1972": "Regression models and life-tables. J. R. Stat. Soc. B 34:187.",
    "Kaplan and Meier 1958": "Nonparametric estimation from incomplete observations. JASA 53:457.",
    "Benjamini and Hochberg 1995": (
        "Controlling the false discovery rate. J. R. Stat. Soc. B 57:289."
    ),
}
_SOURCES = {
    **dict.fromkeys(("snmf_r", "snmf_l", "anls"), "Kim and Park 2007"),
    **dict.fromkeys(("mu", "dur", "kl"), "Lee and Seung 2001"),
    "hals": "Cichocki and Phan 2009",
    "pgd": "Hoyer 2004",
}


def _preparation(steps: Steps, adjust: list[str]) -> list[str]:
    said = {
        "duplicates": f"handled repeated ids ({steps.duplicates})",
        "missing": f"handled missing values ({steps.missing})",
        "log_base": f"undid logarithms to the base {steps.log_base}",
        "multiply": f"multiplied all values by {steps.multiply}",
        "clip": f"clipped values to {steps.clip}",
        "negatives": "split each feature into its positive and negative parts"
        if steps.negatives == "split"
        else "set negative values to zero",
        "include_features": "kept a given list of features",
        "exclude_features": "removed a given list of features",
        "stop_words": "removed stop words",
        "variation": "removed features that vary little",
        "min_df": f"kept features found in at least {steps.min_df} samples",
        "max_df": f"removed features with a frequency above {steps.max_df}",
        "adjust": f"divided each feature by a factor for each batch of {' and '.join(adjust)}, "
        "estimated from the samples that are alike across the batches",
        "library_size": "scaled down the samples with outlying totals"
        if steps.library_size == "cap"
        else "scaled each sample to the median total",
        "log": {
            "relative": "took log2(1 + value / the first decile of the positive values)",
            "given": "took the values as logarithms",
        }.get(str(steps.log), "took log2(1 + value)"),
        "tfidf": "weighted terms by tf-idf",
        "top_features": f"fitted up to {steps.top_features} features of highest {steps.top_by}",
        "baseline": f"kept what each feature has above its {steps.baseline} quantile",
        "unit_variance": "scaled each feature to unit variance",
        "max_deviations": f"cut values off at {steps.max_deviations} standard deviations",
    }
    return [words for key, words in said.items() if getattr(steps, key, adjust)]


def _method(name: str, options: Options) -> str:
    loss = "the Kullback–Leibler loss" if METHODS[name].loss == "kl" else "least squares"
    facts = [loss, *(f"{key} = {value}" for key, value in options.items()), _SOURCES.get(name)]
    return f"{METHODS[name].title} ({'; '.join(filter(None, facts))})"


def _runs(survey: Survey) -> str:
    restarts = min(survey.restarts, survey.first_restarts)
    resamples = min(survey.resamples, survey.first_resamples)
    each = f"{restarts} restarts and {resamples} held-out fits each"
    if (restarts, resamples) == (survey.restarts, survey.resamples):
        return each
    return f"{each}, and {survey.restarts} and {survey.resamples} where the choice was open"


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
    if sheets.survival:
        covariates = sheets.survival.get("covariates")
        adjusted = f", adjusted for {listed(covariates)}" if covariates else ""
        sentences.append(
            "Survival (Kaplan and Meier 1958) was compared between groups by the log-rank test, "
            f"and hazard ratios came from proportional hazards models (Cox 1972){adjusted}."
        )
    if sheets.lack_replicates:
        sentences.append("Cells are not independent replicates, so we give no p-values for them.")
    if settings.answering.gene_sets or not sheets.lack_replicates:
        sentences.append("Tests were corrected for their number (Benjamini and Hochberg 1995).")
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
        sentences.append(f"We left out {listed(excluded)}.")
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


def methods_text(settings: Settings, summary: Summary, ranks: list[int]) -> tuple[str, list[str]]:
    """Return the paragraph, and the works that it cites."""
    fitting = settings.fitting
    answering = settings.answering
    sentences = [
        f"We analysed {summary['features']:,} features in {summary['samples']:,} samples by "
        f"non-negative matrix factorization (Lee and Seung 1999), with sparsenmf {__version__}."
    ]
    if kept := settings.sheets.keep_samples:
        sentences.append(f"The samples were chosen by their {listed(list(kept))}.")
    if steps := _preparation(settings.steps, settings.sheets.adjust):
        sentences.append(f"We {listed(steps)}.")
    surveyed = summary["surveyed_samples"]
    on_part = f", on {surveyed:,} of the samples" if surveyed < summary["samples"] else ""
    survey = settings.survey
    used = "" if summary["k"] == summary["recommended_k"] else f"; we used k = {summary['k']}"
    sentences += [
        f"We fitted {_method(fitting.method, fitting.options)} at k = "
        f"{listed(list(map(str, ranks)))}{on_part}, with {_runs(survey)} (seed {fitting.seed}).",
        "Bi-cross-validation (Owen and Perry 2009) and stability suggested "
        f"k = {summary['recommended_k']}{used}.",
        "The components started from the matched restarts' medians (after Kotliar et al. 2019).",
    ]
    if answering.final_method:
        sentences.append(f"That fit was continued with {_method(answering.final_method, {})}.")
    if answering.nonzero:
        sentences.append(f"At most {answering.nonzero:.0%} of H was allowed to be non-zero.")
    how = "as we asked" if answering.groups else "the number with the best silhouette"
    sentences.append(
        "Samples were placed by the square roots of their shares of the components at a series of "
        "ranks from 2 up to 32. Louvain communities (Blondel et al. 2008) of their neighbour graph "
        f"and k-means gave candidate groups, of which we took {summary['groups']}, {how}."
    )
    if settings.sampling.rare_kinds and not answering.groups:
        sentences.append("Small, isolated communities were counted as groups of their own.")
    by_kind = {
        "genes": "Markers were ranked by the regression of standardised features on those shares.",
        "topics": "Coherence is the mean NPMI (Bouma 2009) of each topic's ten leading terms.",
    }
    sentences.append(by_kind.get(summary["kind"], ""))
    if answering.reference is not None:
        are_counts = summary["kind"] == "signatures"
        sentences.append(assignment_method(vars(answering), are_counts, has_intervals=False))
    sentences += _tests(settings)
    text = " ".join(filter(None, sentences))
    return text, [f"{work}. {title}" for work, title in sorted(_WORKS.items()) if work in text]
