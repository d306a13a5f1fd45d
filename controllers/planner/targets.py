"""Choosing what to head for: the most worth for the least path distance, and something else when that fails."""

import numpy as np

from ...engine import Game
from ...engine.kernels import Span, Struct, clear, entry, f32, f64, flag, i32, i64, inline, kernel
from ...engine.model import (
    AVATAR,
    FROM_AVATAR,
    IMMOVABLE,
    MOVABLE,
    NO_HIDDEN,
    NPC,
    PORTAL,
    RESOURCE,
    Model,
    Seen,
    events,
    look,
)
from ...learners.mapping.cells import avatar_cell, cell_at
from ...learners.mapping.contacts import is_better_shot, on_touch, worth
from ...learners.mapping.cost_map import FAR, CostMap, build_costs
from ...learners.mapping.tuning import DANGER_COST, MAX_TRIES
from . import tuning
from .routes import find_distances
from .simulator import Simulator, restore

NO_TYPE = -1  # the type of a target that is only a place


class TargetSelector(Struct):
    cost_map: CostMap
    from_avatar: Span[i32]  # [cells] distances from the avatar
    to_target: Span[i32]  # [cells] distances to the target
    population: Span[i32]  # [types]
    worths: Span[f32]  # [types]
    nearest: Span[i32]  # [types] the cell of the nearest sprite that can be reached, or -1
    seeks_goals: flag  # not if the avatar lacks one of the four directions, or if points decide the game
    stood_on: Span[flag]  # [types] whether the real avatar has shared a cell with one
    visits: Span[i32]  # [cells] how often the real avatar was here, or failed to get here
    give_ups: Span[f32]  # by the hash of a sprite's id: how often it was given up, fading with time

    avatar_cell: i32
    has_target: flag  # whether there is a target
    target_id: i64  # a sprite's, or below 0 for a place
    target_type: i32
    target_cell: i32
    target_x: i32  # its centre
    target_y: i32
    target_worth: f64
    is_goal: flag  # whether it is of a type that no simulation has reached, and has come to matter more than points
    needs_shot: flag  # whether a shot counts as meeting it, or else a touch
    closest: i32  # the least distance so far
    waited: i32  # moves since then

    def __init__(self, game: Game, sim: Simulator) -> None:
        types, cells = len(game.types), game.width * game.height
        super().__init__(
            cost_map=CostMap(game.width, game.height),
            from_avatar=np.zeros(cells, np.int32),
            to_target=np.zeros(cells, np.int32),
        )
        self.set(
            population=np.zeros(types, np.int32), worths=np.zeros(types, np.float32), nearest=np.zeros(types, np.int32)
        )
        self.seeks_goals = {"UP", "DOWN", "LEFT", "RIGHT"} <= set(game.actions) and not game.is_won_on_points
        self.set(visits=sim.real_visits, stood_on=np.zeros(types, bool))
        self.set(give_ups=np.zeros(tuning.GIVE_UP_SLOTS, np.float32))


@entry
def select_target(targets: TargetSelector, sim: Simulator, with_target: bool) -> None:
    """Map the root state, and choose a target in it."""
    restore(sim, sim.root)
    model = sim.model
    sprites = look(model, NO_HIDDEN)
    build_costs(targets.cost_map, sim.knowledge, model, sprites)
    here = targets.avatar_cell = avatar_cell(model)
    targets.visits[here] += 1
    find_distances(targets.cost_map, sim, here, True, targets.from_avatar)
    if targets.has_target:
        _check_progress(targets, sim)
    clear(targets.population)
    for index in range(len(sprites)):
        sprite = sprites[index]
        targets.population[sprite.type] += 1
        targets.stood_on[sprite.type] |= cell_at(model, sprite.x, sprite.y) == here
    for kind in range(len(targets.worths)):
        targets.worths[kind] = worth(sim.knowledge, model.state.avatar_type, kind, targets.population[kind])
        targets.worths[kind] = max(targets.worths[kind], _worth_if_unmet(targets, sim, kind))
    previous = targets.target_id if targets.has_target else -FAR
    utility = _choose_sprite(targets, model, sprites, previous)
    targets.has_target = _choose_place(targets, model, utility, previous) > 0 and with_target
    if targets.has_target:
        kind = targets.target_type
        targets.needs_shot = kind != NO_TYPE and is_better_shot(sim.knowledge, model.state.avatar_type, kind)
        targets.is_goal = kind != NO_TYPE and _worth_if_unmet(targets, sim, kind) > tuning.GOAL_WORTH
        if targets.is_goal:
            _forget_moving_dangers(targets, model, sprites)
        find_distances(targets.cost_map, sim, targets.target_cell, False, targets.to_target)
        if targets.target_id != previous:
            targets.closest, targets.waited = targets.from_avatar[targets.target_cell], 0


@kernel
def _worth_if_unmet(targets: TargetSelector, sim: Simulator, kind: int) -> float:
    """A fixed type that no simulation has reached may be the way to win, and more likely so as time goes by."""
    model = sim.model
    is_fixed = targets.seeks_goals and model.categories[kind] in (IMMOVABLE, PORTAL, RESOURCE)
    if not is_fixed or targets.stood_on[kind] or on_touch(sim.knowledge, model.state.avatar_type, kind).contacts:
        return 0.0
    return (model.state.tick / tuning.UNMET_TICKS / max(targets.population[kind], 1)) ** 2


@kernel
def _forget_moving_dangers(targets: TargetSelector, model: Model, sprites: Span[Seen]) -> None:
    """On a long way they will be elsewhere, and passing the cell of one would count as approach."""
    for index in range(len(sprites)):
        cell = cell_at(model, sprites[index].x, sprites[index].y)
        if sprites[index].category in (NPC, MOVABLE) and DANGER_COST / 2 + 1 < targets.cost_map.costs[cell] < FAR:
            targets.cost_map.costs[cell] = 1


@kernel
def touched(targets: TargetSelector, model: Model) -> bool:
    """Whether the avatar, or its shot if the target needs one, met the target in the model's last tick."""
    happened = events(model)
    found = False
    for index in range(len(happened)):
        found |= happened[index].passive_id == targets.target_id and happened[index].from_avatar == targets.needs_shot
    return found


@inline
def _slot(targets: TargetSelector, sprite_id: int) -> int:
    return sprite_id & (len(targets.give_ups) - 1)


@inline
def _utility(value: float, distance: int, is_present_target: bool) -> float:
    return value / (distance + tuning.DISTANCE_OFFSET) * (tuning.TARGET_HYSTERESIS if is_present_target else 1.0)


@kernel
def _check_progress(targets: TargetSelector, sim: Simulator) -> None:
    """Lose interest in a target that has been reached, or that comes no closer."""
    distance = targets.from_avatar[targets.target_cell]
    targets.waited += 1
    if distance < targets.closest:
        targets.closest, targets.waited = distance, 0
    patience = tuning.GOAL_PATIENCE if targets.is_goal else tuning.TARGET_PATIENCE
    if distance > 0 and targets.waited < patience and not touched(targets, sim.model):
        return
    targets.has_target = False
    if targets.target_type == NO_TYPE:
        targets.visits[targets.target_cell] += 1
    else:
        targets.give_ups[_slot(targets, targets.target_id)] += 1.0
        stats = on_touch(sim.knowledge, sim.model.state.avatar_type, targets.target_type)
        stats.tries = min(stats.tries + 1, MAX_TRIES)


@kernel
def _choose_sprite(targets: TargetSelector, model: Model, sprites: Span[Seen], previous: int) -> float:
    """Aim at the sprite of greatest utility (worth over distance) and return that. Note the nearest of each type."""
    from_avatar, nearest = targets.from_avatar, targets.nearest
    for kind in range(len(nearest)):
        nearest[kind] = -1
    best = 0.0
    for index in range(len(sprites)):
        sprite = sprites[index]
        cell = cell_at(model, sprite.x, sprite.y)
        if sprite.category in (AVATAR, FROM_AVATAR) or from_avatar[cell] >= FAR:
            continue
        if nearest[sprite.type] < 0 or from_avatar[cell] < from_avatar[nearest[sprite.type]]:
            nearest[sprite.type] = cell
        give_ups = targets.give_ups[_slot(targets, sprite.id)]
        value = targets.worths[sprite.type] / (1.0 + give_ups) ** tuning.REVISIT_POWER
        utility = _utility(value, from_avatar[cell], sprite.id == previous)
        if utility > best:
            best = utility
            targets.target_id, targets.target_type, targets.target_cell = sprite.id, sprite.type, cell
            targets.target_x, targets.target_y = sprite.x + sprite.width // 2, sprite.y + sprite.height // 2
            targets.target_worth = value
    return best


@kernel
def _choose_place(targets: TargetSelector, model: Model, best: float, previous: int) -> float:
    """Aim at a seldom visited cell instead, if one has more utility than `best`. Return the greater utility."""
    for cell in range(len(targets.from_avatar)):
        if targets.cost_map.costs[cell] == 1 and 0 < targets.from_avatar[cell] < FAR:
            value = tuning.PLACE_WORTH / (1.0 + targets.visits[cell]) ** tuning.REVISIT_POWER
            utility = _utility(value, targets.from_avatar[cell], -1 - cell == previous)
            if utility > best:
                best = utility
                targets.target_id, targets.target_type, targets.target_cell = -1 - cell, NO_TYPE, cell
                targets.target_x = cell % model.width * model.block + model.block // 2
                targets.target_y = cell // model.width * model.block + model.block // 2
                targets.target_worth = value
    return best
