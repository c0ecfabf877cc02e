"""The thresholds that decide a verdict, and that the pages therefore quote."""

STABLE_FROM = 0.7  # a component's agreement with the fits to other samples
REFITS = 6  # the number of those fits
HALVED_FROM = 40  # samples; with fewer, each of those fits leaves out a sixth, and not a half
USUAL_START = 32  # components, from which the merging starts
HIGHEST_START = 128
SUPPORTED_FROM = 0.75  # an adjusted Rand index, or for one group a Jaccard index
CLEAR_FROM = 0.9  # an adjusted Rand index, or for one group a share of the resamples
PRESENT_FROM = 0.2  # of a component's mean share in the batch that has most of it
SIGNIFICANT_BELOW = 0.05  # the false discovery rate of a difference between donors
NAMED_BELOW = 0.01  # the false discovery rate under which a gene set names a component


def largest_rank(shape: tuple[int, int]) -> int:
    """Return the largest rank that a search tries: half the samples, or half the features."""
    return min(max(2, min(shape) // 2), *shape)
