"""The entries of `engine.model.Model` that read or reseed a state of Rapid Roll."""

from ..kernels import clear, entry, inline
from ..kernels.rng import mix, scramble
from ..model import NO_FIXED, NO_HIDDEN, NO_PERMANENT
from .world import BACKDROP, BACKDROP_ID, BALL, BALL_ID, CEILING, CEILING_ID, HEART, PLATFORM, RapidRollWorld, size_of


@entry
def reseed_world(world: RapidRollWorld, seed: int) -> None:
    """Nothing below the screen has been generated yet, so a fork only needs a new seed."""
    world.rng.state = mix(scramble(seed), world.state.tick)


@inline
def show(world: RapidRollWorld, count: int, kind: int, number: int, x: int, y: int) -> int:
    seen = world.seen[count]
    seen.type, seen.category, seen.id, seen.x, seen.y = kind, world.categories[kind], number, x, y
    seen.width, seen.height = size_of(kind)
    seen.dx = world.state.avatar_dx if kind == BALL else 0.0
    seen.dy = world.state.avatar_dy if kind == BALL else -1.0 if PLATFORM <= kind <= HEART else 0.0
    return count + 1


@entry
def look_at_world(world: RapidRollWorld, leave_out: int) -> int:
    """The ball is listed even when it is dead, so that the last picture shows what happened."""
    scene = world.state
    count = 0
    if not leave_out & (NO_HIDDEN | NO_PERMANENT | NO_FIXED):
        count = show(world, count, BACKDROP, BACKDROP_ID, 0, 0)
    for index in range(scene.entity_count):
        entity = world.entities[index]
        count = show(world, count, entity.type, entity.id, entity.x, entity.y)
    if not leave_out & (NO_PERMANENT | NO_FIXED):
        count = show(world, count, CEILING, CEILING_ID, 0, 0)
    return show(world, count, BALL, BALL_ID, scene.avatar_x, scene.avatar_y)


@inline
def consider(world: RapidRollWorld, categories: int, kind: int, x: int, y: int) -> None:
    if (categories >> world.categories[kind]) & 1:
        nearest = world.nearest[kind]
        dx, dy = x - world.state.avatar_x, y - world.state.avatar_y
        if not nearest.present or dx * dx + dy * dy < nearest.dx * nearest.dx + nearest.dy * nearest.dy:
            nearest.present, nearest.dx, nearest.dy = 1, dx, dy


@entry
def survey_world(world: RapidRollWorld, categories: int) -> None:
    clear(world.nearest)
    for index in range(world.state.entity_count):
        entity = world.entities[index]
        consider(world, categories, entity.type, entity.x, entity.y)
    consider(world, categories, CEILING, 0, 0)
    consider(world, categories, BALL, world.state.avatar_x, world.state.avatar_y)


@entry
def count_hearts(world: RapidRollWorld) -> None:
    world.stock[HEART] = world.state.hearts
