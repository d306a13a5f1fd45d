"""The model of a VGDL game: its state (`state.py`), its tables (`rows.py`) and its scratch space."""

from ...kernels import Const, Span, Struct, f64, flag, i16, i32, i64, inline, part, u8
from ...kernels.rng import Rng
from ...model import Collision, Model
from .codes import MAX_WORK
from .rows import Ending, Kind, Offset, Pair, Rule, Sleeper
from .state import SLOT_BITS, SpriteData, SpriteList, Timer, WorldHead, WorldOther


class Box(Struct):
    """An item of the box list: the low bits of a sprite's sides."""

    left: i16
    top: i16
    right: i16
    bottom: i16


class Meeting(Struct):
    """A pooled sprite that a subject has been seen to overlap in this tick."""

    groups: i64  # that their contact can set off
    other: i32  # its slot
    earlier: i32  # the subject's meeting before this one, or 0


class Remembered(Struct):
    """A call of a trigonometric function."""

    first: f64  # its arguments
    second: f64
    result: f64
    other_result: f64


class World(Model):
    state: WorldHead  # pyright: ignore[reportIncompatibleVariableOverride]
    other: WorldOther  # pyright: ignore[reportIncompatibleVariableOverride]
    by_type: Span[SpriteList]
    gone: Span[flag]  # for each slot below `removable_end`
    fixture_masks: Span[i16]  # for each cell, its fixtures that can collide and the sleepers that sweep it
    sprites: Span[SpriteData]
    timers: Span[Timer]  # the same memory as `sprites`
    inventories: Span[i32]  # likewise
    state_slot: Const[i32]  # where the state starts
    removable_end: Const[i32]

    # Tables, shared between models.
    screen_width: Const[i32]
    screen_height: Const[i32]
    cell_factor: Const[i64]  # (pixel * cell_factor) >> 32 is pixel // block
    columns: Span[i32]  # for each pixel across the screen
    row_starts: Span[i32]  # for each pixel down it, the number of the first cell in its row
    kinds: Span[Kind]
    offsets: Span[Offset]  # for each direction
    nth_moves: Span[u8]  # [moves, n]: the nth direction among those that have a bit in `moves`
    drawn_moves: Span[u8]  # [moves, a draw modulo 3 with room for 4, its top two bits]: the one that it picks
    prototypes: Span[SpriteData]
    lists: Span[i32]
    ranks: Span[i16]  # [type, member]: the member's position in the type's family, or -1
    pooled_types: Span[i32]
    update_order: Span[i32]  # those of them that have an update or an edge rule
    look_order: Span[i32]
    surveyed: Span[i32]
    caps: Span[i32]  # for each resource
    resource_types: Span[i32]
    rules: Span[Rule]  # collision rules in running order, then the others
    group_starts: Span[i32]
    edge_runs: Span[i32]
    triggers: Span[i64]  # [subject type, object type]: the groups that their contact can set off
    examined: Span[i32]  # pooled types that have a collision rule and do not list themselves; seekers come last
    settlers: Span[i32]  # the types that settle
    pairs: Span[Pair]  # in order of their first group
    pair_starts: Span[i32]  # where each group's begin
    pair_groups: Const[i64]  # the groups that are the first of some pair
    spare_boxes: Const[i32]  # how often in a tick a sprite may be entered in the box list again; -1 turns the list off
    sleepers: Span[Sleeper]  # in order of their groups
    fixture_types: Span[i32]  # for each bit of a mask of fixtures
    joint_masks: Span[i16]  # [first plus last row, first plus last column] of a box: the fixtures that start under it
    placed: Span[i32]  # slots of the fixtures that can collide, cell by cell
    place_starts: Span[i32]  # where each cell's begin
    stacked: Span[i32]  # slots of fixtures that have a rule with another in their cell
    endings: Span[Ending]
    first_timeout: Const[i32]  # before this tick, only a change of population can end the game
    trackers: Span[i32]  # types that hold on to a target
    shortlists: Span[i32]  # for each cell, the slots of a type's nearest fixtures, then the distance to the next
    blocked: Span[flag]  # for each cell: whether paths avoid it

    # Scratch. None of it carries meaning from one tick to the next.
    serial: i64  # counts ticks played on this model
    acting: i32  # the rule being applied
    outside: i64  # `type_bit` of each type that may have a sprite at the edge
    stirred: i64  # likewise for each type that settles and may have a sprite that is not `in_the_clear`
    work: i64  # done in this tick, wherever it can grow faster than the number of sprites
    counts_changed: flag
    event_count: i32
    doomed: Span[i32]
    doomed_count: i32
    colliding: flag
    pending: i64  # groups that have been found in this tick to have a contact, or may have one
    uncompared: i64  # `pair_groups` once the box list has been given up for this tick, and until then 0
    remaining: i64  # groups that have not finished
    group: i32  # the one that is being run
    running: i64  # the bit of the group whose rule is going through `queue`
    running_subject: i32
    id_limit: i32  # sprites from this id on were made during the present run
    boxes: Span[Box]  # the box list: see `boxes.py`
    tags: Span[i64]
    box_count: i32
    boxes_left: i32  # of `spare_boxes`, or negative once the list has been given up
    first_boxes: Span[i32]  # for each type that lists itself, where its own begin
    meetings: Span[Meeting]  # kept while the box list is; the first is unused
    meeting_count: i32
    last_meeting: Span[i32]  # for each slot, or 0
    touching: Span[i64]  # for each slot, the groups of rules whose subject it may be
    touched: Span[i32]
    touched_count: i32
    shifted: Span[i32]  # sprites that the present effect has moved or made
    shifted_count: i32
    queue: Span[i64]
    queue_next: i32
    queue_end: i32
    contacts: Span[i64]
    gridded: Span[i64]  # for each type, the `serial` in which it was last in the grid
    grid_in_use: flag
    reach_x: i32  # the largest box in the grid
    reach_y: i32
    grid: Span[i32]  # for each cell, a slot whose top-left corner is there
    neighbour: Span[i32]  # for each slot, the next in its cell
    cell: Span[i32]  # for each slot, its cell plus 1, or 0
    pulled: Span[i64]  # for each slot, the pullWithIt lines that have acted in this tick
    shielded: Span[i64]  # for each rule, the `serial` in which it was last shielded
    fired: Span[i64]  # for each rule, its applications
    moves: Span[u8]
    paths: Span[u8]  # a cache of rows of first moves
    path_starts: Span[i32]  # for each row, its start cell plus 1
    frontier: Span[i64]
    directions: Span[Remembered]  # caches, for `angles.py`
    angles: Span[Remembered]

    # Only with two players.
    other_rng: Rng  # in the state, for RANDOM_ACTION
    counters: Span[i64]  # in the state
    other_raised: Span[Collision]  # scratch, as `raised` and `event_count` are
    other_event_count: i32


@inline
def items(world: World, handle: int) -> Span[i32]:
    return part(world.lists, handle + 1, world.lists[handle])


@inline
def type_bit(exact_type: int) -> int:
    """With over 64 types some share a bit, so a mask of these can only rule types out."""
    return 1 << (exact_type & 63)


@inline
def is_overloaded(world: World) -> bool:
    """Thousands of sprites in one pile can make a tick take hours. Such a tick is cut short, and ends the game."""
    return world.work > MAX_WORK


@inline
def kind_of(world: World, sprite: SpriteData) -> Kind:
    return world.kinds[sprite.type]


@inline
def is_own(world: World, sprite: SpriteData) -> bool:
    """Whether it is an avatar or a shot of the model's own player."""
    return sprite.owner == world.player + 1


@inline
def present_avatar(world: World, avatar: SpriteData) -> SpriteData:
    """The avatar that this one's player controls. Any other of that player's is a *spare*."""
    return world.sprites[world.state.avatar if is_own(world, avatar) else world.other.avatar]


@inline
def is_controlled(world: World, sprite: SpriteData) -> bool:
    return sprite.is_avatar and present_avatar(world, sprite).slot == sprite.slot


@inline
def rank_in(world: World, family: int, member: int) -> int:
    return world.ranks[family * len(world.kinds) + member]


@inline
def key_of(rank: int, sprite: SpriteData) -> int:
    """A number that sorts sprites by their type's rank in a family, and then by age."""
    return (rank << 52) | (sprite.id << SLOT_BITS) | sprite.slot


@inline
def sprite_of(world: World, key: int) -> SpriteData:
    return world.sprites[key & ((1 << SLOT_BITS) - 1)]
