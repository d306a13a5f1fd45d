"""One tick of Rapid Roll."""

from ..actions import LEFT, NIL, RIGHT
from ..kernels import clear, entry, inline, kernel
from ..kernels.rng import random_below, scramble
from ..model import LOSS, RUNNING, WIN, publish_events
from .world import (
    ALIVE_REWARD,
    BALL,
    BALL_ID,
    BALL_SIZE,
    BONUS_REWARD,
    CEILING,
    CEILING_HEIGHT,
    CEILING_ID,
    COLUMNS,
    DEATH_REWARD,
    ENTITIES_OFFSET,
    ENTITY_BYTES,
    FALL_POINTS,
    FALL_SPEED,
    FELL,
    FIRST_ENTITY_ID,
    HEART,
    HEART_DEPTH,
    HEART_POINTS,
    HEART_SIZE,
    HEIGHT,
    HIT_CEILING,
    HIT_SPIKES,
    NO_COLUMN,
    PLATFORM,
    PLATFORM_WIDTH,
    REACHED_CAP,
    ROLL_SPEED,
    ROW_DEPTH,
    SCORING_REWARD,
    SPIKES,
    SPIKES_DEPTH,
    WIDTH,
    RapidRollWorld,
)


@inline
def add_entity(world: RapidRollWorld, kind: int, x: int, y: int) -> None:
    scene = world.state
    entity = world.entities[scene.entity_count]
    entity.type, entity.id, entity.x, entity.y = kind, scene.next_id, x, y
    scene.entity_count += 1
    scene.next_id += 1


@inline
def remove_entity(world: RapidRollWorld, index: int) -> None:
    world.state.entity_count -= 1
    for later in range(index, world.state.entity_count):
        world.entities[later] = world.entities[later + 1]


@kernel
def random_column(world: RapidRollWorld, allowed: int) -> int:
    """One of the columns whose bit is set, each as likely as the others."""
    while True:
        column = random_below(world.rng, COLUMNS)
        if (allowed >> column) & 1:
            return column


@inline
def begin_row(world: RapidRollWorld, column: int, y: int) -> None:
    scene = world.state
    add_entity(world, PLATFORM, column * ROLL_SPEED, y)
    scene.row_y, scene.row_column, scene.due_depth = y, column, SPIKES_DEPTH
    scene.spikes_column = scene.heart_column = NO_COLUMN


@kernel
def reveal(world: RapidRollWorld) -> None:
    """Generate each entity only as it comes into view, so that a state holds no more than the screen."""
    scene = world.state
    while scene.row_y + scene.due_depth < HEIGHT:
        y = scene.row_y + scene.due_depth
        safe = world.safe_columns[scene.row_column * (COLUMNS + 1) + scene.spikes_column]
        if scene.due_depth == SPIKES_DEPTH:
            if random_below(world.rng, 100) < world.spikes_percent:
                scene.spikes_column = random_column(world, world.spikes_columns[scene.row_column])
                add_entity(world, SPIKES, scene.spikes_column * ROLL_SPEED, y)
            scene.due_depth = HEART_DEPTH
        elif scene.due_depth == HEART_DEPTH:
            if random_below(world.rng, 100) < world.heart_percent:
                scene.heart_column = random_column(world, safe)
                add_entity(world, HEART, scene.heart_column * ROLL_SPEED + (PLATFORM_WIDTH - HEART_SIZE) // 2, y)
            scene.due_depth = ROW_DEPTH
        else:
            begin_row(world, random_column(world, safe) if scene.heart_column == NO_COLUMN else scene.heart_column, y)


@inline
def raise_entities(world: RapidRollWorld) -> None:
    scene = world.state
    for index in range(scene.entity_count):
        world.entities[index].y -= world.rise_speed
    scene.row_y -= world.rise_speed
    if world.entities[0].y < 0:
        remove_entity(world, 0)
    if scene.row_y + scene.due_depth < HEIGHT:
        reveal(world)


@inline
def touch(world: RapidRollWorld, kind: int, number: int) -> None:
    scene = world.state
    event = world.raised[scene.event_count]
    event.active_type, event.passive_type, event.from_avatar = BALL, kind, 0
    event.active_id, event.passive_id, event.x, event.y = BALL_ID, number, scene.avatar_x, scene.avatar_y
    scene.event_count += 1


@inline
def die(world: RapidRollWorld, ending: int) -> None:
    scene = world.state
    scene.status, scene.ending, scene.reward = LOSS, ending, DEATH_REWARD


@inline
def roll(world: RapidRollWorld, action: int) -> None:
    scene = world.state
    direction = int(action == RIGHT) - int(action == LEFT)
    scene.last_action = action if direction else NIL
    scene.avatar_dx = direction
    scene.avatar_x = min(max(scene.avatar_x + direction * ROLL_SPEED, 0), WIDTH - BALL_SIZE)


@inline
def fall(world: RapidRollWorld) -> None:
    """Drop the ball, unless it meets the top of a platform that has just risen. Only tops are solid."""
    scene = world.state
    bottom = scene.avatar_y + BALL_SIZE
    scene.avatar_y += FALL_SPEED
    scene.falling = True
    for index in range(scene.entity_count):
        entity = world.entities[index]
        gap = entity.y + world.rise_speed - bottom  # before either of them moved
        above = -BALL_SIZE < scene.avatar_x - entity.x < PLATFORM_WIDTH
        if 0 <= gap <= FALL_SPEED + world.rise_speed and above and entity.type != HEART:
            scene.avatar_y = entity.y - BALL_SIZE
            scene.falling = gap > 0
            touch(world, entity.type, entity.id)
            if entity.type == SPIKES:
                die(world, HIT_SPIKES)
            break


@inline
def collect_heart(world: RapidRollWorld) -> bool:
    scene = world.state
    for index in range(scene.entity_count):
        entity = world.entities[index]
        near = abs(entity.x - scene.avatar_x) < HEART_SIZE and abs(entity.y - scene.avatar_y) < HEART_SIZE
        if near and entity.type == HEART:
            touch(world, HEART, entity.id)
            remove_entity(world, index)
            scene.hearts += 1
            return True
    return False


@inline
def set_reward(world: RapidRollWorld, bonus: bool) -> None:
    """A tick earns one of the poster's rewards: the first that applies of death, bonus, scoring and alive."""
    scene = world.state
    scene.score += FALL_POINTS * scene.falling + HEART_POINTS * bonus
    if scene.status == RUNNING:
        scene.reward = BONUS_REWARD if bonus else SCORING_REWARD if scene.falling else ALIVE_REWARD


@inline
def check_endings(world: RapidRollWorld) -> None:
    scene = world.state
    if scene.avatar_y < CEILING_HEIGHT:
        touch(world, CEILING, CEILING_ID)
        die(world, HIT_CEILING)
    elif scene.avatar_y + BALL_SIZE > HEIGHT:
        die(world, FELL)
    elif scene.status == RUNNING and scene.tick >= world.max_ticks:
        scene.status, scene.ending = WIN, REACHED_CAP


@inline
def publish(world: RapidRollWorld) -> None:
    scene = world.state
    scene.avatar_dy = 1.0 if scene.falling else 0.0
    scene.avatar_alive = scene.status != LOSS
    publish_events(world, ENTITIES_OFFSET + scene.entity_count * ENTITY_BYTES, scene.event_count)


@entry
def advance_world(world: RapidRollWorld, action: int) -> int:
    scene = world.state
    if scene.status == RUNNING:
        scene.tick += 1
        scene.event_count = 0
        roll(world, action)
        raise_entities(world)
        fall(world)
        set_reward(world, collect_heart(world))
        check_endings(world)
        publish(world)
    return scene.status


@entry
def start_world(world: RapidRollWorld, seed: int) -> None:
    begin(world, seed)


@kernel
def begin(world: RapidRollWorld, seed: int) -> None:
    """Make the current state the first of a game: the ball at rest in the middle of the lowest platform."""
    scene = world.state
    clear(world.memory)
    world.rng.state = scramble(seed)
    scene.avatar_type, scene.last_action, scene.next_id = BALL, NIL, FIRST_ENTITY_ID
    scene.avatar_speed = ROLL_SPEED / world.block
    begin_row(world, COLUMNS // 2, ROW_DEPTH)
    reveal(world)
    scene.avatar_x = scene.row_column * ROLL_SPEED + (PLATFORM_WIDTH - BALL_SIZE) // 2
    scene.avatar_y = scene.row_y - BALL_SIZE
    collect_heart(world)  # a heart at the ball's starting place was not earned
    scene.hearts = scene.event_count = 0
    publish(world)
