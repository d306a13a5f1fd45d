"""Rapid Roll's measurements, and the memory that its kernels work on. Lengths are in pixels, speeds in pixels a tick.

Changing anything here, in `rules` or in `layout` changes the game: raise RULES_VERSION with it.
"""

from ..kernels import Const, Span, Struct, flag, i16, i32, i64, inline
from ..kernels.rng import Rng
from ..model import Head, Model

RULES_VERSION = "1"
MAX_TICKS = 10_000

WIDTH, HEIGHT, BLOCK = 240, 384, 16
BALL_SIZE = HEART_SIZE = CEILING_HEIGHT = 16
PLATFORM_WIDTH, PLATFORM_HEIGHT = 64, 12  # spiked ones too
ROLL_SPEED = 8  # every x is a multiple of this
FALL_SPEED = 4

# Down from the top of one safe platform: to a spiked one, to a heart, and to the next safe one.
SPIKES_DEPTH, HEART_DEPTH, ROW_DEPTH = 32, 48, 64
COLUMNS = (WIDTH - PLATFORM_WIDTH) // ROLL_SPEED + 1  # the places that a platform can have
NO_COLUMN = COLUMNS

FALL_POINTS, HEART_POINTS = 4, 20
ALIVE_REWARD, SCORING_REWARD, BONUS_REWARD, DEATH_REWARD = 0.1, 0.2, 10.0, -10.0

BACKDROP, PLATFORM, SPIKES, HEART, CEILING, BALL = range(6)  # the types, in drawing order
REACHED_CAP, HIT_CEILING, HIT_SPIKES, FELL = range(4)

MAX_ENTITIES = 3 * (HEIGHT // ROW_DEPTH + 2)
MAX_EVENTS = 3
BACKDROP_ID, CEILING_ID, BALL_ID, FIRST_ENTITY_ID = range(4)


class Entity(Struct):
    """A platform, a spiked platform or a heart."""

    type: i16
    id: i16
    x: i16
    y: i16


class Scene(Head):
    """A state is this, the rng, the entities from the top down, and the events. It holds nothing below the screen."""

    entity_count: i16
    next_id: i16
    hearts: i16  # collected
    falling: flag
    # The row that is coming into view, under the lowest safe platform.
    row_y: i16  # that platform's top
    row_column: i16  # and its column
    due_depth: i16  # what is to be generated next: SPIKES_DEPTH, HEART_DEPTH or ROW_DEPTH
    spikes_column: i16
    heart_column: i16  # of the platform that the heart sits on


class RapidRollWorld(Model):
    state: Scene  # pyright: ignore[reportIncompatibleVariableOverride]
    rng: Rng
    entities: Span[Entity]

    rise_speed: Const[i32]
    spikes_percent: Const[i32]  # of rows
    heart_percent: Const[i32]
    spikes_columns: Span[i64]  # [row_column] a bit for each column where spikes may come next
    safe_columns: Span[i64]  # [row_column, spikes_column] likewise for the next safe platform


SCENE_BYTES = Scene.dtype.itemsize
ENTITIES_OFFSET = SCENE_BYTES + Rng.dtype.itemsize
ENTITY_BYTES = Entity.dtype.itemsize


@inline
def size_of(kind: int) -> tuple[int, int]:
    """The width and height of a type of sprite."""
    if kind == BACKDROP:
        return WIDTH, HEIGHT
    if kind == CEILING:
        return WIDTH, CEILING_HEIGHT
    if kind == BALL:
        return BALL_SIZE, BALL_SIZE
    if kind == HEART:
        return HEART_SIZE, HEART_SIZE
    return PLATFORM_WIDTH, PLATFORM_HEIGHT
