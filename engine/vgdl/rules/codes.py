"""The numbers by which tables name behaviours, effects and endings. Dispatch relies on their order."""

from enum import IntEnum, auto

MAX_SPRITES = 10_000  # creation is refused above this, as in GVGAI
MAX_TIMERS = 10_000
MAX_WORK = 30_000_000  # comparisons and applications in one tick: about a second
MAX_PLAYERS = 2
LAST_TICK = 2000
CLASSLESS = -2  # minus a type's number is the `ending` if that type had to be made without a class
BUILD_PAUSE = 5  # ticks between a wizard's builds
SHORTLIST = 5  # fixtures of a chased type that are listed for each cell
SPARE_BOXES = 128  # see World.spare_boxes
MAX_MEETINGS = 1024  # in a tick, beyond which the box list is given up
MAX_BOX_TESTS = 30_000  # seekers times boxes, beyond which comparing pairs of types through the grid is quicker
MAX_LISTED_SIZE = 2**14  # pixels; the box list cannot hold a wider or taller box
REMEMBERED_ANGLES = 512
GROUPS = 64  # collision rules are split, in order, into this many groups: one for each bit of a mask


class Behaviour(IntEnum):
    """What a sprite does in its turn."""

    ABSENT = 0  # not updated at all: a parent type
    PLAIN = auto()
    FLICKER = auto()
    SPREADER = auto()
    RANDOM_MISSILE = auto()
    SPAWNER = auto()
    RANDOM_BOMBER = auto()
    BOMBER_RANDOM_MISSILE = auto()
    RANDOM_NPC = auto()
    CHASER = auto()
    LOS_CHASER = auto()
    PATH_CHASER = auto()
    PATH_ALT_CHASER = auto()
    RANDOM_PATH_ALT_CHASER = auto()
    WALKER = auto()
    WALKER_JUMPER = auto()


class Control(IntEnum):
    """What an avatar does with an action."""

    NONE = 0
    MOVING = auto()
    FLAK = auto()
    ORIENTED = auto()
    SHOOT = auto()
    SHOOT_ONLY = auto()
    MISSILE = auto()
    ONGOING = auto()
    ONGOING_SHOOT = auto()
    ONGOING_TURNING = auto()
    PLATFORMER = auto()
    WIZARD = auto()
    BIRD = auto()
    CAR = auto()
    LANDER = auto()
    SPACESHIP = auto()
    AIMED = auto()


class Effect(IntEnum):
    NOTHING = 0
    STEP_BACK = auto()
    KILL_SPRITE = auto()
    KILL_BOTH = auto()
    KILL_ALL = auto()
    KILL_IF_ALIVE = auto()
    KILL_IF_FROM_ABOVE = auto()
    KILL_IF_FRONTAL = auto()
    KILL_IF_NOT_FRONTAL = auto()
    KILL_IF_SLOW = auto()
    KILL_IF_FAST = auto()
    KILL_IF_NOT_UPRIGHT = auto()
    KILL_IF_HAS_MORE = auto()
    KILL_IF_HAS_LESS = auto()
    KILL_IF_OTHER_HAS_LESS = auto()
    KILL_IF_OTHER_HAS_MORE = auto()
    UNDO_ALL = auto()
    REVERSE_DIRECTION = auto()
    FLIP_DIRECTION = auto()
    TURN_AROUND = auto()
    WRAP_AROUND = auto()
    BOUNCE_FORWARD = auto()
    PULL_WITH_IT = auto()
    TELEPORT_TO_EXIT = auto()
    ATTRACT_GAZE = auto()
    ALIGN = auto()
    SET_SPEED_FOR_ALL = auto()
    INCREASE_SPEED_TO_ALL = auto()
    DECREASE_SPEED_TO_ALL = auto()
    HALF_SPEED = auto()
    WALL_STOP = auto()
    BOUNCE_DIRECTION = auto()
    WALL_BOUNCE = auto()
    WALL_REVERSE = auto()
    CLONE_SPRITE = auto()
    SPAWN = auto()
    SPAWN_IF_HAS_MORE = auto()
    SPAWN_IF_HAS_LESS = auto()
    SPAWN_BEHIND = auto()
    SPAWN_ABOVE = auto()
    SPAWN_BELOW = auto()
    SPAWN_LEFT = auto()
    SPAWN_RIGHT = auto()
    UPDATE_SPAWN_TYPE = auto()
    TRANSFORM_TO = auto()
    TRANSFORM_TO_ALL = auto()
    TRANSFORM_IF_COUNT = auto()
    TRANSFORM_TO_RANDOM_CHILD = auto()
    TRANSFORM_TO_SINGLETON = auto()
    COLLECT_RESOURCE = auto()
    COLLECT_RESOURCE_IF_HELD = auto()
    CHANGE_RESOURCE = auto()
    ADD_HEALTH_POINTS = auto()
    ADD_HEALTH_POINTS_TO_MAX = auto()
    SUBTRACT_HEALTH_POINTS = auto()
    REMOVE_SCORE = auto()
    SHIELD_FROM = auto()
    ADD_TIMER = auto()


class Termination(IntEnum):
    SPRITE_COUNTER = 0
    SPRITE_COUNTER_MORE = auto()
    MULTI_SPRITE_COUNTER = auto()
    MULTI_SPRITE_COUNTER_SUB_TYPES = auto()
    TIMEOUT = auto()
    STOP_COUNTER = auto()
