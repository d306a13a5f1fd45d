"""What a walking map does once for each move: it maps the root, values each goal and chooses one as the target."""

from ...engine.kernels import clear, inline, kernel
from ...engine.model import NO_HIDDEN, NO_SCENERY, Model, look
from ..mapping.cells import avatar_cell
from ..mapping.contacts import harm, on_shot, on_touch, worth
from ..mapping.cost_map import FAR, OFF_MAP, add_origin, begin_search, build_costs, settle_nearest
from ..mapping.gains import resources_held
from ..mapping.tuning import FORGET_INTERVAL, MAX_TRIES
from .distance_fields import estimate, find_walks, handicap, in_level, place_goals
from .features import NO_FEATURE
from .walking import WalkingMap, distance_to, holds, note_moment

UNEXPLORED_WORTH = 0.01  # points
UNTRIED_WORTH = 0.9  # points: of a type that has never been touched, shot or stood on
PAYING_GAIN = 0.25  # points: a type has paid once touching it has brought this much on average
PAID_WORTH = 0.05  # points: it is then worth at least this, since it may pay again
MAX_HARM = 0.5  # unless it has since turned this harmful
DISTANCE_OFFSET = 6.0  # cells: added to a distance, so that worth still matters at close range
LOOP_MOVES = 20  # an avatar that is back in a cell within this many moves is getting nowhere
FATIGUE_DECAY = 0.8  # factor for each FORGET_INTERVAL


@kernel
def draw_map(walking: WalkingMap, model: Model) -> None:
    """Map the model's state, which is the root of a search, and choose the target."""
    cost_map, here = walking.cost_map, avatar_cell(model)
    cost_map.left = min(max(here % model.width - cost_map.width // 2, 0), model.width - cost_map.width)
    cost_map.top = min(max(here // model.width - cost_map.height // 2, 0), model.height - cost_map.height)
    _age(walking, model)
    looping = walking.visited[here] > max(walking.moves - LOOP_MOVES, 0)
    walking.visited[here] = walking.moves
    note_moment(walking, walking.root, model, resources_held(model))
    note_moment(walking, walking.now, model, walking.root.held)

    sprites = look(model, NO_HIDDEN | NO_SCENERY)
    build_costs(cost_map, walking.knowledge, model, sprites)
    place_goals(walking, model, sprites)
    for goal in range(len(walking.worths)):
        find_walks(walking, goal)
    if distance_to(walking, len(walking.types), walking.root.cell) == FAR:
        walking.explored_since = walking.moves - 1
    _choose_target(walking)
    if looping and walking.target != NO_FEATURE:
        _tire_of_target(walking)


@kernel
def _age(walking: WalkingMap, model: Model) -> None:
    """Count a move. Curiosity returns with time and with new resources, and a rewind starts the walk afresh."""
    knowledge = walking.knowledge
    if model.state.tick < walking.tick:
        clear(walking.visited)
        clear(walking.fatigue)
        clear(knowledge.avatar_types_seen)
    walking.moves += 1
    walking.tick = model.state.tick
    knowledge.avatar_types_seen[model.state.avatar_type] = True
    restocked = resources_held(model) != walking.root.held
    if restocked or walking.moves % FORGET_INTERVAL == 0:
        for index in range(len(knowledge.stats)):
            knowledge.stats[index].tries = 0 if restocked else knowledge.stats[index].tries // 2
    if walking.moves % FORGET_INTERVAL == 0:
        for cell in range(len(walking.fatigue)):
            walking.fatigue[cell] *= FATIGUE_DECAY


@inline
def _worth(walking: WalkingMap, goal: int) -> float:
    """Standing on a type uses up curiosity as a contact does, since a type that no rule mentions raises no event."""
    knowledge, avatar_type, sprite_type = walking.knowledge, walking.root.avatar_type, walking.types[goal]
    touch = on_touch(knowledge, avatar_type, sprite_type)
    if holds(walking, goal, walking.root.cell):
        touch.tries = MAX_TRIES
    walking.tried[goal] |= touch.tries > 0 or on_shot(knowledge, sprite_type).tries > 0
    walking.has_paid[goal] = (walking.has_paid[goal] or touch.gain > PAYING_GAIN) and harm(touch) < MAX_HARM
    least = PAID_WORTH * walking.has_paid[goal] if walking.tried[goal] else UNTRIED_WORTH
    return max(worth(knowledge, avatar_type, sprite_type, walking.population[goal]), least)


@kernel
def _choose_target(walking: WalkingMap) -> None:
    walking.target, best = NO_FEATURE, 0.0
    for goal in range(len(walking.worths)):
        value = walking.worths[goal] = _worth(walking, goal) if goal < len(walking.types) else UNEXPLORED_WORTH
        distance = distance_to(walking, goal, walking.root.cell)
        if distance < FAR and value / (distance + DISTANCE_OFFSET) > best:
            walking.target, best = goal, value / (distance + DISTANCE_OFFSET)


@kernel
def _tire_of_target(walking: WalkingMap) -> None:
    """Add to the fatigue of the cell that the target's distances lead to."""
    cost_map, knowledge, from_avatar = walking.cost_map, walking.knowledge, walking.scratch
    begin_search(cost_map, from_avatar)
    add_origin(cost_map, knowledge, True, from_avatar, walking.root.cell, 0)
    while cost_map.frontier.count:
        settle_nearest(cost_map, knowledge, True, from_avatar)
    nearest = walking.beyond[walking.target]
    least = FAR if nearest == OFF_MAP else estimate(walking, in_level(cost_map, walking.root.cell), nearest)
    for cell in range(len(from_avatar)):
        if holds(walking, walking.target, cell) and 0 < from_avatar[cell] < FAR:
            place = in_level(cost_map, cell)
            if from_avatar[cell] + handicap(walking, place) < least:
                nearest, least = place, from_avatar[cell] + handicap(walking, place)
    if nearest != OFF_MAP:
        walking.fatigue[nearest] += 1.0
