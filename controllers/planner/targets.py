"""Choosing what to head for: the most worth for the least path distance, and something else when that fails."""

from ...engine.kernels import Span, Struct, clear, entry, f32, f64, flag, i32, i64, inline, kernel
from ...engine.model import AVATAR, FROM_AVATAR, NO_HIDDEN, Model, Seen, events, look
from .knowledge import MOST_TRIES, on_touch, worth
from .simulator import Simulator, avatar_cell, cell_at, restore
from .terrain import FAR, Terrain, chart, flood

NOTHING = -1  # the type of a target that is only a place
PLACE_WORTH = 0.02  # of a cell that the avatar has not been in
LOYALTY = 1.5  # how much better than the present target another must be
NEARBY = 6.0  # added to distances, so that worth counts for something even at close range
PATIENCE = 24  # moves without getting closer, after which a target is given up


class Compass(Struct):
    terrain: Terrain
    reach: Span[i32]  # [cells] distances from the avatar
    field: Span[i32]  # [cells] distances to the target
    population: Span[i32]  # [types]
    worths: Span[f32]  # [types]
    nearest: Span[i32]  # [types] the cell of the nearest sprite that can be reached, or -1
    footprints: Span[i32]  # [cells] how often the real avatar was here, or failed to get here
    shunned: Span[f32]  # by the hash of a sprite's id: how often it was given up, fading with time

    aiming: flag  # whether there is a target
    target_id: i64  # a sprite's, or below 0 for a place
    target_type: i32
    target_cell: i32
    target_x: i32  # its centre
    target_y: i32
    target_worth: f64
    closest: i32  # the least distance so far
    waited: i32  # moves since then


@entry
def take_bearings(compass: Compass, sim: Simulator, with_target: bool) -> None:
    """Map the root state, and choose a target in it."""
    restore(sim, sim.root)
    model = sim.model
    sprites = look(model, NO_HIDDEN)
    chart(compass.terrain, sim, sprites)
    here = avatar_cell(model)
    compass.footprints[here] += 1
    flood(compass.terrain, sim, here, True, compass.reach)
    if compass.aiming:
        _judge_progress(compass, sim)
    clear(compass.population)
    for index in range(len(sprites)):
        compass.population[sprites[index].type] += 1
    for kind in range(len(compass.worths)):
        compass.worths[kind] = worth(sim.knowledge, model.state.avatar_type, kind, compass.population[kind])
    previous = compass.target_id if compass.aiming else -FAR
    appeal = _choose_sprite(compass, model, sprites, previous)
    compass.aiming = _choose_place(compass, model, appeal, previous) > 0 and with_target
    if compass.aiming:
        flood(compass.terrain, sim, compass.target_cell, False, compass.field)
        if compass.target_id != previous:
            compass.closest, compass.waited = compass.reach[compass.target_cell], 0


@kernel
def touched(compass: Compass, model: Model) -> bool:
    """Whether the avatar or one of its shots met the target in the model's last tick."""
    happened = events(model)
    found = False
    for index in range(len(happened)):
        found |= happened[index].passive_id == compass.target_id
    return found


@inline
def _slot(compass: Compass, sprite_id: int) -> int:
    return sprite_id & (len(compass.shunned) - 1)


@kernel
def _judge_progress(compass: Compass, sim: Simulator) -> None:
    """Lose interest in a target that has been reached, or that comes no closer."""
    distance = compass.reach[compass.target_cell]
    compass.waited += 1
    if distance < compass.closest:
        compass.closest, compass.waited = distance, 0
    if distance > 0 and compass.waited < PATIENCE and not touched(compass, sim.model):
        return
    compass.aiming = False
    if compass.target_type == NOTHING:
        compass.footprints[compass.target_cell] += 1
    else:
        compass.shunned[_slot(compass, compass.target_id)] += 1.0
        lesson = on_touch(sim.knowledge, sim.model.state.avatar_type, compass.target_type)
        lesson.tries = min(lesson.tries + 1, MOST_TRIES)


@kernel
def _choose_sprite(compass: Compass, model: Model, sprites: Span[Seen], previous: int) -> float:
    """Aim at the most appealing sprite, and return its appeal. Also note the nearest of each type."""
    reach, nearest = compass.reach, compass.nearest
    for kind in range(len(nearest)):
        nearest[kind] = -1
    best = 0.0
    for index in range(len(sprites)):
        sprite = sprites[index]
        cell = cell_at(model, sprite.x, sprite.y)
        if sprite.category in (AVATAR, FROM_AVATAR) or reach[cell] >= FAR:
            continue
        if nearest[sprite.type] < 0 or reach[cell] < reach[nearest[sprite.type]]:
            nearest[sprite.type] = cell
        value = compass.worths[sprite.type] / (1.0 + compass.shunned[_slot(compass, sprite.id)]) ** 2
        appeal = value / (reach[cell] + NEARBY) * (LOYALTY if sprite.id == previous else 1.0)
        if appeal > best:
            best = appeal
            compass.target_id, compass.target_type, compass.target_cell = sprite.id, sprite.type, cell
            compass.target_x, compass.target_y = sprite.x + sprite.width // 2, sprite.y + sprite.height // 2
            compass.target_worth = value
    return best


@kernel
def _choose_place(compass: Compass, model: Model, best: float, previous: int) -> float:
    """Aim at a seldom visited cell instead, if one has more appeal than `best`. Return the greater appeal."""
    for cell in range(len(compass.reach)):
        if compass.terrain.costs[cell] == 1 and 0 < compass.reach[cell] < FAR:
            value = PLACE_WORTH / (1.0 + compass.footprints[cell]) ** 2
            appeal = value / (compass.reach[cell] + NEARBY) * (LOYALTY if -1 - cell == previous else 1.0)
            if appeal > best:
                best = appeal
                compass.target_id, compass.target_type, compass.target_cell = -1 - cell, NOTHING, cell
                compass.target_x = cell % model.width * model.block + model.block // 2
                compass.target_y = cell // model.width * model.block + model.block // 2
                compass.target_worth = value
    return best
