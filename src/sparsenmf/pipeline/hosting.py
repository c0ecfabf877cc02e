"""Fitting in with the Snakemake that runs us, alone or as a module of another workflow."""

import hashlib
import os
import shlex
import sys
from pathlib import Path

from sparsenmf.settings.keys import Plain

_WRAPPERS = Path(".snakemake/interpreters")


def own_keys(config: Plain, schema: Plain) -> Plain:
    """Return those keys of a host workflow's config that are ours."""
    return {key: value for key, value in config.items() if key in schema["properties"]}


def shell_safe_interpreter() -> str:
    """Return a path to Python that needs no quotes, since Snakemake does not quote it.

    A link would bring the whole environment into a copy or an archive of the folder.
    """
    quoted = shlex.quote(sys.executable)
    if quoted == sys.executable:
        return sys.executable
    wrapper = _WRAPPERS / hashlib.sha256(os.fsencode(quoted)).hexdigest()[:8]
    if not os.access(wrapper, os.X_OK):
        wrapper.parent.mkdir(parents=True, exist_ok=True)
        wrapper.write_bytes(os.fsencode(f'#!/bin/sh\nexec {quoted} "$@"\n'))
        wrapper.chmod(0o755)
    return str(wrapper)
