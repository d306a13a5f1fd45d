"""The levels that an environment plays, and how an episode's level and seed are chosen."""

import contextlib
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..capabilities import LEVEL_TEXT
from ..errors import RollscopeError, unknown
from ..game import Game
from ..loading import Location, list_levels, load_game
from ..seeds import SEED_BITS
from ..state import State, as_seed
from ..vgdl.variation.varier import MOST_STRETCH

RESET_OPTIONS = ("game_seed", "level")
MAX_KEPT_VARIATIONS = 2_000  # of all levels together
VARIATION_BITS = 22  # with `vary=True`, the low bits of a game's seed, which decide its level and its variation
VARIATION_TICKS = 200  # played on a variation before the next is made, which takes about as long as that many steps

Level = int | Location | Game
Levels = Level | Sequence[Level] | None


class EpisodeStart(NamedTuple):
    state: State
    game_seed: int
    level: str  # that is played, or that was varied


class LevelPool:
    """The options `level` and `vary`. A game's seed alone decides its level and its variation."""

    def __init__(
        self, game: Game | Location, level: Levels = None, vary: bool | int = False, player: int | None = None
    ) -> None:
        self._location = game if not isinstance(game, Game) else _location_of(game)
        self._side = game.player if player is None and isinstance(game, Game) else player
        self._opponent = game.opponent if isinstance(game, Game) and player is None else None
        self._numbered: dict[str, Game] = {}
        self._variations: dict[tuple[Game, int], Game] = {}
        is_list = isinstance(level, Sequence | np.ndarray) and not isinstance(level, str)
        listed: Any = level if is_list else [level if level is not None else game if isinstance(game, Game) else 0]
        self.games = tuple(self.named(each) for each in listed)
        if not self.games:
            raise RollscopeError("'level' is an empty list. Give at least one level.")
        if not isinstance(vary, numbers.Integral) or not 0 <= int(vary) * len(self.games) <= MAX_KEPT_VARIATIONS:
            raise RollscopeError(
                f"'vary' is True, False or a number of variations for each level, with at most "
                f"{MAX_KEPT_VARIATIONS:,} in all, not {vary!r}."
            )
        if vary:
            self.games[0].require(LEVEL_TEXT)
        self.vary = vary
        self.changes_level = is_list or bool(vary)

    def named(self, level: Level) -> Game:
        """A level by its number or its file, whether or not it is one of `games`."""
        game = level if isinstance(level, Game) else self._load(level)
        if self._side is not None:
            return game.side(self._side).against(self._opponent)
        if game.is_joint:
            raise RollscopeError(
                f"{game.name} is a two-player game. Give Gymnasium game.side(0) or game.side(1), or use "
                "rollscope.engine.gym.parallel.parallel_env for both players."
            )
        return game

    def _load(self, level: int | Location) -> Game:
        if isinstance(level, numbers.Integral) or (isinstance(level, str) and level.isdecimal()):
            if str(level) not in self._numbered:
                self._numbered[str(level)] = load_game(self._location, str(level))
            return self._numbered[str(level)]
        if not isinstance(level, str | os.PathLike):
            raise RollscopeError(f"A level is a number or the path of a level file, not {level!r}.")
        return load_game(self._location, level)

    def start(self, rng: np.random.Generator, options: Mapping[str, Any] | None = None) -> EpisodeStart:
        """Vector environments seed their generators 0, 1, 2 and so on, which as game seeds would be nearly one game."""
        seed = game_seed = int(rng.integers(2**SEED_BITS))
        if options:
            for name in options:
                if name not in RESET_OPTIONS:
                    raise unknown("reset option", str(name), RESET_OPTIONS)
            if options.get("game_seed") is not None:
                seed = as_seed(game_seed := options["game_seed"])
            if options.get("level") is not None:
                game = self.named(options["level"])
                return EpisodeStart(game.start(seed), game_seed, game.level)
        rest, index = divmod(seed % 2**VARIATION_BITS if self.vary is True else seed, len(self.games))
        game = self.games[index]
        return EpisodeStart((self._varied(game, rest) if self.vary else game).start(seed), game_seed, game.level)

    def _varied(self, game: Game, number: int) -> Game:
        if self.vary is True:
            return game.varied(number)
        key = game, number % self.vary
        if key not in self._variations:
            self._variations[key] = game.varied(key[1])
        return self._variations[key]

    def grid_size(self) -> tuple[int, int]:
        """Rows and columns that hold any episode's level.

        With a list or variations they hold the game's other levels too, so that a policy can be tested on those.
        """
        games = [*self.games, *(self._all_numbered() if self.changes_level else ())]
        rows, columns = max(game.height for game in games), max(game.width for game in games)
        if self.vary:  # which may stretch a level, and turn its rows into columns
            rows = columns = int(max(rows, columns) * (1 + MOST_STRETCH))
        return rows, columns

    def _all_numbered(self) -> list[Game]:
        """Those that load. A game with no file may share its name with another."""
        games: list[Game] = []
        with contextlib.suppress(RollscopeError):
            for number in list_levels(self._location):
                with contextlib.suppress(RollscopeError):
                    games.append(self.named(number))
        return [game for game in games if game.identity == self.games[0].identity]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_numbered": {}, "_variations": {}}


class EpisodeSeries:
    """One environment's episodes. With `vary=True`, short ones share a variation, each with a seed of its own."""

    def __init__(self, pool: LevelPool) -> None:
        self._pool, self._ticks = pool, 0
        self._latest: tuple[Game, int, str] | None = None  # the variation, its bits of a seed and its level

    def start(self, rng: np.random.Generator, options: Mapping[str, Any] | None, played: int) -> EpisodeStart:
        """`played` is the length of the last episode in ticks. With 0, nothing depends on earlier episodes."""
        self._ticks += played
        if self._latest and played and self._ticks < VARIATION_TICKS and not options:
            game, low_bits, level = self._latest
            seed = int(rng.integers(2 ** (SEED_BITS - VARIATION_BITS))) << VARIATION_BITS | low_bits
            return EpisodeStart(game.start(seed), seed, level)
        state, seed, level = started = self._pool.start(rng, options)
        self._ticks, self._latest = 0, None
        if self._pool.vary is True and not options:
            self._latest = state.game, seed % 2**VARIATION_BITS, level
        return started


def _location_of(game: Game) -> Location:
    return game.name if game.source.bundled or game.path is None else game.path
