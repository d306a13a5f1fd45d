"""The memory of a VGDL game: its tables, its state and its scratch space.

Every sprite is a `SpriteData` record in `World.sprites`, named by its *slot*:

    slot 0      the null sprite: the end of a list, and the object of a rule that has none
    fixtures    level sprites that no rule can move or change, those that can be removed first
    -- the state starts here --
    the head; with two players a `WorldOther`, the generator of random moves and the counters
    a `SpriteList` for each type, a `gone` byte for each fixture that can be removed, and the cells' masks if such a
    fixture can collide or some type can sleep (see `sleeping.py`)
    the pool    every other sprite, and timers and inventories of resources
    the last tick's events, after the other player's if there is one

A state ends at the pool's high-water mark, so copying it costs only what the game is using. The model has room for
the sprite limit, so a state can always grow.

A type's *family* is the types that its name stands for in a rule. A *group* is a run of collision rules, and has one
bit in a mask. A *list* field holds a handle into `World.lists`: the length, then the items.
A type field holds -1 for none. An *award* is a list of what is added to each player's score and then to each counter.
"""

from ...kernels import Const, Span, Struct, f64, flag, i16, i32, i64, inline, part, u8
from ...kernels.rng import Rng
from ...model import Collision, Head, Model, OtherPlayer
from .codes import MAX_WORK


class SpriteData(Struct):
    x: i32
    y: i32
    width: i32
    height: i32
    last_x: i32  # the previous box
    last_y: i32
    last_width: i32
    last_height: i32
    dx: f64  # the orientation
    dy: f64
    speed: f64
    wait: i32  # ticks since it moved, up to its cooldown
    next: i32  # the next younger sprite of its type, or the next free slot

    type: u8
    heading: u8  # the direction that it is wandering in; a wizard's side; a car's gear; a spawner's OWN_PRODUCTS
    doomed: flag
    dead: flag
    fresh: flag
    oriented: flag
    owner: u8  # 1 plus the number of the player whose avatar or shot it is, or 0
    is_avatar: flag
    fixed: flag
    grounded: flag
    in_the_clear: flag  # it was last seen to overlap no fixture that concerns it nor, if both settle, a partner
    eldest: flag  # the first ever made of its type
    slot: i32
    previous: i32
    id: i32
    count: i32  # a flicker's age, a walker's repeats, a spawner's products
    since: i32  # the tick of a spawner's first update or a wizard's last build; the slot of a path chaser's memory
    time_to_live: i32
    health: i32
    max_health: i32
    inventory: i32  # the slot that holds its resources and then any own list of products, or 0
    rotation: f64
    step_x: i32  # the step that it drifts by, in pixels, or (0, 0) if that has to be worked out again
    step_y: i32


SLOT_BYTES = SpriteData.dtype.itemsize
MAX_FIXTURE_TYPES = 15  # that can collide; any more are pooled
INVENTORY_SIZE = SLOT_BYTES // 4
SLOT_BITS = 20
TAG_BITS = (64 - SLOT_BITS) // 2  # pooled types share a bit of a tag if there are more


class Timer(Struct):
    """An entry in the queue of timed rules. It lies at the start of a slot."""

    due: i32
    rule: i32
    next: i32
    spare: i32


TIMERS_PER_SLOT = SLOT_BYTES // Timer.dtype.itemsize


class SpriteList(Struct):
    """The sprites of one exact type."""

    first: i32  # its oldest and youngest in the pool
    last: i32
    count: i16  # fixtures, doomed sprites and dead avatars included
    pooled: i16
    dead: i16
    made_before: flag


class WorldHead(Head):
    rng: i64  # GVGAI's generator
    spare_rng: i64  # for what GVGAI leaves unseeded
    avatar: i32  # the slot of the player's present avatar
    next_id: i32
    population: i32
    pool_end: i32
    free: i32
    first_timer: i32
    timer_count: i32
    fatal_rule: i32  # the rule that last killed a player, plus 1
    counters_stopped: flag
    system_maths: flag  # see `Game.system_maths`
    asleep: i16  # the `swept_bit` of each type that is asleep


class WorldOther(OtherPlayer):
    last_score: i64  # before the last tick
    avatar: i32
    event_count: i32


class Kind(Struct):
    """What is fixed for all sprites of one exact type."""

    behaviour: Const[u8]
    control: Const[u8]
    category: Const[u8]
    actions: Const[u8]  # a bit for each action code
    cooldown: Const[i32]
    speed: Const[f64]
    stride: Const[i32]  # pixels in a step at that speed, or 0 if steering is more than a step
    drifts: Const[flag]
    settles: Const[flag]  # whether only effects move it; see `detection.py`
    plain_missile: Const[flag]  # whether all that it does is to drift one stride in every tick
    is_static: Const[flag]
    continuous: Const[flag]
    stationary: Const[flag]
    rotate_in_place: Const[flag]
    solid: Const[flag]
    stands: Const[flag]  # whether it can become grounded
    fleeing: Const[flag]
    random_target: Const[flag]
    airsteering: Const[flag]
    hidden: Const[flag]
    drawn: Const[flag]
    scenery: Const[flag]
    permanent: Const[flag]  # whether its fixtures can never be removed
    has_edge_rule: Const[flag]
    quick_size: Const[i32]  # the longest side for which examining its corners is enough: a block, or 0 if it stands
    is_counted: Const[flag]  # by a termination
    rests: Const[flag]  # whether it seldom moves, so that it pays to ask before looking for fixtures
    seeks: Const[flag]  # whether it looks for its partners in the box list
    lists_itself: Const[flag]  # whether its update enters it in the box list
    redirectable: Const[flag]  # whether updateSpawnType changes what it makes
    classless: Const[flag]  # it has no class, so none can be made

    family: Const[i32]  # list of types
    pooled_family: Const[i32]  # list: those of them that can have sprites in the pool
    singletons: Const[i32]  # list of the types whose sprites forbid creating one
    first_fixture: Const[i32]
    shortlists: Const[i32]  # where its own start in World.shortlists, or -1
    fixture_bit: Const[i16]  # its bit in masks of fixtures, if it has fixtures that can collide
    fixture_partners: Const[i16]  # mask of the fixtures that it has a collision rule with
    fixture_subjects: Const[i16]  # and of those that are the subject of that rule
    bump_fixtures: Const[i16]  # and of those from which it steps back before any other rule can notice it
    silent_bumps: Const[i16]  # the same, or 0 if a player can own it, since its collisions are then events
    swept_bit: Const[i16]  # if it can sleep, its bit in masks of fixtures; otherwise 0
    supports: Const[i16]  # the `swept_bit` of each sleeper that it can stop
    partners: Const[i32]  # list of the pooled types that it has a collision rule with
    subject_groups: Const[i64]  # the groups of rules whose subject it can be
    fixture_groups: Const[i64]  # the groups that looking it up among the fixtures can set off
    partner_groups: Const[i64]  # the groups that it shares with a partner
    partner_spans: Const[i64]  # for each partner, all groups from their first shared rule to their last
    tag: Const[i64]  # in the box list, less the slot

    stype: Const[i32]
    stypes: Const[i32]  # list
    exit: Const[i32]
    ammo: Const[i32]  # list of resources
    min_ammo: Const[i32]
    ammo_cost: Const[i32]
    resource: Const[i32]  # what a Resource stands for, or -1
    value: Const[i32]
    limit: Const[i32]
    total: Const[i32]
    cons: Const[i32]
    max_distance: Const[i32]
    limit_health_points: Const[i32]
    spawn_direction: Const[i32]
    prob: Const[f64]

    mass: Const[f64]
    push_mass: Const[f64]  # the mass in single precision
    gravity: Const[f64]
    friction: Const[f64]
    max_speed: Const[f64]
    jump_strength: Const[f64]
    angle_diff: Const[f64]
    ground_speedup_factor: Const[f64]
    air_slowdown_factor: Const[f64]


class Rule(Struct):
    """An effect with its parameters, for one subject and one object."""

    index: Const[i32]
    effect: Const[u8]
    ftype: Const[u8]  # the effect that a shield stops or a timer starts
    bumps: Const[flag]  # whether it is a plain stepBack that awards nothing
    batch: Const[flag]  # whether it takes all contacts at once
    pixel_perfect: Const[flag]
    kill_second: Const[flag]
    kill_resource: Const[flag]
    force_orientation: Const[flag]
    take_orientation: Const[flag]
    subtract: Const[flag]
    step_back: Const[flag]
    align: Const[flag]
    orient: Const[flag]
    repeating: Const[flag]
    is_timed: Const[flag]
    subject: Const[i32]
    object: Const[i32]  # -1 for edge and timed rules
    object_fixtures: Const[i16]  # mask of the object's family
    object_tags: Const[i64]  # and the bits of its pooled types in a tag
    afterwards: Const[i64]  # the groups that have not finished once it has run
    pull_bit: Const[i64]  # its line's bit in World.pulled
    repeat: Const[i32]
    award: Const[i32]
    failed_award: Const[i32]  # if its condition does not hold
    second_award: Const[i32]  # for a kill by subtractHealthPoints, or when an addTimer fires
    idle_award: Const[i32]  # if it does nothing, or lacks the object that its effect needs
    stype: Const[i32]
    other_type: Const[i32]
    stype_count: Const[i32]
    undone: Const[i32]  # list of the types that undoAll puts back
    resource: Const[i32]
    value: Const[i32]
    limit: Const[i32]
    spend: Const[i32]
    geq: Const[i32]
    leq: Const[i32]
    timer: Const[i32]
    first_due: Const[i32]
    prob: Const[f64]
    amount: Const[f64]  # its one real parameter: an offset, a speed or an angle


class Ending(Struct):
    kind: Const[u8]
    winners: Const[u8]  # a bit for each player
    count_score: Const[flag]
    use_counter: Const[flag]
    compare: Const[flag]
    min: Const[flag]
    limit: Const[i32]
    sub_types_num: Const[i32]
    types: Const[i32]  # list of the exact types that it counts
    limits: Const[i32]  # list


class Pair(Struct):
    """Two pooled types with a collision rule between them."""

    first: Const[i16]
    second: Const[i16]


class Sleeper(Struct):
    """A type that can sleep, as `sleeping.py` describes. Its rules are all those of some consecutive groups."""

    type: Const[i16]
    swept_bit: Const[i16]  # its bit in masks of fixtures
    earlier: Const[i64]  # the groups before its first
    through: Const[i64]  # and those up to its last
    first_rule: Const[i32]
    rule_count: Const[i32]


class Offset(Struct):
    """Where a direction leads."""

    columns: Const[i32]
    rows: Const[i32]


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
    prototypes: Span[SpriteData]
    lists: Span[i32]
    ranks: Span[i16]  # [type, member]: the member's position in the type's family, or -1
    update_order: Span[i32]  # pooled types only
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
