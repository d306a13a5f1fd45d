"""Where DQN's frames come from: the compiled camera and batch of our games, or those of a Gymnasium environment."""

import math
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from ...engine import Game, RollscopeError, State
from ...engine.external import EnvironmentGame
from ...engine.external.batch import EnvironmentBatch, EnvironmentCamera
from ...engine.frames import Camera, GameBatch
from ...engine.frames.batch import Trace
from ...engine.frames.camera import InkPalette
from .settings import Design

_GREYS, _FEW_GREYS = 256, 8  # the second where each is an input of its own


class FrameCamera(Protocol):
    def draw(self, state: State) -> np.ndarray: ...
    def picture(self, frame: np.ndarray) -> np.ndarray: ...
    def onto_screen(self, values: np.ndarray, state: State) -> np.ndarray | None: ...


class FrameBatch(Protocol):
    """See `GameBatch`."""

    results: np.ndarray

    @property
    def frames(self) -> np.ndarray: ...
    def begin(self, index: int, game: Game, seed: int, codes: np.ndarray = ...) -> None: ...
    def step(self, codes: np.ndarray) -> None: ...
    def put(self, index: int, state: State) -> None: ...
    def trace(self, index: int, codes: np.ndarray) -> Iterator[Trace]: ...


def camera_for(game: Game, design: Design) -> FrameCamera:
    return _environment_camera(game, design) or Camera(game, design.frame_view())


def batch_for(game: Game, design: Design, count: int, repeat: int = 1, reward_limit: float = math.inf) -> FrameBatch:
    if camera := _environment_camera(game, design):
        return EnvironmentBatch(camera, count, repeat, reward_limit)
    return GameBatch(Camera(game, design.frame_view()), count, repeat, reward_limit)


def palette_for(game: Game, design: Design) -> Any:
    """It has the inks' `colors`, and `shows_headings`."""
    camera = _environment_camera(game, design)
    return camera.palette if camera else InkPalette(game, design.frame_view().pooled)


def _environment_camera(game: Game, design: Design) -> EnvironmentCamera | None:
    is_environment = isinstance(game, EnvironmentGame)
    views = ("observation", "screen") if is_environment else ("follow", "pooled", "screen")
    if design.view not in views:
        raise RollscopeError(f"For {game.name}, 'view' is one of {', '.join(views)}, and not {design.view}.")
    if not is_environment:
        return None
    greys = _GREYS if design.network == "conv" and not design.ink_planes else _FEW_GREYS
    return EnvironmentCamera(game, design.view == "screen", (design.view_rows, design.view_columns), greys)
