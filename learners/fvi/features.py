"""φ(s): hand-made features of a Rapid Roll screen, each between 0 and 1 and the same for its mirror image.

They ignore what came into view in the last tick. So φ(next(s, a)) does not depend on chance: the model that FVI
works with is deterministic, and looking a step ahead gives nothing away.
"""

from ...engine.kernels import Span, clear, f64, inline, kernel
from ...engine.rapid_roll.world import (
    BALL_SIZE,
    CEILING_HEIGHT,
    FALL_SPEED,
    HEART,
    HEART_SIZE,
    HEIGHT,
    PLATFORM,
    PLATFORM_WIDTH,
    ROLL_SPEED,
    ROW_DEPTH,
    SPIKES,
    WIDTH,
    Entity,
    RapidRollWorld,
)

FEATURES = (
    "constant",
    "height",
    "height squared",
    "ceiling close",
    "ceiling certain",
    "resting",
    "way to the edge",
    "waiting",
    "way to the platform",
    "drop to the platform",
    "tight landing",
    "no way down",
    "above spikes",
    "heart in reach",
    "way to the heart",
)
(
    CONSTANT,
    ALTITUDE,
    ALTITUDE_SQUARED,
    CEILING_CLOSE,
    CEILING_CERTAIN,
    RESTING,
    WAY_TO_EDGE,
    WAITING,
    WAY_TO_PLATFORM,
    DROP_TO_PLATFORM,
    TIGHT_LANDING,
    NO_WAY_DOWN,
    ABOVE_SPIKES,
    HEART_IN_REACH,
    WAY_TO_HEART,
) = range(len(FEATURES))
FEATURE_COUNT = len(FEATURES)

NOTHING = -1
MIDDLE = (PLATFORM_WIDTH - BALL_SIZE) // 2
ACROSS = (PLATFORM_WIDTH + BALL_SIZE) // ROLL_SPEED  # ticks from beside one end of a platform to beside the other


@kernel
def first_from(world: RapidRollWorld, kind: int, y: int) -> int:
    """The index of the highest entity of this type whose top is at `y` or below."""
    for index in range(world.state.entity_count):
        entity = world.entities[index]
        if entity.type == kind and y <= entity.y < HEIGHT - world.rise_speed:
            return index
    return NOTHING


@inline
def ticks_to_get_above(x: int, platform: Entity) -> int:
    return max(0, abs(x - platform.x - MIDDLE) // ROLL_SPEED - (ACROSS // 2 - 1))


@inline
def ticks_to_fall(world: RapidRollWorld, pixels: int) -> int:
    speed = FALL_SPEED + world.rise_speed
    return (pixels + speed - 1) // speed


@kernel
def is_above_spikes(world: RapidRollWorld, x: int, top: int, bottom: int) -> bool:
    """Whether dropping straight from the height `top` to the height `bottom` ends on spikes."""
    index = first_from(world, SPIKES, top)
    return index != NOTHING and world.entities[index].y < bottom and ticks_to_get_above(x, world.entities[index]) == 0


@inline
def ticks_to_leave(world: RapidRollWorld, platform: Entity, below: Entity) -> int:
    """To the nearer end from which `below` is in easy reach, with no spikes in between."""
    best = ACROSS
    for end in (platform.x - BALL_SIZE, platform.x + PLATFORM_WIDTH):
        is_easy = ticks_to_get_above(end, below) <= ticks_to_fall(world, ROW_DEPTH) // 2
        if 0 <= end <= WIDTH - BALL_SIZE and is_easy and not is_above_spikes(world, end, platform.y, below.y):
            best = min(best, abs(end - world.state.avatar_x) // ROLL_SPEED)
    return best


@inline
def describe_rest(world: RapidRollWorld, platform: Entity, out: Span[f64]) -> int:
    """Returns how many more ticks the ball must rise."""
    out[RESTING] = 1.0
    below = first_from(world, PLATFORM, platform.y + 1)
    if below == NOTHING:
        out[WAITING] = 1.0
        return 0
    ticks = ticks_to_leave(world, platform, world.entities[below])
    out[WAY_TO_EDGE] = ticks / ACROSS
    return ticks - 1


@inline
def ticks_around_spikes(world: RapidRollWorld, spikes: Entity, platform: Entity, left: int) -> int:
    """The least steering that passes beside `spikes` and then gets above `platform` in time, or more than `left`."""
    x = world.state.avatar_x
    before = max(1, ticks_to_fall(world, spikes.y - world.state.avatar_y - BALL_SIZE))
    best = left + 1
    for steps in range(-before, before + 1):
        beside = x + steps * ROLL_SPEED
        after = ticks_to_get_above(beside, platform)
        if 0 <= beside <= WIDTH - BALL_SIZE and ticks_to_get_above(beside, spikes) > 0 and before + after <= left:
            best = min(best, abs(steps) + after)
    return best


@inline
def describe_fall(world: RapidRollWorld, platform: Entity, out: Span[f64]) -> bool:
    """Returns whether the ball can still land on `platform`."""
    x, bottom = world.state.avatar_x, world.state.avatar_y + BALL_SIZE
    needed, left = ticks_to_get_above(x, platform), ticks_to_fall(world, platform.y - bottom)
    spikes = first_from(world, SPIKES, bottom)
    if spikes != NOTHING and world.entities[spikes].y < platform.y:
        needed = ticks_around_spikes(world, world.entities[spikes], platform, left)
    if needed > left:
        return False
    out[WAY_TO_PLATFORM] = min(1.0, needed / ACROSS)
    out[DROP_TO_PLATFORM] = (platform.y - bottom) / ROW_DEPTH
    out[TIGHT_LANDING] = needed / left
    out[ABOVE_SPIKES] = is_above_spikes(world, x, bottom, platform.y)
    return True


@inline
def describe_heart(world: RapidRollWorld, platform: Entity, out: Span[f64]) -> None:
    index = first_from(world, HEART, platform.y - HEART_SIZE)
    if index != NOTHING and world.entities[index].y < platform.y:
        out[HEART_IN_REACH] = 1.0
        out[WAY_TO_HEART] = min(1.0, abs(world.entities[index].x - world.state.avatar_x) / (2 * PLATFORM_WIDTH))


@inline
def describe_height(world: RapidRollWorld, rising: int, out: Span[f64]) -> None:
    """`rising` is how many more ticks the ball must be lifted before it can fall again."""
    y = world.state.avatar_y
    out[ALTITUDE] = (HEIGHT - BALL_SIZE - y) / HEIGHT
    out[ALTITUDE_SQUARED] = out[ALTITUDE] * out[ALTITUDE]
    headroom = y - CEILING_HEIGHT - rising * world.rise_speed
    out[CEILING_CLOSE] = min(1.0, max(0.0, 1.0 - headroom / (2 * ROW_DEPTH)))
    out[CEILING_CERTAIN] = headroom < 0


@kernel
def describe(world: RapidRollWorld, out: Span[f64]) -> None:
    """Fill `out` with the features of the current state. A ball that must miss the next platform has few."""
    bottom = world.state.avatar_y + BALL_SIZE
    clear(out)
    out[CONSTANT] = 1.0
    index = first_from(world, PLATFORM, bottom)
    if index == NOTHING:
        out[NO_WAY_DOWN] = 1.0
        return
    platform = world.entities[index]
    if platform.y == bottom and ticks_to_get_above(world.state.avatar_x, platform) == 0:
        describe_height(world, describe_rest(world, platform, out), out)
    elif describe_fall(world, platform, out):
        describe_height(world, 0, out)
    else:
        out[NO_WAY_DOWN] = 1.0
        return
    describe_heart(world, platform, out)
