"""A state as text, for language models: a map with its legend, and what the avatar holds."""

import itertools
import string

import numpy as np
from gymnasium import spaces

from ..frames.planes import window_start
from ..game import Category, Game
from ..state import State

AVATAR, OTHER_PLAYER, EMPTY, OUTSIDE = "@", "&", ".", " "
_SPARE_SYMBOLS = string.ascii_letters + string.digits + "#$%&*+<>?^~"
_FIRST_FURTHER_SYMBOL = 0x4E00  # a long run of printable characters
_DIRECTIONS = {(0, -1): "up", (0, 1): "down", (-1, 0): "left", (1, 0): "right"}
_ROOM = 400  # characters for all that does not grow with the map, the types or the actions


class TextMaker:
    """A type has the same symbol on every level: a letter of its name, where one is free."""

    def __init__(self, game: Game, actions: tuple[str, ...], rows: int, columns: int, follow: bool) -> None:
        self._types, self._follow = game.types, follow
        self._symbols = _symbols(game)
        shown = (number for number, kind in enumerate(game.types) if not kind.hidden)
        self._order = sorted(shown, key=self._precedence)
        self._actions = "Actions: " + ", ".join(f"{index} {action}" for index, action in enumerate(actions))
        names = "".join(kind.name for kind in game.types)
        longest = _ROOM + rows * (columns + 1) + 3 * len(names) + 32 * len(game.types) + len(self._actions)
        characters = string.printable.rstrip() + " \n" + names + "".join(self._symbols) + self._actions
        self.space = spaces.Text(longest, charset=frozenset(characters))

    def _precedence(self, number: int) -> tuple[bool, bool, int]:
        """A cell shows the avatar, or else the type that is drawn last."""
        kind = self._types[number]
        return kind.category == Category.AVATAR, kind.drawn, kind.layer or 0

    def describe(self, planes: np.ndarray, state: State) -> str:
        """`planes` is the state's symbolic frame."""
        if not self._follow:
            planes = planes[:, : state.game.height, : state.game.width]
        present = [number for number in self._order if planes[number].any()]
        cells = self._empty_cells(planes.shape[1], planes.shape[2], state)
        for number in present:
            cells[planes[number] != 0] = self._symbols[number]
        if state.game.players > 1:
            _mark_other_player(cells, state, self._follow)
        rows = ["".join(row) for row in cells.tolist()]
        used = set("".join(rows))
        legend = [f"{self._symbols[n]} {self._types[n].name}" for n in reversed(present) if self._symbols[n] in used]
        if state.game.players > 1:
            players = {AVATAR: state.avatar.type, OTHER_PLAYER: "the other player"}
            items = [entry for entry in legend if not entry.startswith(AVATAR)]
            legend = [*(f"{symbol} {name}" for symbol, name in players.items() if symbol in used), *items]
        at_avatar = planes[:, cells == AVATAR]
        under = [self._types[number].name for number in present if self._is_item(number) and at_avatar[number].any()]
        return "\n".join(
            [
                f"Tick {state.tick}, score {state.score}{_other_score(state)}, {state.status}",
                *rows,
                "Legend: " + ", ".join([*legend, f"{EMPTY} nothing"]),
                _describe_avatar(state, under),
                self._actions,
            ]
        )

    def _is_item(self, number: int) -> bool:
        return self._symbols[number] != AVATAR and not self._types[number].scenery

    def _empty_cells(self, rows: int, columns: int, state: State) -> np.ndarray:
        if not self._follow:
            return np.full((rows, columns), EMPTY)
        game, avatar = state.game, state.avatar
        down = np.arange(rows) + (avatar.y + game.block // 2) // game.block - rows // 2
        across = np.arange(columns) + (avatar.x + game.block // 2) // game.block - columns // 2
        inside = np.outer((down >= 0) & (down < game.height), (across >= 0) & (across < game.width))
        return np.where(inside, EMPTY, OUTSIDE)


def _mark_other_player(cells: np.ndarray, state: State, follow: bool) -> None:
    """The two avatars can be of one type, so the player's own is told by its place."""
    game, avatar = state.game, state.avatar
    cells[cells == AVATAR] = OTHER_PLAYER
    for sprite in state.observe()["avatar"] if avatar.alive else ():
        if (sprite.type, sprite.x, sprite.y) == (avatar.type, avatar.x, avatar.y):
            down = _covered(sprite.y, sprite.height, game.block, cells.shape[0], game.height, follow)
            across = _covered(sprite.x, sprite.width, game.block, cells.shape[1], game.width, follow)
            cells[np.outer(down, across)] = AVATAR


def _covered(start_px: int, size_px: int, block: int, window: int, level: int, follow: bool) -> np.ndarray:
    """Which cells along one side of the window the avatar covers."""
    places = np.arange(window) + window_start(start_px, block, window, level, follow)
    return (
        (start_px // block <= places) & (places <= (start_px + size_px - 1) // block) & (places >= 0) & (places < level)
    )


def _other_score(state: State) -> str:
    return "" if state.game.players == 1 else f" to the other player's {state.scores[1 - (state.game.player or 0)]}"


def _describe_avatar(state: State, under: list[str]) -> str:
    avatar = state.avatar
    if not avatar.alive:
        return "You are dead."
    facts = [f"You are {AVATAR}"]
    dx, dy = avatar.orientation
    turns = next(kind.turns for kind in state.game.types if kind.name == avatar.type)
    if turns and (direction := _DIRECTIONS.get((round(dx), round(dy)))):
        facts.append(f"facing {direction}")
    if under:
        facts.append(f"on {' and '.join(under)}")
    if avatar.max_health:
        facts.append(f"with health {avatar.health} of {avatar.max_health}")
    if resources := state.resources:
        facts.append("holding " + " and ".join(f"{amount} {name}" for name, amount in resources.items()))
    return ", ".join(facts) + "."


def _symbols(game: Game) -> list[str]:
    """Types that others derive from never have a sprite, so those that are drawn choose first."""
    symbols = [AVATAR] * len(game.types)
    reserved = OTHER_PLAYER if game.players > 1 else AVATAR
    for number, kind in sorted(enumerate(game.types), key=lambda pair: (pair[1].hidden, not pair[1].drawn)):
        if kind.category != Category.AVATAR:
            own = (letter for each in kind.name for letter in (each.lower(), each.upper()) if letter in _SPARE_SYMBOLS)
            choices = itertools.chain(own, _SPARE_SYMBOLS, map(chr, itertools.count(_FIRST_FURTHER_SYMBOL)))
            symbols[number] = next(symbol for symbol in choices if symbol not in symbols and symbol != reserved)
    return symbols
