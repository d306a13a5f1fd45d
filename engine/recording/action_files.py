"""GVGAI's action files: a heading with the seed and the result, then one action a line for each player.

GVGAI numbers ticks from 0, so its last tick is `state.tick - 1`. It records nothing for a player whose avatar is dead,
so line k holds each player's kth action, and need not be tick k.
"""

import itertools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..actions import ACTIONS, Action
from ..errors import RollscopeError
from ..files import read_text, saving
from ..game import Game
from ..state import State
from .branch import Branch
from .storage import outcome, outcomes
from .timeline import Recording
from .track import as_move, sides_of

CONTROLLER = "Action file"  # who is said to have chosen the moves
MAX_FILE_BYTES = 10_000_000

_NIL = "ACTION_NIL"
_ESCAPE = "ACTION_ESCAPE"  # plays one more tick, and stops the game with no winner; a lone player can still win in it
_ACTIONS = {f"ACTION_{action}": action for action in ACTIONS}
_SEED, _SCORE, _TICK = r"(-?[0-9]{1,19})", r"(-?[0-9]{1,19}(?:\.[0-9]{1,20})?(?:E[0-9]{1,2})?)", r"(-?[0-9]{1,10})"
_HEADER = re.compile(rf"{_SEED}\s+([01])\s+{_SCORE}\s+{_TICK}")
_PAIR_HEADER = re.compile(rf"{_SEED}[ \t]+{_TICK}\n(?:{_SCORE}(?:[ \t]+{_SCORE})?)?\n(?:([01])(?:[ \t]+([01]))?)?")
_PAIR_HEADER_LINES = 3

Row = Sequence[str]  # the words of one line


class Result(NamedTuple):
    """How a game ended for one player, as GVGAI reports it."""

    status: str
    score: float  # a win's is at least 1
    last_tick: int

    def __str__(self) -> str:
        return f"{outcome(self.status, self.score)} at tick {self.last_tick}"


class PairResult(NamedTuple):
    first: Result
    second: Result

    def __str__(self) -> str:
        return f"{outcomes((each.status, each.score) for each in self)} at tick {self.first.last_tick}"


@dataclass(frozen=True)
class ActionFile:
    recording: Recording
    claimed: Result | PairResult  # by the heading
    result: Result | PairResult  # of playing the actions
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
    lines = [line.strip().upper() for line in read_text(Path(path), MAX_FILE_BYTES).strip().split("\n")]
    seed, claimed = _read_heading(path, lines, game)
    heading_lines = _PAIR_HEADER_LINES if game.is_joint else 1
    rows = [line.split(maxsplit=1) if game.is_joint else [line] for line in lines[heading_lines:]]
    recording, results, used = _play(game, seed, rows)

    remarks = []
    if results[0].status == "running":
        remarks.append("The actions run out before the game ends, so the file may be cut short.")
    if results != claimed:
        remarks.append(
            f"The file's header claims {_as_one(claimed)}, but its actions give {_as_one(results)}. "
            "It may have been recorded on another level, or under other rules."
        )
    known = {*_ACTIONS, _ESCAPE}
    if odd := [number for number, row in enumerate(rows[:used], heading_lines + 1) if not known.issuperset(row)]:
        remarks.append(f"Lines that name no action were played as NIL: {len(odd):,} in all, from line {odd[0]}.")
    return ActionFile(recording, _as_one(claimed), _as_one(results), " ".join(remarks) or None)


def write_action_file(branch: Branch, path: str | os.PathLike[str]) -> None:
    """Write a branch so that GVGAI can replay it. An unfinished game is stopped with ESCAPE."""
    _require_vgdl(branch.game)
    if not -(2**31) <= branch.seed < 2**31:
        raise RollscopeError(f"GVGAI's seeds have 32 bits, so it cannot replay a game with the seed {branch.seed}.")
    rows = list(itertools.zip_longest(*_columns(branch), fillvalue=_NIL))
    _, results, used = _play(branch.game, branch.seed, rows)
    wins, last_tick = [str(int(result.status == "win")) for result in results], results[0].last_tick
    if branch.game.is_joint:
        rows = [[f"{result.score}.0" for result in results], wins, *rows[:used]]
        lines = [f"{branch.seed} {last_tick}", *(f"{' '.join(row)} " for row in rows)]
    else:
        lines = [f"{branch.seed} {wins[0]} {results[0].score} {last_tick}", *(row[0] for row in rows[:used])]
    with saving(Path(path)) as temporary:
        temporary.write_text("\n".join([*lines, ""]), encoding="ascii", newline="\n")


def _read_heading(path: str | os.PathLike[str], lines: list[str], game: Game) -> tuple[int, list[Result]]:
    """The seed, and each player's result."""
    single, pair = _HEADER.fullmatch(lines[0]), _PAIR_HEADER.fullmatch("\n".join(lines[:_PAIR_HEADER_LINES]))
    if single and not game.is_joint:
        return int(single[1]), [_claim(single[2], single[3], single[4])]
    if pair and game.is_joint:
        return int(pair[1]), [_claim(pair[5], pair[3], pair[2]), _claim(pair[6], pair[4], pair[2])]
    if single or pair:
        theirs, own = ("one player", "two") if single else ("two players", "one")
        raise RollscopeError(f"{path}: this action file is for {theirs}, but {game.name} has {own}.")
    needed = (
        "Its first three lines must hold the seed and the last tick, the two scores, and 1 or 0 for each player's "
        "win, as in '42 608', '72.0 3.0' and '1 0'."
        if game.is_joint
        else "Its first line must hold the seed, 1 for a win or else 0, the score and the last tick, "
        "as in '42 1 72 608'."
    )
    raise RollscopeError(f"{path}:1: this is not a GVGAI action file. {needed}")


def _claim(won: str | None, score: str | None, last_tick: str) -> Result:
    points = float(score or 0)
    return Result("win" if won == "1" else "loss", int(points) if points.is_integer() else points, int(last_tick))


def _as_one(results: list[Result]) -> Result | PairResult:
    return results[0] if len(results) == 1 else PairResult(*results)


def _alive(state: State) -> list[bool]:
    return [side.avatar.alive for side in sides_of(state)]


def _columns(branch: Branch) -> list[list[str]]:
    """Each player's actions in the ticks that it began alive. One that its avatar lacked is NIL."""
    ticks: list[list[str | None]] = []
    alive: list[bool] = []
    for state in branch.states(0, branch.ticks):
        if alive:
            played = zip(state.last_actions, alive, strict=True)
            ticks.append([f"ACTION_{action}" if was_alive else None for action, was_alive in played])
        alive = _alive(state)
    if branch.status == "running":
        if ticks and _NIL in ticks[-1] and set(ticks[-1]) <= {_NIL, None}:
            ticks[-1] = [word and _ESCAPE for word in ticks[-1]]
        else:
            ticks.append([_ESCAPE] * len(alive))
    return [[word for word in column if word] for column in zip(*ticks, strict=True)]


def _play(game: Game, seed: int, rows: Sequence[Row]) -> tuple[Recording, list[Result], int]:
    """The game that these lines play, each player's result, and how many of the lines it took."""
    recording = Recording(game, seed)
    state = recording.branch.state_at(0)
    used, words = [0] * len(_alive(state)), list[str]()
    while state.status == "running" and _ESCAPE not in words:
        alive = _alive(state)
        if any(is_alive and count == len(rows) for is_alive, count in zip(alive, used, strict=True)):
            break
        words = [_word(rows[used[player]], player, alive) if alive[player] else _NIL for player in range(len(alive))]
        used = [count + is_alive for is_alive, count in zip(alive, used, strict=True)]
        state = recording.play(state.tick, as_move([_ACTIONS.get(word, Action.NIL) for word in words]), CONTROLLER)
    is_stopped = _ESCAPE in words and (state.status == "running" or game.is_joint)
    return recording, list(_results(recording.branch, is_stopped)), max(used)


def _word(row: Row, player: int, alive: list[bool]) -> str:
    """Once player 0 is dead, GVGAI writes player 1's action alone on its line. Its own replay then misreads it."""
    column = player if len(row) > 1 or alive[0] else 0
    return row[column] if column < len(row) else _NIL


def _results(branch: Branch, is_stopped: bool) -> Iterable[Result]:
    for score, status in branch.results:
        reported = "loss" if is_stopped else status
        yield Result(reported, max(score, 1) if reported == "win" else score, branch.ticks - 1)


def _require_vgdl(game: Game) -> None:
    if game.player is not None:
        raise RollscopeError(f"An action file needs both players' moves, and this is only one side of {game.name}.")
    if game.source.kind != "vgdl":
        raise RollscopeError(f"GVGAI's action files are for VGDL games, and {game.name} is not one.")
