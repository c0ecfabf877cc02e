"""The keys of a data set, by the stage that reads them."""

from dataclasses import dataclass
from typing import Literal

from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.schema import File, Table, schema_of
from sparsenmf.data.keys import Plain, key

COUNT = {"type": "integer", "minimum": 1}
WEIGHT = {"type": "number", "minimum": 0}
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
        "time": {"type": ["string", "array"], "items": {"type": "string"}, "minItems": 1},
        "event": {"type": "string"},
        "occurred": {"type": "array", "minItems": 1},
        "covariates": {"type": "array", "items": {"type": "string"}, "uniqueItems": True},
    },
    "description": "Write {time: COLUMN, event: COLUMN}.",
}
_VALUES = {
    "type": "array",
    "minItems": 1,
    "items": {"type": ["string", "number", "boolean"]},
    "description": "Write {COLUMN: [VALUE, VALUE]}.",
}

EXCERPT = "(excerpt)"  # the samples' column that holds the start of each text
DEPTH = "(library size)"  # what the tables of associations call the sum of a sample
MOST_GROUPS = 100
REFINEMENTS = 2  # passes over the shards that improve W; docs/methods.md says why so few


def rank_list(ranks: list[int] | str) -> list[int]:
    """Return the ranks of a list, or of a range such as "2:6", in order."""
    if isinstance(ranks, str):
        low, _, high = ranks.partition(":")
        return list(range(int(low), int(high or low) + 1))
    return sorted(set(ranks))


@dataclass(frozen=True)
class Reading:
    """The keys for reading a file. One that is None is worked out, or refused if in doubt."""

    orientation: Literal["features_in_rows", "samples_in_rows"] | None = key(
        None, "How the file stores the matrix. The default is its format's."
    )
    separator: str | None = key(
        None, "The character between the cells of a text file.", minLength=1, maxLength=1
    )
    decimal: Literal[".", ","] | None = key(None, "The decimal mark of a text file.")
    encoding: str | None = key(None, "The encoding of a text file.", description=_QUOTE)
    header: bool | int | None = key(
        None, "Whether the first row holds names, or the number of the line that does.", minimum=1
    )
    short_header: bool | None = key(
        None, "Whether the header lacks its first cell, as R leaves it."
    )
    row_names: bool | None = key(None, "Whether the first column holds names.")
    id_column: list[str] | str | None = key(
        None, "The column of ids, or several columns, which are joined.", description=_QUOTE
    )
    annotations: list[str] | None = key(None, "Columns of numbers that are not samples.")
    layout: Literal["matrix", "lines"] | None = key(
        None, "Read a table as a matrix, though it looks like something else; or a text a line."
    )
    worksheet: str | None = key(None, "The sheet of an xlsx file.", description=_QUOTE)
    layer: str | None = key(
        None,
        "An AnnData's layer, an npz's array, a 10x genome, or a tool's column of counts.",
        description=_QUOTE,
    )
    text_column: str | None = key(
        None, "The column, or the field of JSON Lines, that holds texts.", description=_QUOTE
    )
    ngrams: int | None = key(None, "Count runs of up to so many words.", minimum=1, maximum=5)
    stop_words: list[str] | File | None = key(
        None, 'Terms to leave out: "english", a list, or a file.', description=_LIST_OR_FILE
    )
    cls_order: Literal["number", "appearance"] | None = key(
        None, "Whether a CLS file's numbers index its names, or match them in order of appearance."
    )
    expect: Literal["counts", "mutations", "intensities", "logarithms"] | None = key(
        None, "What the values are checked to be. None skips the check."
    )
    kind: Literal["genes", "topics", "signatures", "spectra"] | None = key(
        None, "What the data is, which decides how a folder is read and how the answer is shown."
    )

    @property
    def rules_out_texts(self) -> bool:
        """Whether the data was declared to be something other than texts."""
        return self.kind not in (None, "topics")


@dataclass(frozen=True)
class Sheets:
    """The keys about what is known of the samples."""

    labels: File | Table | None = key(
        None, "The known class of each sample. They only score the answer.", description=_QUOTE
    )
    sample_sheet: File | Table | None = key(
        None, "A table of sample names and any other columns.", description=_QUOTE
    )
    labels_reading: Plain = key(
        {}, "The reading keys for the file of labels.", **schema_of(Reading)
    )
    sample_sheet_reading: Plain = key(
        {}, "The reading keys for the sample sheet.", **schema_of(Reading)
    )
    label_column: str | None = key(None, "The column that holds the classes.", description=_QUOTE)
    batch: list[str] = key(
        [],
        "Columns that no component or group should follow. They are only flagged.",
        description="Write a list, such as [plate].",
    )
    adjust: list[str] = key(
        [], "Columns whose batch effects are removed.", description="Write a list, such as [plate]."
    )
    show: list[str] | str = key(
        [],
        'Further columns whose values the page may hold, or "all".',
        pattern="^all$",
        description="Write a list, such as [age, sex], or all.",
    )
    keep_samples: Plain = key(
        {},
        "Use only the samples with these values, as {COLUMN: [VALUES]}.",
        additionalProperties=_VALUES,
    )
    donor: str | None = key(
        None, "The column of donors, which are then the units of every test.", description=_QUOTE
    )
    single_cells: bool = key(
        False, "Whether the samples are cells, which get no p-values without `donor`."
    )
    survival: Plain | None = key(
        None, 'The columns for survival tests, as {"time": COLUMN, "event": COLUMN}.', **_SURVIVAL
    )

    @property
    def watched(self) -> list[str]:
        """The columns that no component or group should follow."""
        return list(dict.fromkeys([*self.batch, *self.adjust]))

    @property
    def read_to_prepare(self) -> list[str]:
        """The columns that shape the matrix that is fitted."""
        return [*self.keep_samples, *self.adjust]

    @property
    def named_columns(self) -> list[str]:
        """Every column that some key names."""
        keys = self.survival or {}
        given = [self.label_column, self.donor, self.batch, self.read_to_prepare, self.show]
        given += [keys.get(role) for role in ("time", "event", "covariates")]
        lists = ([each] if isinstance(each, str) else each or [] for each in given)
        return [name for each in lists for name in each]

    @property
    def unit(self) -> str:
        """What a test would count."""
        return "donors" if self.donor else "cells" if self.single_cells else "samples"

    @property
    def lack_replicates(self) -> bool:
        """Whether the samples are cells of unknown donors, so that no test is valid."""
        return self.unit == "cells"


@dataclass(frozen=True)
class Steps:
    """The keys for preparing a matrix, in the order in which they apply."""

    duplicates: Literal["sum", "rename"] | None = key(
        None, "What to do with repeated ids, which are otherwise refused."
    )
    missing: Literal["drop", "impute", "zero"] | None = key(
        None, "What to do with missing values, which are otherwise refused."
    )
    include_features: list[str] | File | None = key(
        None,
        "Keep only these ids, symbols or shell patterns: a list, or a file.",
        description=_LIST_OR_FILE,
    )
    exclude_features: list[str] | File | None = key(
        None,
        "Leave out these ids, symbols or shell patterns: a list, or a file.",
        description=_LIST_OR_FILE,
    )
    stop_words: list[str] | File | None = key(
        None, 'Terms to leave out: "english", a list, or a file.', description=_LIST_OR_FILE
    )
    absent: Literal["zero", "unmeasured"] | None = key(
        None, "What a feature is in a file that lacks it."
    )
    log_base: float | str | None = key(
        None,
        'Undo log(1 + value) to this base: a number, or "e".',
        exclusiveMinimum=1,
        pattern="^e$",
        description=_BASE,
    )
    multiply: float | None = key(None, "Scale every value by this number.", exclusiveMinimum=0)
    clip: list[float] | None = key(
        None, "Move every value into [low, high].", minItems=2, maxItems=2
    )
    negatives: Literal["split", "clip"] | None = key(
        None, "What to do with negative values, which are otherwise refused."
    )
    variation: dict[str, float] | None = key(
        None,
        "Keep features whose max / min reaches `fold`, and whose max − min reaches `difference`.",
        additionalProperties=False,
        properties={"fold": WEIGHT, "difference": WEIGHT},
    )
    min_df: int | None = key(
        None, "Keep features that are above zero in so many samples.", minimum=1
    )
    max_df: float | None = key(
        None,
        "Drop features that are above zero in more samples than this share or count.",
        exclusiveMinimum=0,
    )
    library_size: bool | str = key(
        False,
        'Scale each sample to the median total. "cap" only scales down the outliers.',
        enum=[True, False, "cap"],
    )
    log: bool | str = key(
        False,
        'Take log2(1 + value), "relative" to a small value; or take the values as "given" logs.',
        enum=[True, False, "relative", "given"],
    )
    tfidf: Literal["log", "plain"] | None = key(
        None, "Weigh terms by tf-idf, with the logarithm of the counts or the plain counts."
    )
    top_features: int | None = key(
        None, "Fit only so many of the most variable features.", minimum=1
    )
    top_by: Literal["variance", "overdispersion"] = key(
        "variance", "How `top_features` measures variation."
    )
    baseline: float | None = key(
        None, "Keep what each feature has above this quantile.", minimum=0, exclusiveMaximum=1
    )
    unit_variance: bool = key(False, "Divide each feature by its standard deviation.")
    max_deviations: float | None = key(
        None, "Cut each feature off so many standard deviations above its mean.", exclusiveMinimum=0
    )
    dtype: Literal["float64", "float32"] = key("float64", "The precision of the fits.")

    @property
    def units(self) -> str:
        """The units of the prepared values, and of H once the scalings are undone."""
        if self.tfidf:
            return "tf-idf units"
        units = "the data's own units" if self.log in (False, "given") else "log2 units"
        return f"{units} above each {SLOT.feature}'s baseline" if self.baseline else units


@dataclass(frozen=True)
class Sampling:
    """The keys for which samples of a large matrix are held in memory and surveyed."""

    shards_from: int = key(
        20_000, "Above so many samples, the matrix stays on the disk.", minimum=10
    )
    rare_kinds: bool = key(False, "Give each small, isolated type of sample a group of its own.")


@dataclass(frozen=True)
class Survey:
    """The keys for choosing the rank, and for the further fits that a user may ask for."""

    ranks: list[int] | str | None = key(
        None, 'The numbers of components to survey and to choose from, such as "2:8".', **RANKS
    )
    restarts: int | None = key(
        None, "The number of fits to all the data at each surveyed rank.", minimum=1
    )
    resamples: int | None = key(
        None, "The number of held-out fits at each surveyed rank.", minimum=5
    )
    survey_tol: float | None = key(
        1e-5, "The tolerance of the survey's fits, where it is looser than `tol`.", minimum=0
    )
    min_gain: float = key(
        0.0,
        "The share of the earlier components' mean gain that a further one must bring.",
        minimum=0,
        maximum=1,
    )
    repeats: int = key(
        10,
        "How often the grouping is repeated to test it: `resamples`, if you set that.",
        minimum=5,
    )

    @property
    def is_asked_for(self) -> bool:
        """Whether the ranks are surveyed."""
        return (self.ranks, self.restarts, self.resamples) != (None, None, None)


@dataclass(frozen=True)
class Answering:
    """The keys that shape the answer, and need no further survey."""

    k: int | None = key(
        None,
        "The number of components. The default is the recommended one.",
        minimum=1,
        maximum=999,
    )
    groups: int | None = key(
        None,
        "The number of groups. The default is the recommended one.",
        minimum=1,
        maximum=MOST_GROUPS,
    )
    subject: Literal["groups", "components"] | None = key(
        None, "What the report leads with, and what `evidence` is about."
    )
    final_method: str | None = key(
        None, "Another method, which continues the fit at the chosen rank."
    )
    nonzero: float | None = key(
        None,
        "The largest share of the answer's H that may be non-zero.",
        exclusiveMinimum=0,
        maximum=1,
    )
    markers: int = key(50, "The number of markers that are listed for each component.", minimum=1)
    reference: File | Table | None = key(
        None,
        "Known components to match against: features × components, or a model.npz.",
        description=_QUOTE,
    )
    regions: Literal["exome", "same"] | None = key(
        None, "`exome` converts a genome's reference for exomes, and `same` takes it as it is."
    )
    exclude_signatures: list[str] | str | None = key(
        None, "The names of the reference's components that are left out."
    )
    gene_sets: list[File] | File | None = key(
        None,
        "One or more .gmt files, whose sets name the components and groups.",
        description="Write the path of a .gmt file, or a list of paths.",
    )
    image_shape: list[int] | None = key(
        None,
        "[height, width], to draw the components as images.",
        minItems=2,
        maxItems=2,
        items=COUNT,
    )

    @property
    def excluded(self) -> list[str]:
        """The names in `exclude_signatures`, as a list."""
        names = self.exclude_signatures or []
        return [names] if isinstance(names, str) else names


@dataclass(frozen=True)
class Tracing:
    """The keys for tracing what sparsity costs."""

    front: bool = key(
        False,
        "Trace what sparsity in H costs.",
        description="For other fronts, write `compare: {fronts: {psa: {}}}`.",
    )
    front_points: list[int] = key(
        [], "The points of the front whose W and H are written, besides the knee's.", items=COUNT
    )

    @property
    def points(self) -> list[str]:
        """The points whose factors are written, of which there are none without a front."""
        if not self.front and not self.front_points:
            return []
        return ["knee", *map(str, self.front_points)]


@dataclass(frozen=True)
class Scheduling:
    """The key for sharing out the work between jobs."""

    runs_per_job: int | None = key(
        None, "How many fits each job of the workflow makes. It changes no result.", minimum=1
    )
