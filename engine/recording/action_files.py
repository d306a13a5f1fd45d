"""GVGAI's action files: a line with the seed and the result, then one action a line.

GVGAI numbers ticks from 0, so its last tick is `state.tick - 1`. It records nothing while the avatar is dead.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..actions import ACTIONS, Action
from ..errors import RollscopeError
from ..files import read_text, saving
from ..game import Game
from .branch import Branch
from .storage import outcome
from .timeline import Recording

CONTROLLER = "Action file"  # who is said to have chosen the moves
MAX_FILE_BYTES = 10_000_000

_ESCAPE = "ACTION_ESCAPE"  # plays one more tick, and stops the game with no winner unless that tick makes one
_ACTIONS = {f"ACTION_{action}": action for action in ACTIONS}
_HEADER = re.compile(r"(-?[0-9]{1,19})\s+([01])\s+(-?[0-9]{1,19}(?:\.[0-9]{1,20})?)\s+(-?[0-9]{1,10})")


class Result(NamedTuple):
    """How a game ended, as GVGAI reports it."""

    status: str
    score: float  # a win's is at least 1
    last_tick: int

    def __str__(self) -> str:
        return f"{outcome(self.status, self.score)} at tick {self.last_tick}"


@dataclass(frozen=True)
class ActionFile:
    recording: Recording
    claimed: Result  # by the first line
    result: Result  # of playing the actions
    message: str | None  # what the user should be told, if anything


def is_action_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts like an action file. It may yet be refused."""
    try:
        if not Path(path).is_file():
            return False
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            first, _, rest = file.read(1000).strip().partition("\n")
    except OSError:
        return False
    return bool(_HEADER.fullmatch(first.strip())) or (first + rest).upper().count("ACTION_") > 1


def read_action_file(path: str | os.PathLike[str], game: Game) -> ActionFile:
    """Play an action file. It names neither its game nor its level, so the caller must."""
    _require_vgdl(game)
    text = read_text(Path(path), MAX_FILE_BYTES)
    first, *lines = (line.strip().upper() for line in text.strip().split("\n"))
    if not (header := _HEADER.fullmatch(first)):
        raise RollscopeError(
            f"{path}:1: this is not a GVGAI action file. Its first line must hold the seed, 1 for a win or else 0, "
            "the score and the last tick, as in '42 1 72 608'."
        )
    score = float(header[3])
    claimed = Result("win" if header[2] == "1" else "loss", int(score) if score.is_integer() else score, int(header[4]))
    recording, result, used = _play(game, int(header[1]), lines)

    remarks = []
    if result.status == "running":
        remarks.append("The actions run out before the game ends, so the file may be cut short.")
    if result != claimed:
        remarks.append(
            f"The file's header claims {claimed}, but its actions give {result}. "
            "It may have been recorded on another level, or under other rules."
        )
    if odd := [number for number, line in enumerate(lines[:used], 2) if line not in _ACTIONS and line != _ESCAPE]:
        remarks.append(f"Lines that name no action were played as NIL: {len(odd):,} in all, from line {odd[0]}.")
    return ActionFile(recording, claimed, result, " ".join(remarks) or None)


def write_action_file(branch: Branch, path: str | os.PathLike[str]) -> None:
    """Write a branch so that GVGAI can replay it. An unfinished game is stopped with ESCAPE."""
    _require_vgdl(branch.game)
    if not -(2**31) <= branch.seed < 2**31:
        raise RollscopeError(f"GVGAI's seeds have 32 bits, so it cannot replay a game with the seed {branch.seed}.")
    lines = list(_lines(branch))
    if branch.status == "running":
        if lines[-1:] == ["ACTION_NIL"] and branch.state_at(branch.ticks - 1).avatar.alive:
            lines.pop()
        lines.append(_ESCAPE)
    _, result, used = _play(branch.game, branch.seed, lines)
    header = f"{branch.seed} {int(result.status == 'win')} {result.score} {result.last_tick}"
    with saving(Path(path)) as temporary:
        temporary.write_text("\n".join([header, *lines[:used], ""]), encoding="ascii", newline="\n")


def _lines(branch: Branch) -> Iterator[str]:
    was_alive = False
    for state in branch.states(0, branch.ticks):
        if was_alive:
            yield f"ACTION_{state.last_action}"  # NIL, if the avatar lacks the action
        was_alive = state.avatar.alive


def _play(game: Game, seed: int, lines: Iterable[str]) -> tuple[Recording, Result, int]:
    """The game that these lines play, its result, and how many of them it took."""
    recording = Recording(game, seed)
    state = recording.branch.state_at(0)
    unread, used, line = iter(lines), 0, ""
    while state.status == "running" and line != _ESCAPE:
        line = ""
        if state.avatar.alive:
            if (line := next(unread, None)) is None:
                break
            used += 1
        state = recording.play(state.tick, _ACTIONS.get(line, Action.NIL), CONTROLLER)
    status = "loss" if state.status == "running" and line == _ESCAPE else state.status
    return recording, Result(status, max(state.score, 1) if status == "win" else state.score, state.tick - 1), used


def _require_vgdl(game: Game) -> None:
    if game.source.kind != "vgdl":
        raise RollscopeError(f"GVGAI's action files are for VGDL games, and {game.name} is not one.")
