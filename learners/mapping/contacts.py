"""What an agent has learned of each sprite type, from the events of its own simulations.

Keeping the mean gain of each type's collisions follows the knowledge base of Perez, Samothrakis and Lucas (2014).
"""

import math

import numpy as np

from ...engine.kernels import Const, Span, Struct, f32, flag, i32, inline, kernel
from ...engine.model import LOSS, NO_HIDDEN, RUNNING, WIN, Collision, Model, events, look
from . import tuning
from .cells import avatar_cell, cell_at, offset


class ContactStats(Struct):
    """What follows when one type of avatar, or anything that the avatar made, meets one type of sprite."""

    contacts: i32  # once past the window of the means, it cycles, to time the checks for a removal
    tries: i32  # recent contacts, and visits at which nothing happened; they use up curiosity
    gain: f32  # this and the rest are running means over contacts
    wins: f32
    deaths: f32
    blocks: f32
    removals: f32


class CellLink(Struct):
    """A step into one cell that ended far away in another."""

    entrance: i32
    exit: i32


class TypeKnowledge(Struct):
    types: Const[i32]
    stats: Span[ContactStats]  # [types + 1, types]: a row for each type of avatar, and the last for its shots
    links: Span[CellLink]
    link_count: i32
    avatar_types_seen: Span[flag]  # [types] whether the real avatar has been of this type

    def __init__(self, types: int) -> None:
        super().__init__(types=types, stats=ContactStats.array((types + 1) * types))
        self.set(links=CellLink.array(tuning.MAX_LINKS), avatar_types_seen=np.zeros(types, bool))


@inline
def on_touch(knowledge: TypeKnowledge, avatar_type: int, sprite_type: int) -> ContactStats:
    return knowledge.stats[avatar_type * knowledge.types + sprite_type]


@inline
def on_shot(knowledge: TypeKnowledge, sprite_type: int) -> ContactStats:
    return on_touch(knowledge, knowledge.types, sprite_type)


@inline
def _stats_of(knowledge: TypeKnowledge, event: Collision) -> ContactStats:
    return on_touch(knowledge, knowledge.types if event.from_avatar else event.active_type, event.passive_type)


@inline
def learn_from_tick(
    knowledge: TypeKnowledge, model: Model, gain: float, status: int, action: int, x: int, y: int
) -> None:
    """Learn from the model's last tick, which the avatar began at (x, y)."""
    state = model.state
    dx, dy = offset(action)
    jump = abs(state.avatar_x - x) + abs(state.avatar_y - y)
    _learn_events(knowledge, model, gain, status, dx + dy != 0, jump > 0)
    if jump > tuning.LINK_JUMP * model.block and state.event_count and dx + dy != 0 and status == RUNNING:
        _learn_link(knowledge, cell_at(model, x + dx * model.block, y + dy * model.block), avatar_cell(model))


@kernel
def _learn_events(knowledge: TypeKnowledge, model: Model, gain: float, status: int, pushed: bool, moved: bool) -> None:
    """Learn from the events of the model's last tick, in which the avatar may have been `pushed` in a direction.

    Each event is credited only with what all of them together failed to predict (Rescorla and Wagner, 1972):
    mean += rate · (observed - the sum of the events' means).
    So a wall is not blamed for the monster that arrived while the avatar leaned on it.
    """
    happened = events(model)
    wins, deaths, blocks = 1.0 * (status == WIN), 1.0 * (status == LOSS), 1.0 * (not moved)
    for index in range(len(happened)):
        stats = _stats_of(knowledge, happened[index])
        gain, wins, deaths = gain - stats.gain, wins - stats.wins, deaths - stats.deaths
        blocks -= stats.blocks
    for index in range(len(happened)):
        event = happened[index]
        stats = _stats_of(knowledge, event)
        cycled = tuning.CONTACT_WINDOW + (stats.contacts + 1 - tuning.CONTACT_WINDOW) % tuning.REMOVAL_INTERVAL
        stats.contacts = min(stats.contacts + 1, cycled)
        stats.tries = min(stats.tries + 1, tuning.MAX_TRIES)
        rate = 1.0 / max(min(stats.contacts, tuning.CONTACT_WINDOW), len(happened))
        stats.gain += rate * gain
        stats.wins = _clamp_rate(stats.wins + rate * wins)
        stats.deaths = _clamp_rate(stats.deaths + rate * deaths)
        if pushed and status == RUNNING and not event.from_avatar:
            stats.blocks = _clamp_rate(stats.blocks + rate * blocks)
        if stats.contacts <= tuning.REMOVAL_WINDOW or stats.contacts == tuning.CONTACT_WINDOW:
            removed = not _exists(model, event.passive_id)
            stats.removals += (removed - stats.removals) / min(stats.contacts, tuning.REMOVAL_WINDOW)


@inline
def _clamp_rate(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@kernel
def _exists(model: Model, sprite_id: int) -> bool:
    sprites = look(model, NO_HIDDEN)
    found = False
    for index in range(len(sprites)):
        found |= sprites[index].id == sprite_id
    return found


@kernel
def _learn_link(knowledge: TypeKnowledge, entrance: int, exit: int) -> None:
    for index in range(knowledge.link_count):
        if knowledge.links[index].entrance == entrance and knowledge.links[index].exit == exit:
            return
    if knowledge.link_count < len(knowledge.links):
        link = knowledge.links[knowledge.link_count]
        link.entrance, link.exit = entrance, exit
        knowledge.link_count += 1


@inline
def harm(stats: ContactStats) -> float:
    """From 0 for what is harmless to 1 for what kills, or costs two points."""
    return max(stats.deaths, min(1.0, -tuning.HARM_PER_POINT * stats.gain))


@inline
def _expected_value(stats: ContactStats, population: int) -> float:
    change = tuning.REMOVAL_WORTH * stats.removals / math.sqrt(max(population, 1))
    return (stats.gain + change) * (1.0 - stats.deaths) + tuning.WIN_WORTH * stats.wins


@kernel
def is_better_shot(knowledge: TypeKnowledge, avatar_type: int, sprite_type: int) -> bool:
    """Whether a shot does more for a sprite of this type than a touch."""
    touch, shot = on_touch(knowledge, avatar_type, sprite_type), on_shot(knowledge, sprite_type)
    return _expected_value(shot, 1) > max(_expected_value(touch, 1), 0.0)


@kernel
def worth(knowledge: TypeKnowledge, avatar_type: int, sprite_type: int, population: int) -> float:
    """How good it is to get to a sprite of this type, whether to touch it or to shoot it. A point is worth 1."""
    touch, shot = on_touch(knowledge, avatar_type, sprite_type), on_shot(knowledge, sprite_type)
    curiosity = tuning.CURIOSITY / (1 + touch.tries) ** tuning.CURIOSITY_POWER
    return max(_expected_value(touch, population) - touch.deaths, _expected_value(shot, population), curiosity)
