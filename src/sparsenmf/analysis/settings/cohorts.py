"""The keys of `project`, and of the other cohorts in which a data set's model is validated."""

from dataclasses import dataclass

from sparsenmf.analysis.settings.schema import PATHS, schema_of
from sparsenmf.analysis.settings.stages import Reading, Sheets, Steps
from sparsenmf.data.keys import Plain, Schema, key

CLEANING_KEYS = ["duplicates", "missing", "absent", "negatives"]  # a new file has its own faults
SHEET_KEYS = [
    *("labels", "sample_sheet", "labels_reading", "sample_sheet_reading", "label_column"),
    *("keep_samples", "donor", "survival"),
]
PROJECT_KEYS = [*vars(Reading()), *CLEANING_KEYS, *SHEET_KEYS]
COHORT_FILE_KEYS = ["matrix", "labels", "sample_sheet", "stop_words"]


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
