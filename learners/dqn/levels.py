"""The levels of a run: those that it trains on, and those that it is only tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from ...engine import LEVEL_TEXT, Game, GameSource, RollscopeError, load_source
from ..reports import evaluation_seeds

MAX_LEVELS = 1_000
HELD_OUT_STRENGTH = 0.7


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
        return cls(tuple(trained.values()), tuple(test_levels), bool(levels) and can_vary(game))

    def is_test(self, game: Game) -> bool:
        return any(level.level_identity == game.level_identity for level in self.test)

    def variation(self, parent: Game, seed: int, strength: float | None) -> Game:
        """One that happens to be a test level, such as a mirror image, gives way to its parent."""
        varied = parent.varied(seed, strength)
        return parent if self.is_test(varied) else varied

    def held_out(self, count: int) -> tuple[Game, ...]:
        """Variations that only evaluations play, so that weights are not chosen for having learned levels by heart."""
        seeds = evaluation_seeds(count if self.varies else 0)
        return tuple(self.variation(level, seed, HELD_OUT_STRENGTH) for level, seed in zip(cycle(self.training), seeds))


def can_vary(game: Game) -> bool:
    """A two-player level is never varied, since that would favour one side."""
    return LEVEL_TEXT in game.capabilities and game.players == 1


def stored_levels(sources: Sequence[GameSource], given: Sequence[Game]) -> dict[GameSource, Game]:
    """A stored run's levels. Each of the `given` games must play as one of them does, and then stands for it."""
    same_text = {game.source: game for game in given}
    own = {source: same_text.get(source) or load_source(source) for source in dict.fromkeys(sources)}
    identities = {level.level_identity for level in own.values()}
    for game in given:
        if game.level_identity in identities:
            continue
        if any(source.level == game.level for source in sources):
            raise RollscopeError(
                f"level {game.level} of {game.name}, or its LevelMapping, has been edited since this run began. "
                "Undo the edit, or start a new run in another folder."
            )
        raise RollscopeError(f"this run is on another level ({sources[0].level}), and has no level {game.level}.")
    alike = {game.level_identity: game for game in given}
    return {source: alike.get(level.level_identity, level) for source, level in own.items()}
