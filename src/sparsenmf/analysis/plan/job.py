"""What the jobs of a data set share: their part of the work, and their files."""

from typing import Any

from sparsenmf.data.keys import Plain


def share_of(snakemake: Any) -> slice:
    """Return the job's part of a list that several share."""
    return slice(int(snakemake.wildcards.part) - 1, None, int(snakemake.wildcards.parts))


def located(keys: Plain, snakemake: Any) -> Plain:
    """Return a data set's keys, with each file's path as Snakemake gives it to this job.

    A storage plugin or a host workflow's prefix moves the files. An input is named after its key.
    """
    inputs = dict(snakemake.input.items())
    found = dict(keys)
    for key, value in keys.items():
        if isinstance(value, dict) and key != "keep_samples":  # whose keys are the user's columns
            found[key] = located(value, snakemake)
        elif key in inputs:
            is_several = isinstance(value, list) or len(inputs[key]) > 1  # as a pattern may be
            found[key] = list(inputs[key]) if is_several else inputs[key][0]
    return found
