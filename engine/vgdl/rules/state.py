"""What a state is made of.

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
"""

from ...kernels import Struct, f64, flag, i16, i32, i64, u8
from ...model import Head, OtherPlayer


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
INVENTORY_SIZE = SLOT_BYTES // 4
SLOT_BITS = 20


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
