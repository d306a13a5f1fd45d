"""Listing the collisions of avatars and their shots. Each player has a list of its own."""

from ...kernels import Span, apart, inline, kernel
from ...model import Collision
from .state import SpriteData
from .world import World, is_own


@inline
def _order(event: Collision) -> int:
    return -(event.from_avatar << 32) + (event.passive_type << 16) + event.active_type


@kernel
def _insert(raised: Span[Collision], count: int, active: SpriteData, passive: SpriteData) -> int:
    """Keep the first event of each kind, in GVGAI's order, and return their number. The last item is working space."""
    event = raised[len(raised) - 1 if count else 0]
    event.active_type, event.passive_type, event.from_avatar = active.type, passive.type, int(not active.is_avatar)
    event.active_id, event.passive_id, event.x, event.y = active.id, passive.id, active.x, active.y
    if not count:
        return 1
    at = count
    while at and _order(raised[at - 1]) > _order(event):
        at -= 1
    is_known = at > 0 and _order(raised[at - 1]) == _order(event)
    if is_known or count == len(raised) - 1:
        return count
    for index in range(count, at, -1):
        raised[index] = raised[index - 1]
    raised[at] = event
    return count + 1


@kernel
def _record_for_owner(world: World, active: SpriteData, passive: SpriteData) -> None:
    if is_own(world, active):
        world.event_count = _insert(world.raised, world.event_count, active, passive)
    else:
        world.other_event_count = _insert(world.other_raised, world.other_event_count, active, passive)


@apart
def _record_for_owners(world: World, active: SpriteData, passive: SpriteData) -> None:
    """A meeting of the two sides is an event for each."""
    _record_for_owner(world, active, passive)
    if passive.owner and passive.owner != active.owner:
        _record_for_owner(world, passive, active)


@apart
def _record(world: World, active: SpriteData, passive: SpriteData) -> None:
    if world.has_other:
        _record_for_owners(world, active, passive)
    else:
        world.event_count = _insert(world.raised, world.event_count, active, passive)


@inline
def note_event(world: World, subject: SpriteData, other: SpriteData) -> None:
    if subject.owner:
        _record(world, subject, other)
    elif other.owner:
        _record(world, other, subject)
