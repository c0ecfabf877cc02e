"""The errors that are the user's to mend. Any other exception is a fault of ours."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, a matrix or a setting that cannot be used. The message says why, and what to do."""


def unknown(what: str, name: object, known: Iterable[object]) -> InputError:
    """Return an error that offers the nearest right name."""
    choices = [str(each) for each in known]
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(choices) or "none"
    return InputError(f"Unknown {what} {name!r}.{hint} The choices are: {listed}.")
