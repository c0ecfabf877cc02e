"""The format of summary.json. docs/outputs.md says what each key means."""

from typing import TypedDict

VERSION = 2


class Finding(TypedDict):
    """One statement of the headline: about the groups, the components, artefacts or the like."""

    claim: str
    reason: str
    about: str
    evidence: str


class Summary(TypedDict):
    """The findings of an answer, as summary.json holds them."""

    version: int
    k: int
    recommended_k: int
    rare_components: list[str]
    evidence: str
    reason: str
    rank_evidence: str
    groups: int
    recommended_groups: int
    group_reason: str
    kind: str
    nouns: str
    lead: str
    cautions: list[str]
    headline: list[Finding]
    features: int
    features_read: int
    fitted_features: int
    map_method: str
    samples: int
    surveyed_samples: int
    classes: int
    explained: float
    nonzero: float
    W: str
    H: str
    clusters: str
    agreement: dict[str, float] | None
    group_agreement: dict[str, float] | None
    label_column: str | None
    hidden_columns: list[str]
    survival_times: list[str]
    likely_donor: str | None
    names: dict[str, str]
    flags: dict[str, str]
    notes: list[str]
    problems: list[str]
    warnings: list[str]
    input_sha256: str | None
    settings_sha256: str
