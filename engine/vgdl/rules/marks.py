"""Which collision rules can fire, and for which subjects.

Whenever two sprites are seen to overlap, each is *marked* with the groups of rules that have it as subject and the
other as object. A mark may be stale, but is never missing: a sprite that moves or appears is examined again.
The *meetings* say which pooled sprites set the marks off, so that a rule need not search for its objects.
"""

from ...kernels import apart, inline, kernel
from .boxes import give_up_list
from .cells import empty_grid
from .codes import MAX_MEETINGS
from .state import SpriteData
from .world import World, key_of, kind_of, rank_in


@inline
def triggers(world: World, subject_type: int, object_type: int) -> int:
    return world.triggers[subject_type * len(world.kinds) + object_type]


@kernel
def enqueue(world: World, sprite: SpriteData) -> None:
    """Put a sprite in order among the subjects of the running rule, unless its turn is past."""
    rank = rank_in(world, world.running_subject, sprite.type)
    if rank < 0 or sprite.id >= world.id_limit:
        return
    key, at = key_of(rank, sprite), world.queue_end
    if world.queue_next and key <= world.queue[world.queue_next - 1]:
        return
    world.queue_end += 1
    while at > world.queue_next and world.queue[at - 1] > key:
        world.queue[at] = world.queue[at - 1]
        at -= 1
    world.queue[at] = key
    world.work += (world.queue_end - at) >> 4


@inline
def mark(world: World, sprite: SpriteData, groups: int) -> None:
    new = groups & world.remaining & ~world.touching[sprite.slot]
    if not new:
        return
    if not world.touching[sprite.slot]:
        world.touched[world.touched_count] = sprite.slot
        world.touched_count += 1
    world.touching[sprite.slot] |= new
    world.pending |= new
    if new & world.running:
        enqueue(world, sprite)


@inline
def _mark_meeting(world: World, subject: SpriteData, other: SpriteData) -> None:
    groups = triggers(world, subject.type, other.type) & world.remaining
    if not groups:
        return
    mark(world, subject, groups)
    if world.meeting_count == MAX_MEETINGS:
        give_up_list(world)
    elif not other.fixed:
        world.meeting_count += 1
        meeting = world.meetings[world.meeting_count]
        meeting.groups, meeting.other, meeting.earlier = groups, other.slot, world.last_meeting[subject.slot]
        world.last_meeting[subject.slot] = world.meeting_count


@apart
def meet(world: World, first: SpriteData, second: SpriteData) -> None:
    world.work += 1
    if kind_of(world, first).settles and kind_of(world, second).settles and not first.fixed:
        first.in_the_clear = False
    _mark_meeting(world, first, second)
    _mark_meeting(world, second, first)


@inline
def forget_marks(world: World) -> None:
    for index in range(world.touched_count):
        slot = world.touched[index]
        world.touching[slot] = world.pulled[slot] = world.last_meeting[slot] = 0
    world.touched_count = 0
    if world.grid_in_use:
        empty_grid(world)
