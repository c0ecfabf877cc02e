"""The keys' types, for editors and type checkers. `make keys` writes this file."""

from collections.abc import Collection, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

Preset = Literal["microarray", "bulk", "logged", "single-cell", "mixtures", "signatures", "text"]


class ReadingKeys(TypedDict, total=False):
    """The keys of `read_matrix`."""

    orientation: Literal["features_in_rows", "samples_in_rows"] | None
    separator: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    header: bool | int | None
    short_header: bool | None
    row_names: bool | None
    id_column: list[str] | str | None
    annotations: list[str] | None
    layout: Literal["matrix", "lines"] | None
    worksheet: str | None
    layer: str | None
    text_column: str | None
    ngrams: int | None
    stop_words: list[str] | str | PathLike[str] | None
    cls_order: Literal["number", "appearance"] | None
    expect: Literal["counts", "mutations", "intensities", "logarithms"] | None
    kind: Literal["genes", "topics", "signatures", "spectra"] | None


class AssignKeys(ReadingKeys, total=False):
    """The keys of `assign`."""

    duplicates: Literal["sum", "rename"] | None
    missing: Literal["drop", "impute", "zero"] | None
    absent: Literal["zero", "unmeasured"] | None
    negatives: Literal["split", "clip"] | None
    regions: Literal["exome", "same"] | None
    exclude_signatures: list[str] | str | None
    seed: int


class ProjectKeys(ReadingKeys, total=False):
    """The keys of `project`."""

    duplicates: Literal["sum", "rename"] | None
    missing: Literal["drop", "impute", "zero"] | None
    absent: Literal["zero", "unmeasured"] | None
    negatives: Literal["split", "clip"] | None
    labels: str | PathLike[str] | Collection[object] | None
    sample_sheet: str | PathLike[str] | Collection[object] | None
    labels_reading: dict[str, Any]
    sample_sheet_reading: dict[str, Any]
    label_column: str | None
    keep_samples: dict[str, Any]
    donor: str | None
    survival: dict[str, Any] | None


class Keys(AssignKeys, total=False):
    """The keys of `analyze`."""

    labels: str | PathLike[str] | Collection[object] | None
    sample_sheet: str | PathLike[str] | Collection[object] | None
    labels_reading: dict[str, Any]
    sample_sheet_reading: dict[str, Any]
    label_column: str | None
    batch: list[str]
    adjust: list[str]
    show: list[str] | str
    keep_samples: dict[str, Any]
    donor: str | None
    single_cells: bool
    survival: dict[str, Any] | None
    include_features: list[str] | str | PathLike[str] | None
    exclude_features: list[str] | str | PathLike[str] | None
    log_base: float | str | None
    multiply: float | None
    clip: list[float] | None
    variation: dict[str, float] | None
    min_df: int | None
    max_df: float | None
    library_size: bool | Literal["cap"]
    log: bool | Literal["relative", "given"]
    tfidf: Literal["log", "plain"] | None
    top_features: int | None
    top_by: Literal["variance", "overdispersion"]
    baseline: float | None
    unit_variance: bool
    max_deviations: float | None
    dtype: Literal["float64", "float32"]
    shards_from: int
    rare_kinds: bool
    method: str
    options: dict[str, Any]
    stop: Literal["tolerance", "bicluster", "connectivity"] | None
    tol: float
    max_iter: int
    cluster_scaling: Literal["length", "sum", "samples"]
    resampling: Literal["subsample", "counts"]
    survey_samples: int
    ranks: Sequence[int] | str | None
    restarts: int | None
    resamples: int | None
    survey_tol: float | None
    min_gain: float
    repeats: int
    k: int | None
    groups: int | None
    subject: Literal["groups", "components"] | None
    final_method: str | None
    nonzero: float | None
    markers: int
    reference: str | PathLike[str] | Collection[object] | None
    gene_sets: Sequence[str | PathLike[str]] | str | PathLike[str] | None
    image_shape: Sequence[int] | None
    front: bool
    front_points: Sequence[int]
    compare: bool | dict[str, Any] | None
    study: str | None
    cohorts: dict[str, Any]
    runs_per_job: int | None
