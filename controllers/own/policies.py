"""A policy that was trained on the Gymnasium environment, as an agent."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from ...engine import Game, RollscopeError, State
from ...engine.errors import unknown

_OBSERVED = ("level", "vary", "observation", "view", "full_action_space")
_OF_ENVIRONMENTS = (  # which change nothing that a policy sees or does
    *("game", "render_mode", "max_episode_steps", "disable_env_checker"),
    *("num_envs", "autoreset_mode", "vectorization_mode", "vector_kwargs"),
)


def policy_agent(policy: Callable[[Any], Any], repeat: int = 1, **keywords: Any) -> type:
    """An agent's class. `policy` takes an observation and gives an action's number, or a value for each action.

    `repeat` and the keywords are those that the environment was made with.
    """
    if not isinstance(repeat, int) or repeat < 1:
        raise RollscopeError(f"'repeat' must be a whole number from 1 up, not {repeat!r}.")
    from ...engine.gym.observer import StateObserver

    for name in keywords.keys() - {*_OBSERVED, *_OF_ENVIRONMENTS}:
        raise unknown("keyword", name, ("repeat", *_OBSERVED))
    given = keywords.get("game")
    keywords = {name: keywords[name] for name in _OBSERVED if name in keywords}

    class PolicyAgent:
        def __init__(self, game: Game) -> None:
            self._observer = StateObserver(given or _first_level(game), **keywords)
            self._observer(game.start())  # so that no move is charged for loading its kernels
            self._answer: dict[str, Any] = {}
            self._next_tick, self._held = -1, 0

        def decide(self, state: State) -> dict[str, Any]:
            follows = state.tick == self._next_tick and state.last_action == self._answer["action"]
            if not follows or self._held == repeat:
                self._answer, self._held = _as_answer(policy(self._observer(state)), self._observer.actions), 0
            self._next_tick, self._held = state.tick + 1, self._held + 1
            return self._answer

    return PolicyAgent


def _first_level(game: Game) -> Game:
    """What an environment plays by default, which decides the shape of a symbolic observation. Else `game` itself."""
    from ...engine.gym.levels import LevelPool

    with contextlib.suppress(RollscopeError):
        if (first := LevelPool(game).named(0)).identity == game.identity:
            return first
    return game


def _as_answer(given: Any, actions: tuple[str, ...]) -> dict[str, Any]:
    given = given[0] if isinstance(given, tuple) else given  # Stable-Baselines3 adds a state
    numbers = np.ravel(given.tolist() if hasattr(given, "tolist") else given)
    if numbers.size == 1 and numbers.dtype.kind in "iu" and 0 <= numbers[0] < len(actions):
        return {"action": actions[numbers[0]]}
    if numbers.size == len(actions) and numbers.dtype.kind == "f":
        return {"action": actions[numbers.argmax()], "values": dict(zip(actions, numbers.tolist(), strict=True))}
    raise RollscopeError(
        f"The policy gave {given!r}, which is neither a number below {len(actions)} nor a value for each of "
        f"{', '.join(actions)}. Was it trained with the same keywords?"
    )
