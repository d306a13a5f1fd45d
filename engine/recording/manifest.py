"""`recording.json`, and the checks that make it safe to act on."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Annotated

import msgspec

from ..errors import RollscopeError
from ..game import GameSource
from ..state import Status
from ..stored import Count, FileFormat, require
from .letters import Moves

FORMAT = FileFormat("a Rollscope recording", 4, "rollscope-recording", {1: lambda old: old.update(system_maths=True)})
MAX_BRANCHES = 5_000
MAX_TICKS = 10_000_000  # of all branches together, each counted from tick 0
MAX_NAME = 255


@dataclass(frozen=True)
class StoredSide:
    """One player's part of a branch."""

    actions: Moves  # from `fork_tick` on
    controllers: list[tuple[str, Annotated[int, msgspec.Meta(ge=1)]]]  # who chose them, and how many in a row
    status: Status
    score: int | float
    check: str


@dataclass(frozen=True)
class StoredBranch(StoredSide):
    """Its own moves and result are those of the only player, or of player 0."""

    parent: Count | None
    fork_tick: Count
    second: StoredSide | None = None  # player 1's

    @property
    def sides(self) -> tuple[StoredSide, ...]:
        return (self,) if self.second is None else (self, self.second)

    @property
    def ticks(self) -> int:
        return self.fork_tick + len(self.actions)


@dataclass(frozen=True)
class Manifest:
    game: GameSource
    identity: str
    seed: int
    system_maths: bool  # whether it may need the C library's trigonometry
    current: Count
    branches: list[StoredBranch]

    def check_size(self) -> None:
        check_limit(len(self.branches), MAX_BRANCHES, "branches")
        check_limit(sum(branch.ticks for branch in self.branches), MAX_TICKS, "ticks in all its branches")


def check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise RollscopeError(f"it holds {count:,} {things}, and the limit is {limit:,}.")


def parse(text: bytes) -> Manifest:
    """Call it inside `FORMAT.reading`."""
    manifest = FORMAT.load(json.loads(text), Manifest)
    game, branches = manifest.game, manifest.branches
    manifest.check_size()
    require(manifest.current < len(branches), "its current branch does not exist")
    for number, branch in enumerate(branches):
        has_parent = number == 0 if branch.parent is None else branch.parent < number
        require(has_parent, "a branch starts from one that does not exist")
        shared_ticks = 0 if branch.parent is None else branches[branch.parent].ticks
        require(branch.fork_tick <= shared_ticks, "a branch starts from a tick that does not exist")
        for side in branch.sides:
            require(len(side.actions) == len(branch.actions), "its players have different numbers of moves")
            require(sum(n for _, n in side.controllers) == len(side.actions), "it does not say who chose each move")
            side.controllers[:] = [(_name(name), count) for name, count in side.controllers]
    (game.rules + game.layout).encode()  # refuses lone surrogates
    game = dataclasses.replace(game, kind=_name(game.kind), name=_name(game.name), level=_name(game.level))
    return dataclasses.replace(manifest, game=game)


def _name(text: str) -> str:
    """Names are printed, and suggested as names of files."""
    return "".join(c if c.isprintable() and c not in "/\\" else "_" for c in text[:MAX_NAME])
