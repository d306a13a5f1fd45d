"""The levels of a run: those that it trains on, and those that it is only tested on."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...engine import LEVEL_TEXT, Game, GameSource, RollscopeError, load_source
from ..reports import evaluation_seeds

MAX_LEVELS = 1_000


@dataclass(frozen=True)
class RunLevels:
    training: tuple[Game, ...]
    test: tuple[Game, ...] = ()  # never trained on, varied, or used to choose weights
    varies: bool = False  # whether variations of the training levels are trained on too

    @classmethod
    def of(cls, game: Game, levels: Sequence[Game], test_levels: Sequence[Game]) -> "RunLevels":
        """Without `levels`, a run trains on the game's own level alone."""
        every = (*(levels or [game]), *test_levels)
        if len(every) > MAX_LEVELS:
            raise RollscopeError(f"A run may have at most {MAX_LEVELS:,} levels, not {len(every):,}.")
        for level in every:
            if not isinstance(level, Game):
                raise RollscopeError(f"A run's levels are games from load_game, not {level!r}.")
            if (level.identity, level.actions) != (game.identity, game.actions):
                raise RollscopeError(f"{level.name}, level {level.level}, has other rules or actions than the first.")
        trained = {level.level_identity: level for level in levels or [game]}
        for level in test_levels:
            if twin := trained.get(level.level_identity):
                raise RollscopeError(f"The test level {level.level} is the same as the training level {twin.level}.")
        return cls(tuple(trained.values()), tuple(test_levels), bool(levels) and LEVEL_TEXT in game.capabilities)

    def is_test(self, game: Game) -> bool:
        return any(level.level_identity == game.level_identity for level in self.test)

    def held_out(self, count: int) -> tuple[Game, ...]:
        """Variations that only evaluations play, so that weights are not chosen for having learned levels by heart."""
        seeds = evaluation_seeds(count if self.varies else 0)
        return tuple(self.training[index % len(self.training)].varied(seed, 0.7) for index, seed in enumerate(seeds))


def own_level(source: GameSource, given: Sequence[Game]) -> Game:
    """A stored run's level. If the same level is given, it must still play alike."""
    for game in given:
        if game.source == source:
            return game
    own = load_source(source)
    for game in given:
        if game.level == own.level and game.level_identity != own.level_identity:
            raise RollscopeError(
                f"level {own.level} of {game.name}, or its LevelMapping, has been edited since this run began. "
                "Undo the edit, or start a new run in another folder."
            )
    return next((game for game in given if game.level_identity == own.level_identity), own)
