"""Levels that are over before the player can do anything."""

import itertools
from typing import NamedTuple

from ..engine import Action, Game
from ..engine.seeds import make_seeds
from ..engine.vgdl import VgdlGame

_SEEDS = 3  # since chance may decide the first tick


class InstantEnding(NamedTuple):
    line: int  # of the rules: the termination that ends it
    message: str


def instant_ending(game: Game) -> InstantEnding | None:
    """Why a VGDL level ends alike in its first tick whatever is played, if it does."""
    if not isinstance(game, VgdlGame):
        return None
    outcomes = set()
    state = game.start()
    actions = [dict.fromkeys((*game.side(player).actions, Action.NIL)) for player in range(game.players)]
    for seed in make_seeds(_SEEDS, "first tick"):
        for move in itertools.product(*actions):
            state = game.start(seed)
            state.step(move if game.players > 1 else move[0])
            outcomes.add(state.outcomes)
            if state.status == "running" or len(outcomes) > 1:
                return None
            if game.ending_rule(state) is None:  # a limit of the engine stopped it, which is slow to repeat
                return InstantEnding(1, f"Level {game.level} is over before the first move. {state.ending}")
    rule, outcome = game.ending_rule(state), "over" if game.players > 1 else "won" if state.status == "win" else "lost"
    return rule and InstantEnding(rule.line, f"Level {game.level} is {outcome} before the first move. {state.ending}")
