"""Scores and counters. `rows.py` says what an award is."""

from ...kernels import apart, inline, kernel
from .codes import MAX_PLAYERS
from .population import discard, following, oldest
from .rows import Rule
from .state import SpriteData
from .world import World, is_controlled, is_own, items


@apart
def grant_times(world: World, award: int, times: int) -> None:
    changes = items(world, award)
    world.state.score += changes[world.player] * times
    if world.has_other:
        world.other.score += changes[1 - world.player] * times
        for counter in range(len(world.counters)):
            world.counters[counter] += changes[MAX_PLAYERS + counter] * times


@inline
def grant(world: World, award: int) -> None:
    """An award of nothing is the empty list, whose handle is 0."""
    if award:
        grant_times(world, award, 1)


@kernel
def _remove_score_of(world: World, rule: Rule, sprite: SpriteData, other: SpriteData) -> None:
    if is_controlled(world, sprite) and is_own(world, sprite):
        world.state.score = 0
    elif is_controlled(world, sprite):
        world.other.score = 0
    if sprite.is_avatar and rule.kill_second:
        discard(world, other)


@apart
def remove_score(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    if rule.stype < 0:
        _remove_score_of(world, rule, subject, other)
        return
    world.work += world.by_type[rule.stype].count
    slot = oldest(world, rule.stype)
    while slot:
        _remove_score_of(world, rule, world.sprites[slot], other)
        slot = following(world, world.sprites[slot])
