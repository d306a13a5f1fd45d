"""The rows of the tables that a game compiles to. No kernel changes them.

A type's *family* is the types that its name stands for in a rule. A *group* is a run of collision rules, and has one
bit in a mask. A *list* field holds a handle into `World.lists`: the length, then the items.
A type field holds -1 for none. An *award* is a list of what is added to each player's score and then to each counter.
"""

from ...kernels import Const, Struct, f64, flag, i16, i32, i64, u8
from .state import SLOT_BITS

MAX_FIXTURE_TYPES = 15  # that can collide; any more are pooled
TAG_BITS = (64 - SLOT_BITS) // 2  # pooled types share a bit of a tag if there are more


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
    idles: Const[flag]  # whether the plain update does nothing to it
    may_lie_dormant: Const[flag]  # a spawner that only the level makes, and that no rule changes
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
    meets_removable: Const[flag]  # whether some of its `fixture_partners` can be removed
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
    float_limit: Const[i64]  # `prob` as a bound on the bits of a random float
    period_factor: Const[i64]  # for testing whether `cooldown` divides a number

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
    may_stand: Const[flag]  # whether any type of its subject `stands`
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
