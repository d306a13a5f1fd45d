"""What is wrong with a game or a level."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..errors import RollscopeError, closest

MAX_PROBLEMS = 200


@dataclass(frozen=True)
class VgdlProblem:
    severity: Literal["error", "warning"]
    file: str
    line: int  # from 1
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity}: {self.message}"


class VgdlError(RollscopeError):
    """A game or level that cannot be played. `problems` has every error and warning that was found."""

    def __init__(self, problems: Iterable[VgdlProblem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class ProblemLog:
    """Collects one file's problems, so that all are shown at once."""

    def __init__(self, file: str) -> None:
        self.file = file
        self._found: dict[str, dict[VgdlProblem, None]] = {"error": {}, "warning": {}}

    @property
    def problems(self) -> list[VgdlProblem]:
        return sorted([*self._found["error"], *self._found["warning"]], key=lambda problem: problem.line)

    @property
    def failed(self) -> bool:
        return bool(self._found["error"])

    @property
    def error_count(self) -> int:
        return len(self._found["error"])

    def error(self, line: int, message: str) -> None:
        self._add("error", line, message)

    def warn(self, line: int, message: str) -> None:
        self._add("warning", line, message)

    def unknown(self, line: int, kind: str, name: str, known: Iterable[str], otherwise: str = "") -> None:
        """An error for a name that is not among `known`, with the likely fix."""
        if not self.is_full("error"):
            self.error(line, f"Unknown {kind} {quoted(name)}. {suggestion(name, known) or otherwise}".strip())

    def is_full(self, severity: str) -> bool:
        return len(self._found[severity]) > MAX_PROBLEMS

    def _add(self, severity: Literal["error", "warning"], line: int, message: str) -> None:
        found = self._found[severity]
        if len(found) == MAX_PROBLEMS:
            message = f"There are more {severity}s. Only the first {MAX_PROBLEMS} are listed."
        if not self.is_full(severity):
            found[VgdlProblem(severity, self.file, line, message)] = None


def quoted(text: str) -> str:
    """A user's word for a message: short, and with invisible characters spelt out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def suggestion(name: str, known: Iterable[str]) -> str:
    guess = closest(name, known)
    if guess is None:
        return ""
    return (
        f"Names are case-sensitive: write '{guess}'." if guess.lower() == name.lower() else f"Did you mean '{guess}'?"
    )
