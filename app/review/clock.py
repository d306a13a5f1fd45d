"""What the number of the tick means to a game's rules."""

from ...engine import Game
from ...engine.vgdl.description import TIME, TerminationRule
from ...engine.vgdl.game import VgdlGame
from ...engine.vgdl.rules.codes import Behaviour, Control, Termination

_SPAWNERS = (Behaviour.SPAWNER, Behaviour.RANDOM_BOMBER, Behaviour.BOMBER_RANDOM_MISSILE)


def last_running_tick(game: Game) -> int:
    """The last tick at which a game can be running, before it is lost for lack of time."""
    limits = [rule.values["limit"] for rule in _timeouts(game) if game.players > 1 or not rule.values["win"]]
    return min([game.max_ticks - 1, *limits])


def ignores_clock(game: Game) -> bool:
    """Whether a position plays alike at every tick after the first, except that time may run out and lose the game."""
    if not isinstance(game, VgdlGame):
        return False
    classes = [kind.sprite_class for kind in game.description.types.values() if kind.sprite_class]
    return not (
        any(each.behaviour in _SPAWNERS or each.control is Control.WIZARD for each in classes)
        or any(rule.object == TIME or rule.delayed for rule in game.description.interactions)
        or any(rule.values["win"] or rule.values["count_score"] for rule in _timeouts(game))
    )


def _timeouts(game: Game) -> list[TerminationRule]:
    rules = game.description.terminations if isinstance(game, VgdlGame) else []
    return [rule for rule in rules if rule.kind.code is Termination.TIMEOUT]
