"""From states to observations, and from the numbers of actions to their names. It knows no environment."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from gymnasium import spaces

from ..actions import ACTIONS, Action
from ..capabilities import MODEL, SPRITES
from ..errors import RollscopeError, unknown
from ..frames import Camera, View, choices_of
from ..frames.backdrop import backdrop_painter
from ..frames.camera import require_same_rules
from ..frames.coloring import color_painter
from ..frames.painting import Painter
from ..frames.planes import plane_painter
from ..frames.playing import LoneGame, step_lone_game
from ..game import Game
from ..kernels import array_of
from ..loading import Location
from ..opponents import hold_against
from ..state import State
from .levels import LevelPool, Levels
from .text import TextMaker

OBSERVATIONS = ("pixels", "inks", "symbolic", "text")
FULL_ACTIONS = (Action.NIL, *(action for action in ACTIONS if action != Action.NIL))

_ARROWS = {Action.RIGHT: 0x4000004F, Action.LEFT: 0x40000050, Action.DOWN: 0x40000051, Action.UP: 0x40000052}  # SDL's
_LETTERS = {Action.UP: "w", Action.LEFT: "a", Action.DOWN: "s", Action.RIGHT: "d", Action.USE: " ", Action.NIL: "x"}


class LevelStepper:
    """Steps and paints the states of one level, with its hot handles looked up once."""

    __slots__ = ("address", "frame", "lone_game", "memory", "step")

    def __init__(self, game: Game, painter: Painter, shape: tuple[int, ...]) -> None:
        self.frame = np.empty(shape, np.uint8)
        self.lone_game = LoneGame(model=game.take_model(), painter=painter, frame=self.frame)
        self.address, self.memory = self.lone_game.address, array_of(self.lone_game.model.memory).data
        self.step = self._stepping_against(game) if game.opponent else step_lone_game.native

    def _stepping_against(self, game: Game) -> Callable[[int, int, int], tuple[Any, ...]]:
        """In place of the kernel, which cannot ask an opponent."""
        model, side, opponent = self.lone_game.model, game.against(None), game.opponent  # so that `game` can be freed

        def step(address: int, code: int, ticks: int) -> tuple[Any, ...]:
            state = side.against(opponent).current_state(model)
            reward = hold_against(state, code, ticks)
            state.load_into(model)
            size, _, *rest = step_lone_game.native(address, 0, 0)
            return size, reward, *rest

        return step

    def paint(self, state: State) -> None:
        state.load_into(self.lone_game.model)
        self.step(self.address, 0, 0)


class StateObserver:
    """What an environment that is made with these keywords shows of a state, and what its actions mean.

    It takes the states of any level of the game's rules, and is for one thread at a time.
    """

    def __init__(
        self,
        game: Game | Location,
        level: Levels = None,
        vary: bool | int = False,
        observation: str = "pixels",
        view: View | Mapping[str, Any] | None = None,
        full_action_space: bool = False,
        player: int | None = None,
    ) -> None:
        if observation not in OBSERVATIONS:
            raise unknown("observation", str(observation), OBSERVATIONS)
        view = _as_view(view)
        self.levels = LevelPool(game, level, vary, player)
        self.game = self.levels.games[0]
        self.game.require(MODEL, SPRITES)
        for other in self.levels.games:
            require_same_rules(self.game, other)
        own = (action for each in self.levels.games for action in choices_of(each))
        self.actions = tuple(dict.fromkeys((*(FULL_ACTIONS if full_action_space else ()), *own)))
        self.action_space = spaces.Discrete(len(self.actions))
        self._kind, self._view = observation, view
        self.camera = Camera(self.game, view or View()) if observation in ("pixels", "inks") else None
        self.shape, highest = self._frames()
        self.text = None
        if observation == "text":
            self.text = TextMaker(self.game, self.actions, self.shape[1], self.shape[2], bool(view and view.follow))
        self.observation_space: spaces.Space[Any] = (
            self.text.space if self.text else spaces.Box(0, highest, self.shape, np.uint8)
        )
        self._steppers: WeakKeyDictionary[Game, LevelStepper] = WeakKeyDictionary()

    def _frames(self) -> tuple[tuple[int, ...], int]:
        """Their shape, and the highest value in them."""
        camera, view = self.camera, self._view
        if camera:
            return ((*camera.shape, 3), 255) if self._kind == "pixels" else (camera.shape, len(camera.palette) - 1)
        if view and view != View(view.columns, view.rows, view.follow):
            raise RollscopeError(f"A '{self._kind}' view shows whole cells, so it takes only columns, rows and follow.")
        return (len(self.game.types), *((view.rows, view.columns) if view else self.levels.grid_size())), 1

    def observe(self, state: State) -> Any:
        """A new array, or a string."""
        if not isinstance(state, State):
            raise RollscopeError(f"A state of {self.game.name} is needed, not {type(state).__name__}.")
        stepper = self.stepper(state.game)
        stepper.paint(state)
        return self.text.describe(stepper.frame, state) if self.text else stepper.frame.copy()

    __call__ = observe

    def stepper(self, game: Game) -> LevelStepper:
        if (found := self._steppers.get(game)) is None:
            found = self._steppers[game] = LevelStepper(game, self.painter(game), self.shape)
        return found

    def painter(self, game: Game) -> Painter:
        """Of frames of `shape`. Text is made from such a frame."""
        require_same_rules(self.game, game)
        if self.camera:
            inks = backdrop_painter(self.camera, game)
            return color_painter(self.camera, inks) if self._kind == "pixels" else inks
        _, rows, columns = self.shape
        if self._view is None and (game.height > rows or game.width > columns):
            warnings.warn(
                f"A level of {game.name} is larger than the observation's {columns} by {rows} cells, which will scroll "
                "after the avatar. To see all of it, make the environment with that level in a list, or with a view.",
                stacklevel=1,
            )
        return plane_painter(game, rows, columns, bool(self._view and self._view.follow))

    def keys_to_action(self) -> dict[tuple[int, ...], int]:
        """The window's keys, by pygame's numbers."""
        keys = [*_ARROWS.items(), *((control, ord(letter)) for control, letter in _LETTERS.items())]
        controls = {Action.NIL: Action.NIL, **self.game.controls}
        return {(key,): self.actions.index(controls[c]) for c, key in keys if controls.get(c) in self.actions}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_steppers": None}

    def __setstate__(self, members: dict[str, Any]) -> None:
        vars(self).update(members, _steppers=WeakKeyDictionary())


def _as_view(view: Any) -> View | None:
    """An environment's spec that has been stored as JSON has a view as a dictionary."""
    try:
        return view if view is None or isinstance(view, View) else View(**view)
    except TypeError:
        raise RollscopeError(
            f"'view' must be a rollscope.engine.frames.View, or a dictionary of its fields, not {view!r}."
        ) from None
