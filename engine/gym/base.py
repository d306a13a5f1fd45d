"""What the single environment and the vector one have in common."""

from collections.abc import Mapping
from typing import Any

from ..errors import RollscopeError, unknown
from ..frames import View
from ..game import Game
from ..loading import Location
from .levels import Levels
from .observer import StateObserver

RENDER_MODES = ["rgb_array"]
MAX_REPEAT = 1_000_000


def check_options(repeat: int, render_mode: str | None) -> None:
    if render_mode is not None and render_mode not in RENDER_MODES:
        raise unknown("render mode", str(render_mode), RENDER_MODES)
    if not isinstance(repeat, int) or not 1 <= repeat <= MAX_REPEAT:
        raise RollscopeError(f"'repeat' must be a whole number of ticks from 1 to {MAX_REPEAT:,}, not {repeat!r}.")


def render_fps(game: Game, repeat: int) -> float:
    rate = game.ticks_per_second / repeat
    return int(rate) if rate.is_integer() else rate  # gymnasium.utils.play takes only an int


class EnvBase:
    """It takes the keywords of `gymnasium.make`, which docs/gymnasium.md lists."""

    metadata: dict[str, Any]
    render_mode: str | None

    def __init__(
        self,
        game: Game | Location | None = None,
        level: Levels = None,
        observation: str = "pixels",
        view: View | Mapping[str, Any] | None = None,
        repeat: int = 1,
        render_mode: str | None = None,
        vary: bool | int = False,
        full_action_space: bool = False,
    ) -> None:
        if game is None:
            raise RollscopeError("Give the path of a VGDL file: gymnasium.make('rollscope/vgdl-v0', game=PATH).")
        check_options(repeat, render_mode)
        self.observer = StateObserver(game, level, vary, observation, view, full_action_space)
        self.actions = self.observer.actions
        self.render_mode = render_mode
        self._repeat = repeat
        self._codes = {index: self.observer.game.codes[action] for index, action in enumerate(self.actions)}
        self.metadata = {**self.metadata, "render_fps": render_fps(self.observer.game, repeat)}

    def get_action_meanings(self) -> list[str]:
        return [str(action) for action in self.actions]

    def get_keys_to_action(self) -> dict[tuple[int, ...], int]:
        return self.observer.keys_to_action()

    def _bad_action(self, action: object) -> RollscopeError:
        return RollscopeError(f"An action is a number from 0 to {len(self.actions) - 1}, not {action!r}.")
