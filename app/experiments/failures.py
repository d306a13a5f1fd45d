"""What a worker remembers of a submission's failures, so that it does not wait for the same one in every game."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ...controllers import AgentError, AgentTimeout

SHORT_TIMEOUT_S = 1.0
SLOWEST_MOVES = 3  # a shortened limit is at least this many times the slowest move that was answered

_TIME_LIMIT = re.compile(r" within \S+ s, and was stopped\..*")


@dataclass
class FailureMemory:
    has_hung: bool = False  # in a move
    slowest_move_s: float = 0.0
    unloadable: dict[str | None, AgentError] = field(default_factory=dict)  # by game; None stands for all

    def check_loadable(self, game: str) -> None:
        if error := self.unloadable.get(None) or self.unloadable.get(game):
            raise type(error)(error.summary, error.traceback)

    def timeout_s(self, usual_s: float) -> float:
        """Every game is still played after a hang, but the next hang is given up on sooner."""
        return min(usual_s, max(SHORT_TIMEOUT_S, SLOWEST_MOVES * self.slowest_move_s)) if self.has_hung else usual_s

    def note_load_failure(self, game: str, error: AgentError) -> None:
        """A failure to import or compile holds for all games. So does a hang in `__init__` of two games."""
        is_hang = isinstance(error, AgentTimeout)
        is_for_any_game = ", in <module>" in error.traceback or "cannot be compiled" in error.summary
        if is_for_any_game or (is_hang and self.unloadable.keys() - {game}):
            self.unloadable[None] = error
        elif is_hang:
            self.unloadable[game] = error

    def note_moves(self, slowest_ms: float, error: str) -> None:
        self.slowest_move_s = max(self.slowest_move_s, slowest_ms / 1000)
        self.has_hung |= bool(_TIME_LIMIT.search(error))


def for_its_author(text: str, agent: str) -> str:
    """An error without the folder of the agent's file or the time limit, so that it reads alike in every run."""
    folder = Path(os.path.abspath(agent)).parent  # noqa: PTH100 - it keeps the name of a link
    return _TIME_LIMIT.sub(" in time, and was stopped.", text.replace(f"{folder}{os.sep}", ""))
