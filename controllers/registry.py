"""Controllers by name. Each module is imported only when it is used, so watching a search never loads torch."""

import importlib
import numbers
from dataclasses import dataclass
from typing import Any

from ..engine import Game, RollscopeError
from ..engine.errors import unknown
from ..engine.settings import changed
from .base import Controller


@dataclass(frozen=True)
class Listing:
    label: str
    summary: str
    location: str  # "module:Class", within this package


BUILT_IN = {
    "human": Listing("Human", "You, at the keyboard.", "human:Human"),
    "random": Listing("Random", "A uniformly random action in every tick.", "random_play:RandomPlay"),
    "mcts": Listing("MCTS", "Open-loop Monte Carlo tree search with random rollouts.", "mcts:Mcts"),
    "mcts-es": Listing("ES", "MCTS with rollouts biased by a (1+1) evolution strategy.", "mcts:MctsEs"),
    "mcts-es4": Listing("ES 4+1", "MCTS with rollouts biased by a (4+1) evolution strategy.", "mcts:MctsEs4"),
    "mcts-q": Listing("Q", "MCTS with rollouts biased by Q-learning, as the paper prints it.", "mcts:MctsQ"),
    "mcts-linear-q": Listing("Linear Q", "MCTS with rollouts biased by linear Q-learning.", "mcts:MctsLinearQ"),
    "planner": Listing("Planner", "A general planner that learns what is worth reaching.", "planner:Planner"),
    "scripted": Listing("Scripted", "A scripted Rapid Roll player with a 200 ms reaction time.", "scripted:Scripted"),
    "fvi": Listing("FVI", "A greedy step on values from fitted value iteration.", "fvi:Fvi"),
    "dqn": Listing("DQN", "A deep Q-network that sees only pixels.", "dqn:Dqn"),
}


def controller_class(name: str) -> type[Controller[Any]]:
    if name not in BUILT_IN:
        raise unknown("controller", name, BUILT_IN)
    module, _, class_name = BUILT_IN[name].location.partition(":")
    return getattr(importlib.import_module(f".{module}", __package__), class_name)


def make_controller(name: str, game: Game, seed: int = 0, **settings: Any) -> Controller[Any]:
    """The controller called `name`, ready to play `game`. Keywords are its settings."""
    if not isinstance(seed, numbers.Integral):
        raise RollscopeError(f"A seed is a whole number, not {seed!r}.")
    kind = controller_class(name)
    return kind(game, int(seed), changed(kind.Settings(), settings))
