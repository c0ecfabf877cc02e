"""The keys of a data set, by the stage that reads them. docs/config.md says what each means."""

from dataclasses import dataclass
from typing import Any, Literal

from sparsenmf.settings.keys import key, schema_of

COUNT = {"type": "integer", "minimum": 1}
WEIGHT = {"type": "number", "minimum": 0}
OPTION = {"type": ["number", "string"], "minimum": 0, "pattern": "^max$"}
RANKS = {
    "pattern": r"^\d{1,3}(:\d{1,3})?$",
    "items": COUNT | {"maximum": 999},
    "description": 'Write a list, or a range in quotes such as "2:6": bare, YAML reads it as 126.',
}
_QUOTE = "Put a name in quotes if it looks like a number."
_LIST_OR_FILE = "Write a list of texts, or the path of a file."
_BASE = "Write 2, 10 or e."
_SURVIVAL = {
    "additionalProperties": False,
    "required": ["time", "event"],
    "properties": {
        "time": {"type": "string"},
        "event": {"type": "string"},
        "occurred": {"type": "array", "minItems": 1},
    },
    "description": "Write {time: COLUMN, event: COLUMN}.",
}

MOST_GROUPS = 100
REFINEMENTS = 5  # each improves W by one pass over the shards

Stop = Literal["tolerance", "bicluster", "connectivity"]


def rank_list(ranks: list[int] | str) -> list[int]:
    if isinstance(ranks, str):
        low, _, high = ranks.partition(":")
        return list(range(int(low), int(high or low) + 1))
    return sorted(set(ranks))


@dataclass(frozen=True)
class Reading:
    """None means: work it out, and refuse where that is ambiguous."""

    orientation: Literal["features_in_rows", "samples_in_rows"] | None = None
    separator: str | None = key(minLength=1, maxLength=1)
    decimal: Literal[".", ","] | None = None
    encoding: str | None = key(description=_QUOTE)
    header: bool | int | None = key(minimum=1)
    short_header: bool | None = None
    row_names: bool | None = None
    id_column: list[str] | str | None = key(description=_QUOTE)
    annotations: list[str] | None = None
    layout: Literal["matrix"] | None = None
    worksheet: str | None = key(description=_QUOTE)
    layer: str | None = key(description=_QUOTE)
    text_column: str | None = key(description=_QUOTE)
    ngrams: int | None = key(minimum=1, maximum=5)
    stop_words: list[str] | str | None = key(description=_LIST_OR_FILE)
    cls_order: Literal["number", "appearance"] | None = None
    expect: Literal["counts", "mutations", "intensities", "logarithms"] | None = None


@dataclass(frozen=True)
class Sheets:
    """`analyze` may put pandas objects in the place of the two paths."""

    labels: str | None = key(description=_QUOTE)
    sample_sheet: str | None = key(description=_QUOTE)
    labels_reading: dict[str, Any] = key({}, **schema_of(Reading))
    sample_sheet_reading: dict[str, Any] = key({}, **schema_of(Reading))
    label_column: str | None = key(description=_QUOTE)
    batch: list[str] = key([], description="Write a list, such as [plate].")
    adjust: list[str] = key([], description="Write a list, such as [plate].")

    @property
    def watched(self) -> list[str]:
        """The columns that no component or group should follow."""
        return list(dict.fromkeys([*self.batch, *self.adjust]))


@dataclass(frozen=True)
class Steps:
    """The preparation, in the order in which it applies."""

    duplicates: Literal["sum", "rename"] | None = None
    missing: Literal["drop", "impute", "zero"] | None = None
    include_features: list[str] | str | None = key(description=_LIST_OR_FILE)
    exclude_features: list[str] | str | None = key(description=_LIST_OR_FILE)
    stop_words: list[str] | str | None = key(description=_LIST_OR_FILE)
    absent: Literal["zero", "unmeasured"] | None = None
    log_base: float | str | None = key(exclusiveMinimum=1, pattern="^e$", description=_BASE)
    multiply: float | None = key(exclusiveMinimum=0)
    clip: list[float] | None = key(minItems=2, maxItems=2)
    negatives: Literal["split", "clip"] | None = None
    variation: dict[str, float] | None = key(
        additionalProperties=False, properties={"fold": WEIGHT, "difference": WEIGHT}
    )
    min_df: int | None = key(minimum=1)
    max_df: float | None = key(exclusiveMinimum=0)
    library_size: bool | str = key(False, enum=[True, False, "cap"])
    log: bool | str = key(False, enum=[True, False, "relative", "given"])
    tfidf: Literal["log", "plain"] | None = None
    top_features: int | None = key(minimum=1)
    top_by: Literal["variance", "overdispersion"] = "variance"
    baseline: float | None = key(minimum=0, exclusiveMaximum=1)
    unit_variance: bool = False
    max_deviations: float | None = key(exclusiveMinimum=0)
    dtype: Literal["float64", "float32"] = "float64"


@dataclass(frozen=True)
class Sampling:
    shards_from: int = key(20_000, minimum=10)
    rare_kinds: bool = False


@dataclass(frozen=True)
class Fitting:
    """All that a run depends on, besides the data, its rank and its number."""

    # SNMF/R keeps W's columns at unit length, so its β means the same at every scale of the data.
    method: str = key("snmf_r", description="To set methods side by side, use `compare`.")
    options: dict[str, Any] = key({}, additionalProperties=OPTION)
    stop: Stop | None = "tolerance"
    tol: float = key(1e-7, minimum=0)
    max_iter: int = key(2000, minimum=1)
    seed: int = key(0, minimum=0)
    cluster_scaling: Literal["length", "sum", "samples"] = "length"
    resampling: Literal["subsample", "counts"] = "subsample"
    survey_samples: int = key(5000, minimum=10)


@dataclass(frozen=True)
class Survey:
    ranks: list[int] | str | None = key(**RANKS)
    restarts: int = key(20, minimum=1)
    resamples: int = key(20, minimum=5)
    survey_tol: float | None = key(1e-5, minimum=0)
    min_gain: float = key(0.0, minimum=0, maximum=1)


@dataclass(frozen=True)
class Answering:
    """`analyze` may put a DataFrame in the place of the reference's path."""

    k: int | None = key(minimum=1, maximum=999)
    groups: int | None = key(minimum=1, maximum=MOST_GROUPS)
    subject: Literal["groups", "components"] | None = None
    final_method: str | None = None
    nonzero: float | None = key(exclusiveMinimum=0, maximum=1)
    markers: int = key(50, minimum=1)
    reference: str | None = key(description=_QUOTE)
    survival: dict[str, Any] | None = key(**_SURVIVAL)
    image_shape: list[int] | None = key(minItems=2, maxItems=2, items=COUNT)


@dataclass(frozen=True)
class Tracing:
    front: bool = key(False, description="For other fronts, write `compare: {fronts: {psa: {}}}`.")
    front_points: list[int] = key([], items=COUNT)

    @property
    def points(self) -> list[str]:
        """Those whose factors are written; none without a front."""
        if not self.front and not self.front_points:
            return []
        return ["knee", *map(str, self.front_points)]


@dataclass(frozen=True)
class Scheduling:
    runs_per_job: int | None = key(minimum=1)
