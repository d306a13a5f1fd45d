"""Sprite classes and their parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...actions import Action
from ..parameters import REQUIRED, Form, Parameter
from ..rules.codes import Behaviour, Control

UNSUPPORTED_CLASSES = (
    "AlternateChaser", "Conveyor", "ErraticMissile", "NullAvatar", "RandomAltChaser", "RandomInertial",
    "SpriteProducer",
)  # fmt: skip

SPAWNERS = (Behaviour.SPAWNER, Behaviour.RANDOM_BOMBER, Behaviour.BOMBER_RANDOM_MISSILE)

SPRITE_PARAMETERS = (
    Parameter("speed", Form.REAL, 0, "Blocks in a step; pixels in a tick under continuous physics."),
    Parameter("cooldown", Form.INTEGER, 1, "Ticks between steps, and between a spawner's tries."),
    Parameter("orientation", Form.DIRECTION, "NONE", "The way it faces and drifts."),
    Parameter("singleton", Form.BOOLEAN, False, "Refuse to create one while its family has a sprite."),
    Parameter("healthPoints", Form.INTEGER, 0, "Starting health."),
    Parameter("maxHealthPoints", Form.INTEGER, 0, "Maximum health; 0 means the starting health."),
    Parameter("limitHealthPoints", Form.INTEGER, 1000, "The bound on healing."),
    Parameter("timeToLive", Form.INTEGER, -1, "Updates that it survives; -1 means for ever."),
    Parameter("is_static", Form.BOOLEAN, False, "It does not drift, and agents see it as immovable."),
    Parameter("only_active", Form.BOOLEAN, False, "It does not drift."),
    Parameter("stationary", Form.BOOLEAN, False, "It cannot be steered or pushed."),
    Parameter("rotateInPlace", Form.BOOLEAN, False, "A new direction turns it instead of moving it."),
    Parameter("is_oriented", Form.BOOLEAN, False, "It counts as oriented even while it faces NONE."),
    Parameter("wMult", Form.REAL, 1, "The width of its box, in blocks.", low=0, high=1000),
    Parameter("hMult", Form.REAL, 1, "The height of its box, in blocks.", low=0, high=1000),
    Parameter("hidden", Form.BOOLEAN, False, "Agents do not observe it.", per_player=True),
    Parameter("is_npc", Form.BOOLEAN, False, "Agents see it as an NPC."),
    Parameter("is_resource", Form.BOOLEAN, False, "Agents see it as a resource."),
    Parameter("portal", Form.BOOLEAN, False, "Agents see it as a portal."),
    Parameter("physicstype", Form.PHYSICS, False, "Grid or continuous physics.", "continuous"),
    Parameter("mass", Form.REAL, 1, "Divides pushes."),
    Parameter("gravity", Form.REAL, 0, "The downward push in each tick."),
    Parameter("friction", Form.REAL, 0, "The share of speed lost in each tick."),
    Parameter("max_speed", Form.REAL, -1, "The cap that every push applies; -1 means none."),
    Parameter("jump_strength", Form.REAL, 0, "The upward push of a jump."),
    Parameter("solid", Form.BOOLEAN, False, "It can be stood on."),
    Parameter("rotation", Form.REAL, 0, "Its heading in radians, clockwise from RIGHT."),
    Parameter("img", Form.TEXT, None, "Its image in the `sprites` folder, without `.png`."),
    Parameter("orientedImg", Form.TEXT, None, "Used if there is no `img`."),
    Parameter("color", Form.COLOR, None, "Its colour when it has no image."),
    Parameter("shrinkfactor", Form.REAL, 1, "Scales the picture, not the box.", low=0, high=100),
    Parameter("invisible", Form.BOOLEAN, False, "It is not drawn.", per_player=True),
    Parameter("autotiling", Form.BOOLEAN, False, "Accepted; only GVGAI's picture uses it."),
    Parameter("randomtiling", Form.REAL, -1, "Accepted; only GVGAI's picture uses it."),
    Parameter("frameRate", Form.REAL, -1, "Accepted; only GVGAI's picture uses it."),
    Parameter("draw_arrow", Form.BOOLEAN, False, "Accepted; only GVGAI's picture uses it."),
)


@dataclass(frozen=True)
class SpriteClass:
    name: str
    help: str
    behaviour: Behaviour = Behaviour.ABSENT
    own: tuple[Parameter, ...] = ()
    presets: Mapping[str, Any] = field(default_factory=dict)  # defaults that differ from every other class's
    control: Control = Control.NONE
    actions: tuple[Action, ...] = ()
    makes: str = ""  # the parameter that names what it creates
    stands: bool = False

    @property
    def is_avatar(self) -> bool:
        return self.control is not Control.NONE

    @property
    def is_redirectable(self) -> bool:
        """Whether updateSpawnType changes what it makes."""
        return self.behaviour in SPAWNERS and self.makes != "stypes"

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in SPRITE_PARAMETERS + self.own}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: parameter.default for name, parameter in self.parameters.items()} | dict(self.presets)


_STATIC = {"is_static": True}
_ORIENTED = {"is_oriented": True}
_MISSILE = {"speed": 1, "is_oriented": True}
_BOMBER = {"orientation": "RIGHT", "is_oriented": True, "is_npc": True}
_NPC = {"speed": 1, "is_npc": True}
_WALKER = {"speed": 5, "max_speed": 5, "is_oriented": True}

_LIFETIME = Parameter("limit", Form.INTEGER, 1, "It is killed in its update number `limit` + 2.")
_SPAWNING = (
    Parameter("prob", Form.REAL, 1, "The chance of each try."),
    Parameter("total", Form.INTEGER, 0, "It is killed once it has made this many; 0 means never."),
    Parameter("spawnorientation", Form.DIRECTION, "NONE", "The way that its products face.", "spawn_direction"),
)
_SPAWNER = (Parameter("stype", Form.TYPE, REQUIRED, "What it creates.", "stypes"), *_SPAWNING)
_CONS = Parameter("cons", Form.INTEGER, 0, "Further updates for which it keeps a random direction.")
_CHASER = (
    Parameter("stype", Form.TYPE, REQUIRED, "Its quarry."),
    _CONS,
    Parameter("fleeing", Form.BOOLEAN, False, "Run away instead. Path chasers ignore it."),
    Parameter("maxDistance", Form.INTEGER, -1, "Its reach in pixels; -1 means any. Path chasers ignore it."),
)
_ALT_CHASER = (
    Parameter("stype1", Form.TYPES, REQUIRED, "Its quarry.", "stypes"),
    Parameter("stype2", Form.TYPES, (), "Accepted; it has no effect."),
    Parameter("randomTarget", Form.BOOLEAN, False, "Choose any of the quarry, not the nearest."),
    Parameter("fleeing", Form.BOOLEAN, False, "Accepted; it has no effect."),
    Parameter("cons", Form.INTEGER, 0, "Accepted; it has no effect."),
)

_SPRITES = (
    SpriteClass("Immovable", "Stays where it is, unless a rule moves it.", Behaviour.PLAIN, (), _STATIC),
    SpriteClass("Door", "An Immovable that agents see as a portal.", Behaviour.PLAIN, (), _STATIC | {"portal": True}),
    SpriteClass(
        "Portal",
        "An entrance for `teleportToExit`.",
        Behaviour.PLAIN,
        (Parameter("stype", Form.TYPE, None, "The exact type of its exits.", "exit"),),
        _STATIC | {"portal": True},
    ),
    SpriteClass("Passive", "Drifts if it has a speed and an orientation.", Behaviour.PLAIN),
    SpriteClass(
        "Resource",
        "Can be collected.",
        Behaviour.PLAIN,
        (
            Parameter("value", Form.INTEGER, 1, "How much one sprite is worth."),
            Parameter("limit", Form.INTEGER, 2, "The most that any sprite can hold."),
            Parameter("resource_name", Form.RESOURCE, None, "The resource that it stands for, if not its own type."),
        ),
        {"is_resource": True},
    ),
    SpriteClass("Missile", "Drifts along its orientation, from its second update.", Behaviour.PLAIN, (), _MISSILE),
    SpriteClass(
        "RandomMissile",
        "A Missile that draws its direction if it has been given none.",
        Behaviour.RANDOM_MISSILE,
        presets=_MISSILE | {"orientation": "undecided"},
    ),
    SpriteClass("Flicker", "Lasts a few ticks.", Behaviour.FLICKER, (_LIFETIME,)),
    SpriteClass("OrientedFlicker", "A Flicker that has a direction.", Behaviour.FLICKER, (_LIFETIME,), _ORIENTED),
    SpriteClass(
        "Spreader",
        "A Flicker that spreads to its four neighbours in its second update.",
        Behaviour.SPREADER,
        (
            _LIFETIME,
            Parameter("stype", Form.TYPE, REQUIRED, "What it creates."),
            Parameter("spreadprob", Form.REAL, 1, "The chance for each neighbour.", "prob"),
        ),
        makes="stype",
    ),
    SpriteClass("SpawnPoint", "Creates sprites where it stands.", Behaviour.SPAWNER, _SPAWNER, _STATIC, makes="stype"),
    SpriteClass(
        "SpawnPointMultiSprite",
        "A SpawnPoint that creates several types at once.",
        Behaviour.SPAWNER,
        (Parameter("stypes", Form.TYPES, REQUIRED, "What it creates."), *_SPAWNING),
        _STATIC | _BOMBER,
        makes="stypes",
    ),
    SpriteClass("Bomber", "A SpawnPoint that drifts.", Behaviour.SPAWNER, _SPAWNER, _BOMBER, makes="stype"),
    SpriteClass(
        "RandomBomber",
        "A Bomber that steps at random.",
        Behaviour.RANDOM_BOMBER,
        _SPAWNER,
        _BOMBER | _NPC,
        makes="stype",
    ),
    SpriteClass(
        "BomberRandomMissile",
        "A Bomber that picks what to create.",
        Behaviour.BOMBER_RANDOM_MISSILE,
        (Parameter("stypeMissile", Form.TYPES, REQUIRED, "What it picks among.", "stypes"), *_SPAWNING),
        _BOMBER,
        makes="stypeMissile",
    ),
    SpriteClass("RandomNPC", "Wanders.", Behaviour.RANDOM_NPC, (_CONS,), _NPC),
    SpriteClass("Chaser", "Steps towards the nearest quarry, ignoring walls.", Behaviour.CHASER, _CHASER, _NPC),
    SpriteClass("Fleeing", "Steps away from the nearest quarry.", Behaviour.CHASER, _CHASER, _NPC | {"fleeing": True}),
    SpriteClass(
        "LOSChaser", "Chases only what lies along its last random direction.", Behaviour.LOS_CHASER, _CHASER, _NPC
    ),
    SpriteClass("PathChaser", "Takes a shortest path round the game's `obs`.", Behaviour.PATH_CHASER, _CHASER, _NPC),
    SpriteClass(
        "PathAltChaser",
        "A PathChaser that keeps its target until it gets there.",
        Behaviour.PATH_ALT_CHASER,
        _ALT_CHASER,
        _NPC,
    ),
    SpriteClass(
        "RandomPathAltChaser",
        "A PathAltChaser that sometimes steps at random.",
        Behaviour.RANDOM_PATH_ALT_CHASER,
        (*_ALT_CHASER, Parameter("epsilon", Form.REAL, 0, "The chance of a random step.", "prob")),
        _NPC,
    ),
    SpriteClass(
        "Walker",
        "Walks left or right along platforms.",
        Behaviour.WALKER,
        (Parameter("airsteering", Form.BOOLEAN, False, "Level its orientation in every update."),),
        _WALKER,
        stands=True,
    ),
    SpriteClass(
        "WalkerJumper",
        "Walks along platforms and jumps at random.",
        Behaviour.WALKER_JUMPER,
        (Parameter("probability", Form.REAL, 0.1, "The chance of a jump while it is grounded.", "prob"),),
        _WALKER | {"jump_strength": 1},
        stands=True,
    ),
)


def _avatar(
    name: str, help: str, control: Control, actions: str, own: tuple[Parameter, ...] = (), **presets: Any
) -> SpriteClass:
    return SpriteClass(
        name,
        help,
        own=own,
        presets={"speed": 1} | presets,
        control=control,
        actions=tuple(map(Action, actions.split())),
        makes=next((parameter.name for parameter in own if parameter.name in ("stype", "spawnBehind")), ""),
        stands=control in (Control.PLATFORMER, Control.WIZARD),
    )


def _turning(default: float) -> Parameter:
    return Parameter("angle_diff", Form.REAL, default, "Radians turned by one press.")


_FOUR = "LEFT RIGHT DOWN UP"
_FIVE = "USE LEFT RIGHT DOWN UP"
_FACING_RIGHT: dict[str, Any] = {"orientation": "RIGHT", "is_oriented": True}
_WEAPONS = (
    Parameter("stype", Form.TYPES, REQUIRED, "Its weapons; USE fires the first that has ammunition.", "stypes"),
    Parameter("ammo", Form.RESOURCES, (), "The resource that each weapon spends."),
)
_FLAK = (
    Parameter("stype", Form.TYPE, REQUIRED, "What it fires."),
    Parameter("ammo", Form.RESOURCE, None, "The resource that a shot spends."),
    Parameter("minAmmo", Form.INTEGER, 0, "It must hold more than this."),
    Parameter("ammoCost", Form.INTEGER, 1, "What a shot costs."),
)
_PLATFORM = (
    Parameter("ground_speedup_factor", Form.REAL, 1, "Multiplies sideways pushes on the ground."),
    Parameter("air_slowdown_factor", Form.REAL, 2, "Divides sideways pushes in the air."),
)
_JUMPER: dict[str, Any] = {"jump_strength": 10, "max_speed": 30, "is_oriented": True}

_AVATARS = (
    _avatar("MovingAvatar", "Steps in four directions.", Control.MOVING, _FOUR),
    _avatar("HorizontalAvatar", "Steps left and right.", Control.MOVING, "LEFT RIGHT"),
    _avatar("VerticalAvatar", "Steps up and down.", Control.MOVING, "UP DOWN"),
    _avatar(
        "FlakAvatar", "Steps left and right, and fires from where it stands.", Control.FLAK, "USE LEFT RIGHT", _FLAK
    ),
    _avatar("OrientedAvatar", "Turns first, then steps.", Control.ORIENTED, _FOUR, rotateInPlace=True, **_FACING_RIGHT),
    _avatar(
        "ShootAvatar",
        "An OrientedAvatar that fires ahead.",
        Control.SHOOT,
        _FIVE,
        _WEAPONS,
        rotateInPlace=True,
        **_FACING_RIGHT,
    ),
    _avatar(
        "ShootOnlyAvatar",
        "Never moves or turns. Each action fires a weapon of its own ahead.",
        Control.SHOOT_ONLY,
        "LEFT UP RIGHT DOWN USE",
        (Parameter("stype", Form.TYPES, REQUIRED, "Its weapons, in the order of its actions.", "stypes"), _WEAPONS[1]),
        rotateInPlace=True,
        **_FACING_RIGHT,
    ),
    _avatar("MissileAvatar", "Drifts, whatever the action.", Control.MISSILE, _FOUR, **_FACING_RIGHT),
    _avatar("OngoingAvatar", "Keeps going in the last direction given.", Control.ONGOING, _FOUR, **_FACING_RIGHT),
    _avatar(
        "OngoingShootAvatar",
        "An OngoingAvatar that fires ahead.",
        Control.ONGOING_SHOOT,
        _FIVE,
        _WEAPONS,
        **_FACING_RIGHT,
    ),
    _avatar(
        "OngoingTurningAvatar",
        "Keeps going, turns only at right angles, and leaves a trail.",
        Control.ONGOING_TURNING,
        _FOUR,
        (Parameter("spawnBehind", Form.TYPE, "wall", "Its trail.", "stype"),),
        **_FACING_RIGHT,
    ),
    _avatar("PlatformerAvatar", "Runs, and jumps on USE.", Control.PLATFORMER, "LEFT RIGHT USE", _PLATFORM, **_JUMPER),
    _avatar(
        "WizardAvatar",
        "A PlatformerAvatar that builds beside itself on UP.",
        Control.WIZARD,
        "LEFT RIGHT USE UP",
        (*_PLATFORM, Parameter("stype", Form.TYPES, REQUIRED, "What it builds.", "stypes")),
        speed=0,
        **_JUMPER,
    ),
    _avatar(
        "BirdAvatar", "Flies to the right, and flaps on USE.", Control.BIRD, "USE", jump_strength=10, **_FACING_RIGHT
    ),
    _avatar(
        "CarAvatar",
        "Always drives; UP and DOWN change gear.",
        Control.CAR,
        _FOUR,
        (_turning(0.15),),
        speed=0,
        **_FACING_RIGHT,
    ),
    _avatar(
        "LanderAvatar", "Turns, and thrusts on UP.", Control.LANDER, _FOUR, (_turning(0.3),), speed=5, is_oriented=True
    ),
    _avatar(
        "SpaceshipAvatar",
        "A LanderAvatar that also brakes and fires.",
        Control.SPACESHIP,
        _FIVE,
        (_turning(0.3), *_WEAPONS),
        speed=5,
        is_oriented=True,
    ),
    _avatar(
        "AimedAvatar",
        "Stands still, aims with UP and DOWN, and fires.",
        Control.AIMED,
        "USE DOWN UP",
        (_turning(0.15), *_WEAPONS),
        speed=0,
        stationary=True,
        **_FACING_RIGHT,
    ),
)

CLASSES = {sprite_class.name: sprite_class for sprite_class in _SPRITES + _AVATARS}
