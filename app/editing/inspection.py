"""Looking into one tick of a game."""

from ...engine import State
from ...engine.recording import History
from ...engine.state import Sprite
from ...engine.vgdl import Firing, VgdlGame


def fired_before(state: State, history: History | None) -> list[Firing]:
    """The rules that fired in the tick that led to `state`, which is on the history's current branch."""
    if history is None or not state.tick or not isinstance(state.game, VgdlGame):
        return []
    move = state.last_actions if state.game.is_joint else state.last_action
    return state.game.rules_fired(history.branch.state_at(state.tick - 1), move)


def sprites_at(state: State, x: int, y: int) -> list[Sprite]:
    """The sprites whose boxes hold a point, invisible ones too, the top one first."""
    return [
        sprite
        for sprite in reversed(state.sprites())
        if 0 <= x - sprite.x < sprite.width and 0 <= y - sprite.y < sprite.height
    ]
