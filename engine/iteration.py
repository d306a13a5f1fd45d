"""One iteration of a search, as plain data: what `Controller.trace_iteration` gives."""

from dataclasses import dataclass
from typing import Any

import msgspec

from .decision import Decision
from .game import Game
from .recording.packing import MAX_ITEMS, pack, unpack
from .stored import DAMAGE, require


@dataclass(frozen=True)
class Child:
    """One action at a node, with the numbers that selection compared."""

    action: str
    visits: int  # n
    value: float  # Q; NaN for an untried action under UCB1
    bonus: float  # C·√(ln N / n), which is infinite for an untried action; or PUCT's C·P·√N / (1 + n)
    prior: float | None = None  # P

    @property
    def bound(self) -> float:
        """The child with the largest is chosen."""
        return self.bonus if self.bonus == float("inf") else self.value + self.bonus


@dataclass(frozen=True)
class TreeChoice:
    """The choice at one node on the way down the tree."""

    visits: int  # N, the node's own
    children: tuple[Child, ...]
    action: str
    value_after: float  # the chosen child's Q, once the reward has been backed up

    @property
    def chosen(self) -> Child:
        return next(child for child in self.children if child.action == self.action)


@dataclass(frozen=True)
class Playout:
    """The moves of one iteration: down the tree, and then the rollout."""

    exploration: float  # C
    selections: tuple[TreeChoice, ...]  # from the root down; none in a search that has no tree
    rollout: tuple[str, ...]
    seed: int  # playing `steps` on `state.fork(seed)` shows just what the search saw
    reward: float  # as the evaluator gave it
    ending: int  # 1 for a win, −1 for a loss, and otherwise 0
    value: float  # what Q averages: the reward on the tree's scale, with the ending counted on top
    reward_range: tuple[float, float]  # the lowest and the highest so far, which that scale maps to 0 and 1
    replies: tuple[str, ...] = ()  # in a two-player game, what the other player did in each move

    @property
    def moves(self) -> tuple[str, ...]:
        return (*(selection.action for selection in self.selections), *self.rollout)

    def steps(self, player: int | None) -> list[Any]:
        """What `State.step` takes for each move, if the search played for `player`."""
        if not self.replies:
            return list(self.moves)
        return list(
            zip(self.replies, self.moves, strict=True) if player else zip(self.moves, self.replies, strict=True)
        )

    @property
    def expanded(self) -> bool:
        """Whether the last selection added a node to the tree."""
        return bool(self.selections) and self.selections[-1].chosen.visits == 0


@dataclass(frozen=True)
class Iteration:
    playout: Playout
    before: Decision  # of the search as it stood: its tree, weights and gauges
    after: Decision

    @property
    def number(self) -> int:
        """The first is 1."""
        return self.after.iterations


_Packed = tuple[Playout, tuple[str, bytes], tuple[str, bytes]]


def pack_iteration(iteration: Iteration) -> bytes:
    """For sending to another process."""
    decisions = [(str(each.action), pack(each)) for each in (iteration.before, iteration.after)]
    return msgspec.msgpack.encode((iteration.playout, *decisions))


def unpack_iteration(packed: bytes, game: Game) -> Iteration:
    """What `pack_iteration` was given. Whatever the bytes, it has the shapes that panels expect, or ValueError."""
    try:
        playout, *decisions = msgspec.msgpack.decode(packed, type=_Packed)
        require(len(playout.moves) <= MAX_ITEMS, f"it has over {MAX_ITEMS:,} moves")
        require({*playout.rollout, *playout.replies} <= game.codes.keys(), "its rollout has a move that is no action")
        require(len(playout.replies) in (0, len(playout.moves) * (game.players - 1)), "its replies do not fit")
        for selection in playout.selections:
            actions = [child.action for child in selection.children]
            are_distinct_actions = len(game.codes.keys() & actions) == len(actions)
            require(are_distinct_actions and selection.action in actions, "a selection is not among the actions")
        return Iteration(playout, *(unpack(data, game.action_named(action), game) for action, data in decisions))
    except DAMAGE as error:
        raise ValueError(str(error)) from None
