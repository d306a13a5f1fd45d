"""A two-player game behind PettingZoo's parallel interface. Only this module imports that library."""

import operator
import warnings
from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from gymnasium.utils import seeding

from ..errors import RollscopeError
from ..frames import View
from ..frames.playing import TICK_LIMIT
from ..game import Game
from ..loading import Location
from ..state import State
from .base import RENDER_MODES, check_options, render_fps
from .levels import RESET_OPTIONS, Levels
from .observer import StateObserver

try:
    from pettingzoo import ParallelEnv
except ModuleNotFoundError:
    raise ModuleNotFoundError("This needs PettingZoo. Install it with: pip install pettingzoo") from None

AGENTS: tuple[str, ...] = ("player_0", "player_1")

ByAgent = dict[str, Any]


class ParallelGameEnv(ParallelEnv[str, Any, Any]):
    """Each agent observes its own side, and its reward is the change of its own score.

    Both stay in `agents` until the game ends, since a dead player still scores and can still win.
    """

    def __init__(
        self,
        game: Game | Location,
        level: Levels = None,
        observation: str = "pixels",
        view: View | Mapping[str, Any] | None = None,
        repeat: int = 1,
        render_mode: str | None = None,
        full_action_space: bool = False,
    ) -> None:
        check_options(repeat, render_mode)
        self._observers = {
            agent: StateObserver(game, level, False, observation, view, full_action_space, player)
            for player, agent in enumerate(AGENTS)
        }
        self._levels, first = self._observers[AGENTS[0]].levels, self._observers[AGENTS[0]].game
        self.metadata = {"name": f"rollscope_{first.name}_v0", "render_modes": RENDER_MODES}
        self.metadata |= {"render_fps": render_fps(first, repeat), "is_parallelizable": True}
        self.possible_agents, self.agents = list(AGENTS), []
        self.observation_spaces = {agent: each.observation_space for agent, each in self._observers.items()}
        self.action_spaces = {agent: each.action_space for agent, each in self._observers.items()}
        self.render_mode, self._repeat = render_mode, repeat
        self.np_random, _ = seeding.np_random()
        self.game_seed, self._level = 0, first.level
        self.game_state: State = first.whole().start(self.game_seed)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def get_action_meanings(self, agent: str) -> list[str]:
        return [str(action) for action in self._observers[agent].actions]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        """It takes the options of a Gymnasium environment's. PettingZoo requires that others be let through."""
        if seed is not None:
            self.np_random, _ = seeding.np_random(seed)
        known = {name: value for name, value in (options or {}).items() if name in RESET_OPTIONS}
        if ignored := [name for name in options or () if name not in known]:
            warnings.warn(
                f"The reset options are {' and '.join(RESET_OPTIONS)}, so {ignored} is ignored.", stacklevel=2
            )
        side, self.game_seed, self._level = self._levels.start(self.np_random, known)
        self.game_state, self.agents = side.game.whole().restore(side.data), list(AGENTS)
        return self._observe()

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise RollscopeError("No game is under way. Call reset first.")
        state, move = self.game_state, [self._action_of(agent, actions) for agent in AGENTS]
        before = state.scores
        for _ in range(self._repeat):
            state.step(move)
            if state.status != "running":
                self.agents = []
                break
        rewards = {agent: float(state.scores[player] - before[player]) for player, agent in enumerate(AGENTS)}
        is_cut = not self.agents and state.load_into(state.game.thread_model()).state.ending == TICK_LIMIT
        observations, infos = self._observe()
        terminated, truncated = dict.fromkeys(AGENTS, not self.agents and not is_cut), dict.fromkeys(AGENTS, is_cut)
        return observations, rewards, terminated, truncated, infos

    def render(self) -> Any:
        return None if self.render_mode is None else self.game_state.draw()

    def _action_of(self, agent: str, actions: Mapping[str, Any]) -> str:
        names = self._observers[agent].actions
        try:
            return names[range(len(names)).index(operator.index(actions[agent]))]
        except (LookupError, TypeError, ValueError):
            wanted = f"a number from 0 to {len(names) - 1}"
            raise RollscopeError(f"The actions need {wanted} under '{agent}', and they are {actions!r}.") from None

    def _observe(self) -> tuple[ByAgent, ByAgent]:
        observations, infos = {}, {}
        for player, (agent, observer) in enumerate(self._observers.items()):
            side = self.game_state.side(player)
            observations[agent] = observer.observe(side)
            infos[agent] = {"score": side.score, "tick": side.tick, "status": side.status, "alive": side.avatar.alive}
            if self._levels.changes_level:
                infos[agent]["level"] = self._level
        return observations, infos


parallel_env = ParallelGameEnv  # PettingZoo's name for it
