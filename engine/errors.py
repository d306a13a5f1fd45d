"""The one exception that bad input raises."""

import difflib
from collections.abc import Iterable


class RollscopeError(ValueError):
    """A bad file or argument. Its text is written for the user, and is shown without a traceback."""


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` was most likely meant to be, whatever its letter case."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    matches = difflib.get_close_matches(name[:100].lower(), by_lower_case, n=1, cutoff=0.72)
    return by_lower_case[matches[0]] if matches else None


def unknown(kind: str, name: str, known: Iterable[str]) -> RollscopeError:
    """The error for a name that is not one of a short list."""
    known = list(known)
    guess = closest(name, known)
    hint = f"Did you mean '{guess}'? " if guess else ""
    return RollscopeError(f"Unknown {kind} '{name}'. {hint}Choose from: {', '.join(known) or '(none)'}.")
