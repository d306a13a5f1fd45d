"""The states of a two-player game, and of its sides."""

# pyright: reportIncompatibleVariableOverride=false

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from ..actions import Action
from ..compiled import CompiledState
from ..errors import RollscopeError
from ..kernels import entry
from ..model import Head, Model, OtherPlayer, advance_both
from ..state import STATUSES, State, Status
from .layout import COUNTERS_AT, OTHER_AT
from .rules import queries

if TYPE_CHECKING:
    from .game import VgdlGame

T = TypeVar("T")

_PLAYER_AT = Head.fields["player"].offset
_OTHER_ACTION_AT = OTHER_AT + OtherPlayer.fields["last_action"].offset
_read_other_score = struct.Struct(f"={OTHER_AT + OtherPlayer.fields['score'].offset}xq").unpack_from
_read_other_status = struct.Struct(f"={OTHER_AT + OtherPlayer.fields['status'].offset}xh").unpack_from


@entry
def step_both(model: Model, action: int, other_action: int) -> int:
    """Advance, and return the size of the new state."""
    advance_both(model, action, other_action)
    return model.state.size


class TwoPlayerState(CompiledState):
    """What a one-player state has once, such as `score` and `avatar`, is its side's, or else player 0's.

    Every pair has player 0 first.
    """

    __slots__ = ()
    game: VgdlGame

    def step(self, action: str | Sequence[str]) -> None:
        """Play a pair of actions. A side may play just its own, and the other player then moves at random.

        On a side that has an opponent, that chooses the other's move instead.
        """
        game = self.game
        if isinstance(action, str) and game.player is not None:
            if game.opponent is None:
                super().step(action)
                return
            other = self.side(1 - game.player)
            can_move = other.status == "running" and other.avatar.alive
            action = self._in_order(action, game.opponent.choose(other) if can_move else Action.NIL)
        if not isinstance(action, tuple | list) or len(action) != 2:
            raise RollscopeError(
                f"{game.name} is a two-player game, so a move is a pair of actions, such as ('UP', 'NIL'), "
                f"and not {action!r}."
            )
        own, other = self._in_order(self._code(action[0]), self._code(action[1]))
        workspace = game.workspace()
        workspace.memory[: len(self.data)] = self.data
        self.data = workspace.memory[: step_both.native(workspace.address, own, other)].tobytes()

    advance = step

    def side(self, player: int) -> State:
        side = self.game.side(player)
        if self.data[_PLAYER_AT] == player:
            return side.restore(self.data)
        workspace = side.workspace()
        workspace.memory[: len(self.data)] = self.data
        queries.take_side.native(workspace.address)
        return side.restore(workspace.memory[: len(self.data)].tobytes())

    @property
    def scores(self) -> tuple[int, int]:
        return self._in_order(self.score, _read_other_score(self.data)[0])

    @property
    def outcomes(self) -> tuple[Status, Status]:
        return self._in_order(self.status, STATUSES[_read_other_status(self.data)[0]])

    @property
    def last_actions(self) -> tuple[str, str]:
        return self._in_order(self.last_action, self.game.all_actions[self.data[_OTHER_ACTION_AT]])

    @property
    def counters(self) -> tuple[int, ...]:
        """The game's own, which `no_counters` declares."""
        return struct.unpack_from(f"={self.game.description.counters}q", self.data, COUNTERS_AT)

    def _code(self, action: str) -> int:
        try:
            return self.game.codes[action]
        except (KeyError, TypeError):
            return self.game.codes[self.game.action_named(action)]

    def _in_order(self, first: T, second: T) -> tuple[T, T]:
        """From this side first to player 0 first, or back."""
        return (second, first) if self.game.player else (first, second)

    def __repr__(self) -> str:
        return f"<State of {self.game.name}: tick {self.tick}, scores {self.scores}, {' and '.join(self.outcomes)}>"
