"""A person at the keyboard."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass

from ..engine import SPRITES, Action, Decision, Game, State
from ..engine.key_maps import KeyMap
from ..engine.settings import setting
from .base import Controller

_TAPS_KEPT = 3  # enough for a quick turn; more would play on after the hands have stopped
_PUZZLE_REPEAT_S = 0.12
_KEY_NAMES = {action: action.capitalize() for action in map(str, Action)} | {Action.USE: "Space"}  # in a `KeyMap`


class Keys:
    """The game keys, written by a window and read by a game's thread. A tap is kept until a tick has used it.

    A key is a standard action, or one of the names in `bound`.
    """

    def __init__(
        self, on_press: Callable[[], None] = lambda: None, clock: Callable[[], float] = time.perf_counter
    ) -> None:
        self._on_press = on_press
        self._clock = clock
        self._lock = threading.Lock()
        self._held: dict[str, float] = {}  # when each went down, oldest first
        self._taps: deque[str] = deque(maxlen=_TAPS_KEPT)
        self._taken_at = 0.0
        self.bound: frozenset[str] = frozenset()  # the keys of the game's `key_map`

    @property
    def any_held(self) -> bool:
        return bool(self._held)

    def press(self, action: str) -> None:
        with self._lock:
            self._held.pop(action, None)
            self._held[action] = self._clock()
            self._taps.append(action)
        self._on_press()

    def release(self, action: str) -> None:
        with self._lock:
            self._held.pop(action, None)

    def clear(self) -> None:
        with self._lock:
            self._held.clear()
            self._taps.clear()

    def forget_taps(self) -> None:
        with self._lock:
            self._taps.clear()

    def take_all(self) -> list[str]:
        """The unused taps, and then the keys that are down, oldest first."""
        with self._lock:
            down = [*(tap for tap in self._taps if tap not in self._held), *self._held]
            self._taps.clear()
            return down

    def take(self, allowed: Collection[str], delay_s: float = 0.0, interval_s: float = 0.0) -> str | None:
        """The oldest unused tap, or else the newest key that has been down for `delay_s`, once in `interval_s`."""
        with self._lock:
            now = self._clock()
            while self._taps:
                if (action := self._taps.popleft()) in allowed:
                    self._taken_at = now
                    return action
            held = [action for action in self._held if action in allowed]
            if not held or now - self._taken_at < interval_s:
                return None
            if now - self._held[held[0]] < delay_s:  # from the oldest key, so that turning a corner does not stall
                return None
            self._taken_at = now
            return held[-1]


@dataclass(frozen=True)
class HumanSettings:
    wait_for_key: str = setting(
        "in puzzles", "Whether the game stands still until a key is pressed.", choices=("in puzzles", "always", "never")
    )
    countdown_s: float = setting(3.0, "Seconds to get ready on taking over or resuming.", 0, 10)
    repeat_delay_ms: float = setting(
        160.0, "How long a key is held before it repeats, where the avatar moves a whole cell in a tick.", 0, 2000
    )


class Human(Controller[HumanSettings]):
    """Plays what `keys` holds. Without a window to press them, it plays NIL."""

    Settings = HumanSettings

    def __init__(self, game: Game, seed: int, settings: HumanSettings) -> None:
        super().__init__(game, seed, settings)
        self.keys = Keys()

    @property
    def waits(self) -> bool:
        """Whether time passes only when a key is pressed."""
        return self.settings.wait_for_key == "always" or (
            self.settings.wait_for_key == "in puzzles" and self.game.turn_based
        )

    def poll(self, state: State) -> Decision | None:
        """The move, or None while the game should wait for a key."""
        delay_s, controls = self.settings.repeat_delay_ms / 1000, self.game.controls
        if key_map := self.game.key_map:
            return self._poll_key_map(key_map, delay_s)
        if self.waits:
            key = self.keys.take(tuple(Action), delay_s * 1.5, _PUZZLE_REPEAT_S)
            return None if key is None else Decision(controls.get(key, Action.NIL))
        moves_by_cells = self.game.on_grid and SPRITES in self.game.capabilities and state.avatar.speed >= 1
        key = self.keys.take((*controls, Action.NIL), delay_s if moves_by_cells else 0.0)
        return Decision(controls.get(key or Action.NIL, Action.NIL))

    def _poll_key_map(self, key_map: KeyMap, delay_s: float) -> Decision | None:
        """If no action is bound to no key, a game that does not wait then gets its first."""
        first = self.keys.take((*Action, *key_map.keys), delay_s * 1.5, _PUZZLE_REPEAT_S) if self.waits else None
        if self.waits and first is None:
            return None
        action = key_map.action([_KEY_NAMES.get(key, key) for key in filter(None, (*self.keys.take_all(), first))])
        return None if self.waits and action is None else Decision(action or self.game.actions[0])

    def decide(self, state: State) -> Decision:
        return self.poll(state) or Decision(Action.NIL)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        return Decision(Action.NIL)
