"""The thresholds that decide a verdict, and that the pages therefore quote."""

STABLE_FROM = 0.7  # a component's silhouette under resampling
STABLE_SHARE = 0.95  # of a rank's weight, in components that are stable
NEARLY_STABLE_SHARE = 0.8  # enough for a rank that directly follows a stable one
SUPPORTED_FROM = 0.75  # an adjusted Rand index, or for one group a Jaccard index
CLEAR_FROM = 0.9  # an adjusted Rand index, or for one group a share of the resamples
NAMED_BELOW = 0.01  # the false discovery rate under which a gene set names a component
