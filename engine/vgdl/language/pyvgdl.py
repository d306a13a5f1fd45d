"""The words of py-vgdl, the first VGDL interpreter, that GVGAI lacks."""

from ..parameters import Form, Parameter
from .effects import EFFECTS, EffectSpec, Trait

PYVGDL_CLASSES = {  # each with the words that say the same to GVGAI
    "ResourcePack": "Resource",
    "Immutable": "Immovable",
    "VGDLSprite": "Passive",
    "OrientedSprite": "Passive is_oriented=True orientation=RIGHT",
    "WalkJumper": "WalkerJumper",
}
PYVGDL_VALUES = {
    "physicstype=ContinuousPhysics": "physicstype=CONT",
    "physicstype=NoFrictionPhysics": "physicstype=CONT",
    "orientation=(0,-1)": "orientation=UP",
    "orientation=(0,1)": "orientation=DOWN",
    "orientation=(-1,0)": "orientation=LEFT",
    "orientation=(1,0)": "orientation=RIGHT",
}
# GVGAI ignores these, so they count only in a file that has another of py-vgdl's words.
PYVGDL_PARAMETERS = {"res_type": "resource_name"}

_EFFECTS = (
    EffectSpec("nothing", "Does nothing, but still scores its `scoreChange`."),
    EffectSpec("changeScore", "Adds `value` to the score.", own=(Parameter("value", Form.INTEGER, 0, "The points."),)),
    EffectSpec(
        "killIfOtherHasLess",
        "Kills S if O holds at most `limit`.",
        Trait.NEEDS_OBJECT | Trait.CONDITIONAL | Trait.REMOVES_SUBJECT,
        (EFFECTS["killIfHasLess"].parameters["resource"], Parameter("limit", Form.INTEGER, 1, "The amount.")),
    ),
)
PYVGDL_EFFECTS = {effect.name: effect for effect in _EFFECTS}
ALL_EFFECTS = EFFECTS | PYVGDL_EFFECTS

PYVGDL_UNSUPPORTED = {  # each with the nearest thing that is supported
    "AStarChaser": "PathChaser, with obs=wall on the first line",
    "AimedFlakAvatar": "AimedAvatar or FlakAvatar",
    "InertialAvatar": "SpaceshipAvatar or LanderAvatar",
    "MarioAvatar": "PlatformerAvatar",
    "NoisyRotatingFlippingAvatar": "OrientedAvatar",
    "RotatingAvatar": "OrientedAvatar",
    "RotatingFlippingAvatar": "OrientedAvatar",
    "conveySprite": "pullWithIt or attractGaze",
    "slipForward": "attractGaze",
    "windGust": "pullWithIt or attractGaze",
    "GravityPhysics": "physicstype=CONT with a gravity",
}
