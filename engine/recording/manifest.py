"""`recording.json`, and the checks that make it safe to act on."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Any

from ..errors import RollscopeError
from ..game import GameSource
from ..state import STATUSES

FORMAT = "rollscope-recording"
VERSION = 2
LETTERS = "UDLRS."  # for each action code; S is USE, the space bar
MAX_BRANCHES = 5_000
MAX_TICKS = 10_000_000  # of all branches together, each counted from tick 0
MAX_NAME = 255


class Damaged(RollscopeError):
    """Its text completes "This recording is damaged: ..."."""


@dataclass(frozen=True)
class StoredBranch:
    parent: int | None
    fork_tick: int
    actions: str  # from `fork_tick` on
    controllers: list[tuple[str, int]]  # who chose them, and how many in a row
    status: str
    score: int
    check: str

    @property
    def ticks(self) -> int:
        return self.fork_tick + len(self.actions)


@dataclass(frozen=True)
class Manifest:
    game: GameSource
    seed: int
    system_maths: bool  # whether it may need the C library's trigonometry
    current: int
    branches: list[StoredBranch]


def check_size(branches: int, ticks: int) -> None:
    if branches > MAX_BRANCHES:
        raise RollscopeError(f"it has {branches:,} branches, and the limit is {MAX_BRANCHES:,}.")
    if ticks > MAX_TICKS:
        raise RollscopeError(f"its branches have {ticks:,} ticks in all, and the limit is {MAX_TICKS:,}.")


def parse(text: bytes) -> Manifest:
    try:
        root = json.loads(text)
    except (ValueError, RecursionError):
        raise Damaged("its description is not JSON") from None
    if not isinstance(root, dict) or root.get("format") != FORMAT:
        raise RollscopeError("this is not a Rollscope recording.")
    if (version := _field(root, "version", int)) > VERSION:
        raise RollscopeError(f"this recording has format {version}, which needs a newer version of Rollscope.")

    entries = _field(root, "branches", list)
    check_size(len(entries), 0)
    branches: list[StoredBranch] = []
    for entry in entries:
        branches.append(_branch(entry, branches))
    check_size(0, sum(branch.ticks for branch in branches))
    if not 0 <= _field(root, "current", int) < len(branches):
        raise Damaged("its current branch does not exist")
    source, seed = _source(_field(root, "game", dict)), _field(root, "seed", int)
    return Manifest(source, seed, version < 2 or _field(root, "system_maths", bool), root["current"], branches)


def _source(entry: dict[str, Any]) -> GameSource:
    kinds = {"kind": str, "name": str, "level": str, "rules": str, "layout": str, "bundled": bool}
    source = GameSource(**{name: _field(entry, name, kind) for name, kind in kinds.items()})
    if any("\ud800" <= character <= "\udfff" for character in {*source.rules, *source.layout}):
        raise Damaged("its game is not text")
    return dataclasses.replace(source, kind=_name(source.kind), name=_name(source.name), level=_name(source.level))


def _branch(entry: Any, earlier: list[StoredBranch]) -> StoredBranch:
    parent = _field(entry, "parent", int) if earlier else None
    fork_tick, actions = _field(entry, "fork_tick", int), _field(entry, "actions", str)
    if parent is not None and not 0 <= parent < len(earlier):
        raise Damaged("a branch starts from one that does not exist")
    if not 0 <= fork_tick <= (0 if parent is None else earlier[parent].ticks):
        raise Damaged("a branch starts from a tick that does not exist")
    if not set(actions) <= set(LETTERS):
        raise Damaged("it has a move that is not an action")
    spans = _field(entry, "controllers", list)
    well_formed = all(type(span) is list and list(map(type, span)) == [str, int] for span in spans)
    if not well_formed or any(count < 1 for _, count in spans) or sum(count for _, count in spans) != len(actions):
        raise Damaged("it does not say who chose each move")
    if _field(entry, "status", str) not in STATUSES:
        raise Damaged("a branch has an unknown result")
    controllers = [(_name(name), count) for name, count in spans]
    score, check = _field(entry, "score", int), _field(entry, "check", str)
    return StoredBranch(parent, fork_tick, actions, controllers, entry["status"], score, check)


def _field(entry: Any, name: str, kind: type) -> Any:
    if not isinstance(entry, dict) or type(entry.get(name)) is not kind:
        raise Damaged(f"its '{name}' is missing or of the wrong kind")
    return entry[name]


def _name(text: str) -> str:
    """Names are printed, and suggested as names of files."""
    return "".join(c if c.isprintable() and c not in "/\\" else "_" for c in text[:MAX_NAME])
