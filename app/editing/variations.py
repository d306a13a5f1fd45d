"""New levels from the one that is open: a mild variation, or a thorough remake."""

from collections.abc import Iterator

from ...engine import Game, RollscopeError
from ...engine.seeds import make_seeds
from ..first_tick import instant_ending
from .verdict import GRADES, TrialSeries

MILD, THOROUGH = 0.15, 1.0  # strengths for `Game.varied`
TRIES = 6  # remakes that the planner plays, until it wins one
_DRAWS = 30  # seeds, since a variation may come out as the level itself
_SCREENING_ITERATIONS = sorted(GRADES)[1]  # one of the verdict's budgets, so a remake that passes is judged winnable


def vary(game: Game, seed: int) -> Game:
    return next(_variations(game, seed, MILD))


def generate(game: Game, seed: int, tests: TrialSeries) -> Game:
    """The first remake that the planner wins, or else the last that it tried."""
    remake = game
    for number, remake in zip(range(1, TRIES + 1), _variations(game, seed, THOROUGH), strict=False):
        doing = f"The planner tries new level {number} of at most {TRIES}"
        if tests.play(doing, remake, "planner", 1, iterations=_SCREENING_ITERATIONS)[0].won:
            break
    return remake


def _variations(game: Game, seed: int, strength: float) -> Iterator[Game]:
    """Each differs from the level and from the others. There is at least one, or else an error."""
    if ending := instant_ending(game):
        raise RollscopeError(
            "New levels are made in the style of the open one, and this one is over at once. "
            f"{ending.message} Paint what it lacks, or choose another level."
        )
    seen = {game.level_identity}
    for each in make_seeds(_DRAWS, f"variations {seed}"):
        if (variation := game.varied(each, strength)).level_identity not in seen:
            seen.add(variation.level_identity)
            yield variation
    if len(seen) == 1:
        raise RollscopeError("This level cannot be varied: nothing in it is free to change. Give it more room.")
