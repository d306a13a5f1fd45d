"""Controllers by name. Each module is imported only when it is used, so watching a search never loads torch."""

import dataclasses
import importlib
import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from ..engine import Game, RollscopeError
from ..engine.errors import unknown
from ..engine.settings import changed
from .base import Budget, Controller

ENTRY_POINTS = "rollscope.controllers"
HUMAN = "human"

Name = str | os.PathLike[str]


@dataclass(frozen=True)
class Listing:
    label: str
    summary: str
    location: str  # "module:Class", within this package if it is built in; or a file


BUILT_IN = {
    HUMAN: Listing("Human", "You play, with the arrow keys and the space bar.", "human:Human"),
    "random": Listing(
        "Random", "Plays a random action in every tick. Any agent should beat it.", "random_play:RandomPlay"
    ),
    "mcts": Listing(
        "MCTS",
        "Monte Carlo tree search. It tries many short futures, each ending in random play "
        "(a rollout), and spends more of them on the actions that do well.",
        "mcts:Mcts",
    ),
    "mcts-es": Listing(
        "ES",
        "MCTS that learns how to steer its rollouts, by a (1+1) evolution strategy: it changes its weights at "
        "random, and keeps a change that does better.",
        "mcts:MctsEs",
    ),
    "mcts-es4": Listing(
        "ES 4+1",
        "MCTS that learns how to steer its rollouts, by an evolution strategy that keeps four sets of weights.",
        "mcts:MctsEs4",
    ),
    "mcts-q": Listing(
        "Q",
        "MCTS that learns how to steer its rollouts, by Q-learning from each simulated step. Its update is the one "
        "that the rollout-bias paper prints.",
        "mcts:MctsQ",
    ),
    "mcts-linear-q": Listing(
        "Linear Q",
        "MCTS that learns how to steer its rollouts, by textbook linear Q-learning, which changes each weight in "
        "proportion to its feature.",
        "mcts:MctsLinearQ",
    ),
    "mcts-net": Listing(
        "Net",
        "MCTS that a trained DQN guides. The network says which moves to try first, plays the rollouts, and judges "
        "where they end.",
        "mcts.guided:MctsNet",
    ),
    "mcts-path": Listing(
        "Path",
        "MCTS that learns what blocks the way, what pays and what kills. Q-learning then steers its rollouts along "
        "the paths to what pays, and away from danger.",
        "mcts:MctsPath",
    ),
    "planner": Listing(
        "Planner",
        "Finds out which sprites are worth reaching and which are deadly, and searches for long, safe plans.",
        "planner:Planner",
    ),
    "rhea": Listing(
        "RHEA", "Evolves short plans, and plays the first move of the best (rolling-horizon evolution).", "rhea:Rhea"
    ),
    "scripted": Listing("Scripted", "A scripted Rapid Roll player with a 200 ms reaction time.", "scripted:Scripted"),
    "fvi": Listing(
        "FVI",
        "Fitted value iteration, for Rapid Roll. It takes the action that leads to the best learned value.",
        "fvi:Fvi",
    ),
    "dqn": Listing(
        "DQN",
        "A deep Q-network: a trained neural network that picks its move from a small picture of the avatar's "
        "surroundings, with no search.",
        "dqn:Dqn",
    ),
}


def available_controllers() -> dict[str, Listing]:
    """The built-in controllers, then those that installed packages register. None of them is imported."""
    listings = dict(BUILT_IN)
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        package = f"the package {point.dist.name}" if point.dist else "an installed package"
        listings.setdefault(point.name, Listing(point.name, f"An agent from {package}.", point.value))
    return listings


def is_agent_file(name: Name | type) -> bool:
    return isinstance(name, str | os.PathLike) and os.fspath(name).lower().endswith(".py")


def listing(name: Name | type) -> Listing:
    """What to call a controller, given its name, its class or the path of its `.py` file."""
    if isinstance(name, type):
        return Listing(name.__name__, "Your own agent.", f"{name.__module__}:{name.__qualname__}")
    if is_agent_file(name):
        return Listing(Path(name).name, f"Your own agent, from {name}.", os.fspath(name))
    listings = BUILT_IN if str(name) in BUILT_IN else available_controllers()
    if str(name) not in listings:
        raise RollscopeError(f"{unknown('controller', str(name), listings)} Your own agent is the path of a .py file.")
    return listings[str(name)]


def controller_class(name: Name | type) -> type[Controller[Any]]:
    """The class of a controller, with its `Settings`. This runs no code of a user's or of another package's."""
    if isinstance(name, type):
        from .own.local import local_class

        return name if issubclass(name, Controller) else local_class(name)
    listed = listing(name)
    if name in BUILT_IN:
        module, _, class_name = listed.location.partition(":")
        return getattr(importlib.import_module(f".{module}", __package__), class_name)
    from .own.controller import agent_class

    if is_agent_file(name):
        return agent_class(listed.label, file=Path(name))
    return agent_class(listed.label, entry_point=listed.location.partition("[")[0].replace(" ", ""))


def missing_capability(name: Name | type, game: Game) -> str | None:
    """Why a controller cannot play this game, or None if it has all that the controller needs."""
    lacking = [capability for capability in controller_class(name).needs if capability not in game.capabilities]
    return f"{listing(name).label} needs {' and '.join(lacking)}, which {game.name} does not have." if lacking else None


def with_small_budget(name: Name | type, settings: Mapping[str, Any], iterations: int) -> dict[str, Any]:
    """The settings, with this many iterations if the controller takes a budget and they give it none."""
    has_budget = settings.keys() & {field.name for field in dataclasses.fields(Budget)}
    needs_one = issubclass(controller_class(name).Settings, Budget) and not has_budget
    return {**settings, "iterations": iterations} if needs_one else dict(settings)


def stored_settings(name: Name | type, settings: Mapping[str, Any]) -> dict[str, Any]:
    """All of a built-in controller's settings, as they make it again from any folder."""
    stored = dataclasses.asdict(changed(controller_class(name).Settings(), settings))
    if stored.get("weights"):
        stored["weights"] = os.path.abspath(stored["weights"])  # noqa: PTH100 - it is stored as text
    return stored


def make_controller(
    name: Name | type, game: Game, seed: int = 0, *, player: int | None = None, **settings: Any
) -> Controller[Any]:
    """The controller called `name`, ready to play `game`. Keywords are its settings.

    In a two-player game it plays for `player`: by default the side that `game` already is, or else player 0.
    The path of a `.py` file names a user's own agent. Making one **runs that file's code**, in a child process.
    An agent that is given as a class runs in this one.
    """
    if not isinstance(seed, numbers.Integral):
        raise RollscopeError(f"A seed is a whole number, not {seed!r}.")
    game = game.side((game.player or 0) if player is None else player)
    if reason := missing_capability(name, game):
        raise RollscopeError(reason)
    kind = controller_class(name)
    return kind(game, int(seed), changed(kind.Settings(), settings))
