"""All the settings of a data set: the defaults, then a preset, then the user's own keys."""

import hashlib
import json
from dataclasses import Field, dataclass, fields, replace
from pathlib import PurePath
from typing import Self, get_type_hints

from sparsenmf.analysis.settings.comparison import Comparing
from sparsenmf.analysis.settings.schema import PATHS, File, Table, choices_of, pick, schema_of
from sparsenmf.analysis.settings.stages import (
    EXCERPT,
    Answering,
    Reading,
    Sampling,
    Scheduling,
    Sheets,
    Steps,
    Survey,
    Tracing,
    rank_list,
)
from sparsenmf.data.keys import Plain, Schema, key
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting, with_functions
from sparsenmf.solvers.registry import check_option_names, function_title, method_named

CLEANING_KEYS = ["duplicates", "missing", "absent", "negatives"]  # a new file has its own faults
SHEET_KEYS = [
    *("labels", "sample_sheet", "labels_reading", "sample_sheet_reading", "label_column"),
    *("keep_samples", "donor", "survival"),
]
PROJECT_KEYS = [*vars(Reading()), *CLEANING_KEYS, *SHEET_KEYS]
COHORT_FILE_KEYS = ["matrix", "labels", "sample_sheet", "stop_words"]
_LOGARITHMS = {
    "kind": "genes",
    "baseline": 0.5,
    "top_features": 1500,
    "method": "hals",
    "min_gain": 0.05,  # or a component is spent on the bend that the baseline leaves
}
_MANY_SAMPLES = {"method": "hals", "repeats": 5}

PRESETS: dict[str, Plain] = {
    "microarray": {
        "expect": "intensities",
        "clip": [20, 16000],
        "variation": {"fold": 5, "difference": 500},
        "log": True,
        **_LOGARITHMS,
    },
    "bulk": {"expect": "counts", "library_size": True, "log": "relative", **_LOGARITHMS},
    "logged": {"expect": "logarithms", "log": "given", **_LOGARITHMS},
    "single-cell": {
        "kind": "genes",
        "expect": "counts",
        "library_size": True,  # or the deepest cells alone would shape a rare program
        "log": "relative",
        "top_features": 2000,
        "top_by": "overdispersion",
        "unit_variance": True,
        "max_deviations": 10,
        "rare_kinds": True,
        "single_cells": True,
        "cluster_scaling": "sum",
        "tol": 1e-6,
        **_MANY_SAMPLES,
    },
    "mixtures": {
        "expect": "intensities",
        "library_size": True,
        "method": "kl",
        "cluster_scaling": "sum",
        "min_gain": 0.2,
        "top_features": 2000,
        "subject": "components",
    },
    "signatures": {
        "kind": "signatures",
        "expect": "mutations",
        "library_size": "cap",
        "method": "kl",
        "resampling": "counts",
        "tol": 1e-8,
        "survey_tol": 1e-7,  # flat signatures part only slowly
        "max_iter": 100_000,
        "cluster_scaling": "sum",
        "subject": "components",
    },
    "text": {
        "kind": "topics",
        "expect": "counts",
        "absent": "zero",
        "stop_words": "english",
        "min_df": 3,
        "tfidf": "log",
        "tol": 1e-5,
        **_MANY_SAMPLES,
    },
}
SHEETS = ("labels", "sample_sheet")


def project_schema() -> Schema:
    """Return the schema of the keys of `project`."""
    declared = schema_of(Reading, Steps, Sheets)
    own = {name: declared["properties"][name] for name in PROJECT_KEYS}
    return declared | {"properties": own | {"recentre": {"type": ["boolean", "null"]}}}


def _cohort_schema() -> Schema:
    schema = project_schema()
    schema["properties"]["matrix"] = PATHS
    return schema | {"required": ["matrix"], "description": "Write {NAME: {matrix: FILE}}."}


@dataclass(frozen=True)
class Validating:
    """The key for scoring other cohorts with a data set's model."""

    cohorts: Plain = key(
        {},
        'Other cohorts to score, as {NAME: {"matrix": DATA, and the keys of `project`}}.',
        additionalProperties=_cohort_schema(),
        propertyNames={
            "pattern": r"^[A-Za-z0-9][A-Za-z0-9._-]*$(?!\n)",
            "description": "A name becomes a folder: use letters, digits, . - and _.",
        },
    )


def _sheet_reading(sheet: str, values: Plain) -> Plain:
    """Return a sheet's reading keys, with those of the matrix that must be meant for it too."""
    shared = ["cls_order"]
    if not str(values.get("matrix")).lower().endswith(".xlsx"):
        shared.append("worksheet")
    inherited = {key: values[key] for key in shared if values.get(key) is not None}
    return inherited | values.get(f"{sheet}_reading", {})


def sheets_of(values: Plain) -> Sheets:
    """Return the keys about the samples, from all the keys of a data set or of a cohort."""
    readings = {f"{sheet}_reading": _sheet_reading(sheet, values) for sheet in SHEETS}
    return pick(Sheets, values | readings)


@dataclass(frozen=True)
class Settings:
    """All the settings of a data set.

    `entry` is what the user wrote, and each other field a stage.
    """

    entry: Plain
    reading: Reading
    sheets: Sheets
    steps: Steps
    sampling: Sampling
    fitting: Fitting
    survey: Survey
    answering: Answering
    tracing: Tracing
    comparing: Comparing
    validating: Validating
    scheduling: Scheduling

    @classmethod
    def stages(cls) -> dict[str, type]:
        """Return each stage's class, by the name of its field."""
        return {name: stage for name, stage in get_type_hints(cls).items() if name != "entry"}

    @classmethod
    def declared(cls) -> dict[str, Field]:
        """Return the declaration of every key but `matrix` and `preset`, by its name."""
        return {each.name: each for stage in cls.stages().values() for each in fields(stage)}

    @classmethod
    def keys_taking(cls, annotation: object) -> list[str]:
        """Return the keys whose value may be of this type."""
        declared = cls.declared().values()
        return [each.name for each in declared if annotation in choices_of(each.type)]

    @classmethod
    def paths_in(cls, entry: Plain, key: str) -> list[str]:
        """Return the paths under one of an entry's keys. A list of names holds none."""
        value = entry.get(key)
        if isinstance(value, list) and key in ("matrix", *cls.keys_taking(list[File])):
            return value
        is_path = isinstance(value, str) and value not in ("", "english")
        return [str(value)] if is_path and key in ("matrix", *cls.keys_taking(File)) else []

    @classmethod
    def schema(cls) -> Schema:
        """Return the JSON Schema of a data set's entry."""
        schema = schema_of(*cls.stages().values())
        schema["properties"]["matrix"] = PATHS
        schema["properties"]["preset"] = {"enum": [*PRESETS, None]}
        return schema

    @classmethod
    def from_entry(cls, entry: Plain, seed: int = 0) -> Self:
        """Combine the defaults, the preset and an `entry` that has passed the schema."""
        values: Plain = {"seed": seed} | PRESETS.get(entry.get("preset") or "", {}) | dict(entry)
        method = values.get("method", Fitting().method)
        own_scaling = method_named(method).cluster_scaling
        if own_scaling and "cluster_scaling" not in entry:
            values["cluster_scaling"] = own_scaling
        if method in ("budget", "budget_kl"):
            options = values.get("options", {})
            values["nonzero"] = values.get("nonzero") or options.get("nonzero", 0.5)
            values["options"] = options | {"nonzero": values["nonzero"]}
        if entry.get("resamples") and "repeats" not in entry:
            values["repeats"] = entry["resamples"]
        if isinstance(values.get("show"), list):
            texts = values.get("text_column")
            values["show"] = [EXCERPT if name == texts else name for name in values["show"]]
        stages: Plain = {name: pick(stage, values) for name, stage in cls.stages().items()}
        stages["sheets"] = sheets_of(values)
        return cls(dict(entry), **stages)

    def __post_init__(self) -> None:
        if self.survey.ranks is not None and min(rank_list(self.survey.ranks), default=0) < 1:
            raise InputError('`ranks` must run upwards from 1 or more, such as "2:6".')
        check_option_names(self.fitting.method, self.fitting.options)
        if self.answering.final_method:
            method_named(self.answering.final_method)
        steps = self.steps
        is_counts = not (steps.log or steps.tfidf or steps.baseline or self.sheets.adjust)
        if self.fitting.resampling == "counts" and not is_counts:
            raise InputError(
                "`resampling: counts` needs counts, so it cannot follow `log`, `tfidf`, `baseline` "
                "or `adjust`. Set `resampling: subsample`, or switch those steps off."
            )
        if steps.log == "given" and (steps.library_size or steps.tfidf or steps.log_base):
            raise InputError(
                "`log: given` takes the values as logarithms, so `library_size`, `tfidf` and "
                "`log_base` cannot apply. Leave them out, or use a preset for counts."
            )

    @property
    def preparing(self) -> Plain:
        """What reading and preparing depend on."""
        unread = ("label_column", "batch", "show", "donor", "single_cells", "survival")
        sheets = replace(self.sheets, **{key: getattr(Sheets(), key) for key in unread})
        return {
            "reading": vars(self.reading),
            "steps": vars(self.steps),
            "sheets": vars(sheets if sheets.read_to_prepare else Sheets()),
            "seed": self.fitting.seed,
            "survey_samples": self.fitting.survey_samples,
            "shards_from": max(self.sampling.shards_from, self.fitting.survey_samples),
            "rare_kinds": self.sampling.rare_kinds,
            "is_checked": self.is_checked,
        }

    @property
    def is_checked(self) -> bool:
        """Whether the values are checked, as they are unless the user wrote `expect: null`."""
        return self.entry.get("expect", True) is not None

    @property
    def digest(self) -> str:
        """A digest of the settings that shape the answer, apart from where its files lie."""
        stages = (self.reading, self.sheets, self.steps, self.fitting, self.survey, self.answering)
        values = {key: value for stage in stages for key, value in vars(stage).items()}
        values |= vars(self.sampling)
        values |= {key: values[key] is not None for key in self.keys_taking(Table)}
        return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()

    @classmethod
    def _shown(cls, key: str, value: object) -> object:
        """Return a file's name without its folders, and a table's type without its cells."""
        if key == "cohorts" and isinstance(value, dict):
            return {
                name: {key: cls._shown(key, each) for key, each in entry.items()}
                for name, entry in value.items()
            }
        if key == "compare":
            return with_functions(value, function_title)
        if names := [PurePath(path).name for path in cls.paths_in({key: value}, key)]:
            return names if isinstance(value, list) else names[0]
        is_table = key in ("matrix", *cls.keys_taking(Table)) and value is not None
        return f"a {type(value).__name__}" if is_table else value

    def origins(self) -> list[tuple[str, object, str]]:
        """Return each key that is set, with its value and who set it, as a page may show it."""
        preset = PRESETS.get(self.entry.get("preset") or "", {})
        values = {key: self.entry[key] for key in ("matrix", "preset") if key in self.entry}
        for stage in self.stages():
            values |= vars(getattr(self, stage))
        rows = []
        for name, value in values.items():
            value = self._shown(name, value)
            if name in self.entry:
                rows.append((name, value, "you"))
            elif name in preset:
                rows.append((name, value, "the preset"))
            elif value:
                rows.append((name, value, "default"))
        return sorted(rows, key=lambda row: row[2], reverse=True)
