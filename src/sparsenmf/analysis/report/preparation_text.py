"""The paragraph of the methods on how the matrix was prepared."""

from sparsenmf.analysis.report.names import listed
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.data.labelled import some_of


def _cleaning(steps: Steps) -> dict[str, str]:
    low, high = steps.clip or (0, 0)
    return {
        "duplicates": f"{'added up' if steps.duplicates == 'sum' else 'renamed'} any repeated ids",
        "missing": {
            "drop": "removed any features with missing values",
            "impute": "replaced any missing values by their feature's mean",
        }.get(str(steps.missing), "set any missing values to zero"),
        "log_base": f"undid logarithms to the base {steps.log_base}",
        "multiply": f"multiplied all values by {steps.multiply}",
        "clip": f"limited the values to the range from {low:,g} to {high:,g}",
        "negatives": "split each feature into its positive and negative parts"
        if steps.negatives == "split"
        else "set negative values to zero",
    }


def _filters(steps: Steps) -> dict[str, str]:
    variation = {"fold": 1, "difference": 0} | (steps.variation or {})
    most = steps.max_df or 0
    return {
        "include_features": "kept a given list of features",
        "exclude_features": "removed a given list of features",
        "stop_words": "removed stop words",
        "variation": (
            f"kept the features whose highest value was at least {variation['fold']:g} times "
            f"their lowest and exceeded it by {variation['difference']:,g}"
        ),
        "min_df": f"kept the features found in at least {steps.min_df} samples",
        "max_df": (
            "removed the features found in more than "
            f"{f'{most:.0%} of the' if most <= 1 else most} samples"
        ),
    }


def _scaling(steps: Steps, summary: Summary) -> dict[str, str]:
    baseline = "median" if steps.baseline == 0.5 else f"{steps.baseline} quantile"
    return {
        "library_size": "scaled down the samples with outlying totals"
        if steps.library_size == "cap"
        else "scaled each sample to the median total",
        "log": {
            "relative": "took log2(1 + value / the first decile of the positive values)",
            "given": "took the values as logarithms",
        }.get(str(steps.log), "took log2(1 + value)"),
        "tfidf": "weighted the features by tf-idf",
        "top_features": (
            f"chose the {summary['fitted_features']:,} features with the highest {steps.top_by} "
            "for fitting"
        ),
        "baseline": f"kept what each feature has above its {baseline}",
        "unit_variance": "scaled each feature to unit variance",
        "max_deviations": (
            f"capped the values at no more than {steps.max_deviations} standard deviations"
        ),
    }


def preparation_text(settings: Settings, summary: Summary) -> list[str]:
    """Return the sentences, from the matrix as it was read to the one that was fitted."""
    steps = settings.steps
    sheets = settings.sheets

    def applied(phrases: dict[str, str]) -> list[str]:
        return [words for key, words in phrases.items() if getattr(steps, key)]

    chosen = (
        f", chosen by their {some_of(list(sheets.keep_samples))}" if sheets.keep_samples else ""
    )
    sentences = [
        f"We started from {summary['features_read']:,} features in {summary['samples']:,} "
        f"samples{chosen}."
    ]
    sentences += [
        f"We {listed(done)}." for done in map(applied, (_cleaning(steps), _filters(steps))) if done
    ]
    if summary["features"] != summary["features_read"]:
        sentences.append(f"That left {summary['features']:,} features.")
    if sheets.adjust:
        sentences.append(
            "To remove batch effects, we rescaled each feature in each batch of "
            f"{some_of(sheets.adjust)}, by a factor that was estimated from similar samples in "
            "different batches."
        )
    if done := applied(_scaling(steps, summary)):
        sentences.append(f"We {'then ' * (len(sentences) > 1)}{listed(done)}.")
    return sentences
