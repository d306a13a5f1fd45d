"""What each class of avatar does with an action."""

import math

from ... import actions
from ...kernels import apart, inline, kernel, pick, trunc
from ...kernels.rng import random_below, random_unit
from ...model import LIKELY_ACTION, RANDOM_ACTION, likely_action
from .angles import angle_of, direction_at
from .codes import BUILD_PAUSE, MAX_PLAYERS, Control
from .geometry import DOWN, LEFT, NOWHERE, RIGHT, UP, face, face_towards, has_left_its_box, travel, unit, vector
from .movement import drift, jump, push, ready, stride, take_stride, walk
from .population import create
from .resources import held, set_held
from .rows import Kind
from .state import SpriteData
from .world import World, items, kind_of

WALL = 0  # its type number in every game
CAR_SPEED = 5.0
BUILD_REACH = 1.2  # of the wizard's width

_DIRECTIONS = {actions.UP: UP, actions.DOWN: DOWN, actions.LEFT: LEFT, actions.RIGHT: RIGHT}
_DIRECTION_NIBBLES = sum(_DIRECTIONS.get(code, NOWHERE) << 4 * code for code in range(len(actions.ACTIONS)))
_WEAPON_ACTIONS = (actions.LEFT, actions.UP, actions.RIGHT, actions.DOWN, actions.USE)  # of a ShootOnlyAvatar


@inline
def _turn_or_stride(world: World, kind: Kind, avatar: SpriteData, direction: int) -> None:
    """What `walk` and then facing its `travel` come to for an avatar with a stride, with no branch on the action."""
    dx, dy = float(world.offsets[direction].columns), float(world.offsets[direction].rows)
    turns = kind.rotate_in_place & avatar.oriented & ((avatar.dx != dx) | (avatar.dy != dy))
    is_ready = avatar.wait >= kind.cooldown
    faces = (direction != NOWHERE) & (turns | is_ready)
    face(avatar, pick(faces, dx, avatar.dx), pick(faces, dy, avatar.dy))
    take_stride(world, kind, avatar, pick(is_ready > turns, direction, NOWHERE))


@inline
def _move(world: World, kind: Kind, avatar: SpriteData, direction: int) -> None:
    if kind.continuous:
        drift(world, kind, avatar)
    if kind.control < Control.ORIENTED:
        stride(world, kind, avatar, direction)
    elif kind.stride and avatar.speed == kind.speed:
        _turn_or_stride(world, kind, avatar, direction)
    elif walk(world, kind, avatar, direction):
        avatar.dx, avatar.dy = travel(avatar)


@kernel
def _fire_flak(world: World, kind: Kind, avatar: SpriteData) -> None:
    ammo = items(world, kind.ammo)
    if len(ammo) and held(world, avatar, ammo[0]) <= kind.min_ammo:
        return
    shot = create(world, kind.stype, avatar.x, avatar.y)
    if shot.slot:
        shot.owner = shot.owner or avatar.owner
        if len(ammo):
            set_held(world, avatar, ammo[0], held(world, avatar, ammo[0]) - kind.ammo_cost)


@kernel
def _fire_weapon(world: World, kind: Kind, avatar: SpriteData, weapon: int, dx: float, dy: float) -> bool:
    """Shoot one of its weapons. False if its ammunition has run out."""
    ammo = items(world, kind.ammo)
    if weapon < len(ammo) and held(world, avatar, ammo[weapon]) <= 0:
        return False
    x, y = trunc(avatar.x + dx * avatar.width), trunc(avatar.y + dy * avatar.height)
    shot = create(world, items(world, kind.stypes)[weapon], x, y)
    if shot.slot:
        shot.owner = shot.owner or avatar.owner  # one of an avatar class is always player 0's
        if shot.oriented:
            face(shot, dx, dy)
        if weapon < len(ammo):
            set_held(world, avatar, ammo[weapon], held(world, avatar, ammo[weapon]) - 1)
    return True


@kernel
def _fire(world: World, kind: Kind, avatar: SpriteData, dx: float, dy: float) -> None:
    """Shoot the first weapon that needs no ammunition or has some."""
    for weapon in range(len(items(world, kind.stypes))):
        if _fire_weapon(world, kind, avatar, weapon, dx, dy):
            return


@apart
def _fire_chosen(world: World, kind: Kind, avatar: SpriteData, action: int) -> None:
    dx, dy = unit(avatar.dx, avatar.dy)
    for weapon in range(min(len(items(world, kind.stypes)), len(_WEAPON_ACTIONS))):
        if action == _WEAPON_ACTIONS[weapon]:
            _fire_weapon(world, kind, avatar, weapon, dx, dy)


@kernel
def _fire_ahead(world: World, kind: Kind, avatar: SpriteData) -> None:
    dx, dy = unit(avatar.dx, avatar.dy)
    _fire(world, kind, avatar, dx, dy)


@kernel
def _ongoing(world: World, kind: Kind, avatar: SpriteData, direction: int) -> None:
    dx, dy = vector(direction)
    is_turning = kind.control == Control.ONGOING_TURNING
    if direction != NOWHERE and not (is_turning and dx * avatar.dx + dy * avatar.dy != 0.0):
        face_towards(avatar, direction)
    drift(world, kind, avatar)
    if is_turning and has_left_its_box(avatar):
        # Only the first avatar of its type has an `stype` to leave behind, as in GVGAI.
        create(world, kind.stype if avatar.eldest else WALL, avatar.last_x, avatar.last_y)


@kernel
def _platformer(world: World, kind: Kind, avatar: SpriteData, direction: int, use: bool) -> None:
    drift(world, kind, avatar)
    if direction != NOWHERE:
        dx, dy = vector(direction)
        force = dx * kind.ground_speedup_factor if avatar.grounded else dx / kind.air_slowdown_factor
        push(kind, avatar, force, dy, 0.0)
    if use and avatar.grounded:
        jump(kind, avatar)
    avatar.grounded = False


@kernel
def _build(world: World, kind: Kind, avatar: SpriteData, direction: int) -> None:
    if direction in (LEFT, RIGHT):
        avatar.heading = direction
    if direction == UP and world.state.tick - avatar.since >= BUILD_PAUSE:
        avatar.since = world.state.tick
        push(kind, avatar, 0.0, 1.0, 0.0)
        side = -1 if avatar.heading == LEFT else 1
        blocks = items(world, kind.stypes)
        for index in range(len(blocks)):
            create(world, blocks[index], trunc(avatar.x + (side * avatar.width) * BUILD_REACH), avatar.y)


@kernel
def _bird(world: World, kind: Kind, avatar: SpriteData, use: bool) -> None:
    drift(world, kind, avatar)
    push(kind, avatar, 0.0, 0.0, 0.0)
    is_steep = abs(avatar.dx) < 0.5
    if use:
        avatar.dy = 0.0
        push(kind, avatar, 0.0, -kind.jump_strength, 0.0)
    push(kind, avatar, 1.0 if is_steep else 0.0, 0.0, 0.0)
    avatar.rotation = angle_of(world, avatar.dx, avatar.dy)


@inline
def _turn(kind: Kind, avatar: SpriteData, direction: int) -> None:
    if direction == LEFT:
        avatar.rotation -= kind.angle_diff
    elif direction == RIGHT:
        avatar.rotation += kind.angle_diff


@kernel
def _thrust(world: World, kind: Kind, avatar: SpriteData, backwards: bool, base_speed: float) -> None:
    dx, dy = direction_at(world, avatar.rotation + math.pi if backwards else avatar.rotation)
    push(kind, avatar, dx, dy, base_speed)


@kernel
def _car(world: World, kind: Kind, avatar: SpriteData, direction: int) -> None:
    drift(world, kind, avatar)
    _turn(kind, avatar, direction)
    if direction in (UP, DOWN):
        avatar.heading = direction
    _thrust(world, kind, avatar, avatar.heading == DOWN, CAR_SPEED)


@kernel
def _craft(world: World, kind: Kind, avatar: SpriteData, direction: int, use: bool) -> None:
    """A lander, or a spaceship, which can also shoot and brake."""
    drift(world, kind, avatar)
    if use:
        dx, dy = direction_at(world, avatar.rotation)
        for _ in range(2):
            _fire(world, kind, avatar, dx, dy)
    _turn(kind, avatar, direction)
    if direction == UP or (direction == DOWN and kind.control == Control.SPACESHIP):
        _thrust(world, kind, avatar, direction == DOWN, 0.0)


@kernel
def _aimed(world: World, kind: Kind, avatar: SpriteData, direction: int, use: bool) -> None:
    for _ in range(2 if use else 0):
        _fire_ahead(world, kind, avatar)
    cos, sin = direction_at(world, vector(direction)[1] * kind.angle_diff)
    face(avatar, avatar.dx * cos - avatar.dy * sin, avatar.dx * sin + avatar.dy * cos)
    avatar.rotation = angle_of(world, avatar.dx, avatar.dy)


@apart
def _drive(world: World, kind: Kind, avatar: SpriteData, direction: int, use: bool) -> None:
    """The classes that keep moving by themselves."""
    control = kind.control
    if control == Control.MISSILE:
        _ongoing(world, kind, avatar, NOWHERE)
    elif control <= Control.ONGOING_TURNING:
        _ongoing(world, kind, avatar, direction)
        if use:
            _fire_ahead(world, kind, avatar)
    elif control <= Control.WIZARD:
        _platformer(world, kind, avatar, direction, use)
        if control == Control.WIZARD:
            _build(world, kind, avatar, direction)
    elif control == Control.BIRD:
        _bird(world, kind, avatar, use)
    elif control == Control.CAR:
        _car(world, kind, avatar, direction)
    elif control == Control.AIMED:
        _aimed(world, kind, avatar, direction, use)
    else:
        _craft(world, kind, avatar, direction, use)


@inline
def act(world: World, avatar: SpriteData, action: int) -> int:
    """Returns the action as it was played: NIL, if the avatar lacks it."""
    kind = kind_of(world, avatar)
    if not (kind.actions >> action) & 1:
        action = actions.NIL
    direction, use = (_DIRECTION_NIBBLES >> 4 * action) & 15, action == actions.USE
    ready(kind, avatar)
    if kind.control > Control.SHOOT:
        if kind.control == Control.SHOOT_ONLY:
            _fire_chosen(world, kind, avatar, action)
        else:
            _drive(world, kind, avatar, direction, use)
        return action
    _move(world, kind, avatar, direction)
    if use and kind.control == Control.FLAK:
        _fire_flak(world, kind, avatar)
    elif use:
        _fire_ahead(world, kind, avatar)
    return action


@apart
def act_together(world: World, action: int) -> None:
    """Player 0 acts and then player 1, whichever side the model plays. `action` is its own player's."""
    state, other, other_action = world.state, world.other, world.other_action
    if other_action == RANDOM_ACTION:
        other_action = world.other_actions[random_below(world.other_rng, len(world.other_actions))]
    elif other_action == LIKELY_ACTION:
        other_action = likely_action(world, random_unit(world.other_rng))
    for player in range(MAX_PLAYERS):
        is_own = player == world.player
        avatar = world.sprites[state.avatar if is_own else other.avatar]
        played = actions.NIL if avatar.dead else act(world, avatar, action if is_own else other_action)
        if is_own:
            state.last_action = played
        else:
            other.last_action = played
