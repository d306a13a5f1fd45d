"""What the planner has learned of each sprite type, from the events of its own simulations."""

import math

from ...engine.kernels import Const, Span, Struct, f32, flag, i32, inline, kernel
from ...engine.model import LOSS, NO_HIDDEN, RUNNING, WIN, Collision, Model, events, look

MEMORY = 48  # contacts that an average remembers
LOOK_EVERY = 256  # contacts; seeing whether a sprite was removed costs as much as many ticks
CURIOSITY = 0.3  # the worth of a type that has not been tried
MOST_TRIES = 6
WIN_WORTH = 5.0
REMOVAL = 0.6  # the worth of removing the last sprite of a type, even for no points; less for one of many


class Lesson(Struct):
    """What follows when one type of avatar, or anything that the avatar made, meets one type of sprite."""

    contacts: i32  # once past MEMORY, it goes round and round to time the looks
    tries: i32  # recent contacts, and visits at which nothing happened; they use up curiosity
    gain: f32  # this and the rest are running means over contacts
    wins: f32
    deaths: f32
    blocks: f32
    removals: f32


class Link(Struct):
    """A step into one cell that ended far away in another."""

    entrance: i32
    exit: i32


class Knowledge(Struct):
    types: Const[i32]
    lessons: Span[Lesson]  # [types + 1, types]: a row for each type of avatar, and the last for its shots
    links: Span[Link]
    link_count: i32
    worn: Span[flag]  # [types] whether the real avatar has been of this type


@inline
def on_touch(knowledge: Knowledge, avatar_type: int, sprite_type: int) -> Lesson:
    return knowledge.lessons[avatar_type * knowledge.types + sprite_type]


@inline
def on_shot(knowledge: Knowledge, sprite_type: int) -> Lesson:
    return on_touch(knowledge, knowledge.types, sprite_type)


@inline
def _lesson_of(knowledge: Knowledge, event: Collision) -> Lesson:
    return on_touch(knowledge, knowledge.types if event.from_avatar else event.active_type, event.passive_type)


@kernel
def learn(knowledge: Knowledge, model: Model, gain: float, status: int, pushed: bool, moved: bool) -> None:
    """Learn from the events of the model's last tick, in which the avatar may have been `pushed` in a direction.

    Each event is credited only with what all of them together failed to predict (Rescorla and Wagner's rule), so a
    wall is not blamed for the monster that arrived while the avatar leaned on it.
    """
    happened = events(model)
    wins, deaths, blocks = 1.0 * (status == WIN), 1.0 * (status == LOSS), 1.0 * (not moved)
    for index in range(len(happened)):
        lesson = _lesson_of(knowledge, happened[index])
        gain, wins, deaths = gain - lesson.gain, wins - lesson.wins, deaths - lesson.deaths
        blocks -= lesson.blocks
    for index in range(len(happened)):
        event = happened[index]
        lesson = _lesson_of(knowledge, event)
        lesson.contacts = min(lesson.contacts + 1, MEMORY + (lesson.contacts + 1 - MEMORY) % LOOK_EVERY)
        lesson.tries = min(lesson.tries + 1, MOST_TRIES)
        rate = 1.0 / max(min(lesson.contacts, MEMORY), len(happened))
        lesson.gain += rate * gain
        lesson.wins = _share(lesson.wins + rate * wins)
        lesson.deaths = _share(lesson.deaths + rate * deaths)
        if pushed and status == RUNNING and not event.from_avatar:
            lesson.blocks = _share(lesson.blocks + rate * blocks)
        if lesson.contacts <= 4 or lesson.contacts == MEMORY:
            removed = not _exists(model, event.passive_id)
            lesson.removals += (removed - lesson.removals) / min(lesson.contacts, 4)


@inline
def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@kernel
def _exists(model: Model, sprite_id: int) -> bool:
    sprites = look(model, NO_HIDDEN)
    found = False
    for index in range(len(sprites)):
        found |= sprites[index].id == sprite_id
    return found


@kernel
def learn_link(knowledge: Knowledge, entrance: int, exit: int) -> None:
    for index in range(knowledge.link_count):
        if knowledge.links[index].entrance == entrance and knowledge.links[index].exit == exit:
            return
    if knowledge.link_count < len(knowledge.links):
        link = knowledge.links[knowledge.link_count]
        link.entrance, link.exit = entrance, exit
        knowledge.link_count += 1


@inline
def harm(lesson: Lesson) -> float:
    """From 0 for what is harmless to 1 for what kills, or costs two points."""
    return max(lesson.deaths, min(1.0, -0.5 * lesson.gain))


@inline
def _promise(lesson: Lesson, population: int) -> float:
    change = REMOVAL * lesson.removals / math.sqrt(max(population, 1))
    return (lesson.gain + change) * (1.0 - lesson.deaths) + WIN_WORTH * lesson.wins


@kernel
def worth(knowledge: Knowledge, avatar_type: int, sprite_type: int, population: int) -> float:
    """How good it is to get to a sprite of this type, whether to touch it or to shoot it. A point is worth 1."""
    touch, shot = on_touch(knowledge, avatar_type, sprite_type), on_shot(knowledge, sprite_type)
    return max(
        _promise(touch, population) - touch.deaths, _promise(shot, population), CURIOSITY / (1 + touch.tries) ** 3
    )
