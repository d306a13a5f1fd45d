"""What the planner has learned of each sprite type, from the events of its own simulations."""

from ...engine.kernels import Const, Span, Struct, f32, flag, i32, inline, kernel
from ...engine.model import NO_HIDDEN, Event, Model, look

MEMORY = 48  # contacts that an average remembers
CURIOSITY = 0.3  # the worth of a type that has not been tried
MOST_TRIES = 6


class Lesson(Struct):
    """What follows when one type of avatar, or anything that the avatar made, meets one type of sprite."""

    contacts: i32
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


@kernel
def learn(knowledge: Knowledge, model: Model, event: Event, gain: float, won: bool, died: bool, blocked: bool) -> None:
    """Credit all that happened in the model's last tick to one of its events."""
    lesson = on_touch(knowledge, knowledge.types if event.from_avatar else event.active_type, event.passive_type)
    lesson.contacts += 1
    lesson.tries = min(lesson.tries + 1, MOST_TRIES)
    rate = 1.0 / min(lesson.contacts, MEMORY)
    lesson.gain += rate * (gain - lesson.gain)
    lesson.wins += rate * (won - lesson.wins)
    lesson.deaths += rate * (died - lesson.deaths)
    lesson.blocks += rate * (blocked - lesson.blocks)
    if lesson.contacts <= 4 or lesson.contacts % 256 == 0:  # looking costs as much as many ticks
        removed = not _exists(model, event.passive_id)
        lesson.removals += (removed - lesson.removals) / min(lesson.contacts, 4)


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
def _promise(lesson: Lesson) -> float:
    return lesson.gain * (1.0 - lesson.deaths) + 5.0 * lesson.wins + 0.08 * lesson.removals


@kernel
def worth(knowledge: Knowledge, avatar_type: int, sprite_type: int) -> float:
    """How good it is to get to a sprite of this type, whether to touch it or to shoot it. A point is worth 1."""
    touch, shot = on_touch(knowledge, avatar_type, sprite_type), on_shot(knowledge, sprite_type)
    return max(_promise(touch) - touch.deaths, _promise(shot), CURIOSITY / (1 + touch.tries) ** 3)
