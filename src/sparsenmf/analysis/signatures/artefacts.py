"""The signatures that COSMIC (version 3.4) lists as possible artefacts of sequencing."""

ARTEFACTS = {
    *(f"SBS{number}" for number in (27, 43, *range(45, 61), 95)),
    "DBS14",
    "CN22",
    "CN23",
    "CN24",
}
