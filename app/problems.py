"""A failure in the words that a user is shown."""

import traceback
from dataclasses import dataclass

from ..engine import RollscopeError


@dataclass(frozen=True, eq=False)
class Problem:
    """Holds text only, so that showing it keeps no frames, games or controllers alive."""

    text: str

    @classmethod
    def of(cls, error: BaseException, context: str = "") -> "Problem":
        """Bad input is told as it is. Anything else is a fault, and comes with its traceback."""
        if isinstance(error, RollscopeError | OSError):
            text = str(error)
        else:
            text = f"{type(error).__name__}: {error}\n{''.join(traceback.format_exception(error))}"
        return cls(f"{context} {text}".strip())

    def __str__(self) -> str:
        return self.text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
