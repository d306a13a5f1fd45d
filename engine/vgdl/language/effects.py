"""Effects and their parameters. S is a rule's subject, and O its object."""

import re
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property

from ..parameters import REQUIRED, Form, Parameter
from ..rules.codes import Effect

UNSUPPORTED_EFFECTS = ("spawnIfCounterSubTypes", "waterPhysics")

EFFECT_PARAMETERS = (
    Parameter("scoreChange", Form.INTEGER, 0, "Points for each application.", per_player=True),
    Parameter("repeat", Form.INTEGER, 1, "How many times in a row a collision rule runs.", low=0, high=1000),
    Parameter("prob", Form.REAL, 1, "The chance, for the spawning effects and `attractGaze`."),
    Parameter(
        "counter",
        Form.INTEGERS,
        (),
        "What each application adds to each counter. A counter with no entry gets the first.",
        needs_two=True,
    ),
    Parameter(
        "counterElse",
        Form.INTEGERS,
        (),
        "Added too, but by `transformIfCount` in place of `counter` when it makes its `estype`.",
        needs_two=True,
    ),
)
TIMER_PARAMETERS = (
    Parameter("timer", Form.INTEGER, -1, "Ticks until it fires again."),
    Parameter("nextExecution", Form.INTEGER, -1, "Unless this is -1, it first fires in tick `timer`, not in tick 0."),
    Parameter("repeating", Form.BOOLEAN, False, "Fire every `timer` ticks."),
)


class Trait(Flag):
    """What an effect needs and can do. Which sprites may be fixtures is worked out from these."""

    NONE = 0
    NEEDS_OBJECT = auto()
    CONDITIONAL = auto()  # it scores only when its condition holds
    GLOBAL = auto()  # it needs no subject, so a timer can start it
    CHANGES_SUBJECT = auto()  # other than by restoring its previous box
    CHANGES_OBJECT = auto()
    CHANGES_STYPE = auto()  # sprites in the family of `stype`
    REMOVES_SUBJECT = auto()
    REMOVES_OBJECT = auto()  # `killSecond`, and `killResource` on changeResource, do so too
    REMOVES_STYPE = auto()


@dataclass(frozen=True)
class EffectSpec:
    name: str
    help: str
    traits: Trait = Trait.NONE
    own: tuple[Parameter, ...] = ()
    makes: tuple[str, ...] = ()  # the parameters that name what it creates

    @property
    def code(self) -> Effect:
        return Effect[re.sub(r"[A-Z]", r"_\g<0>", self.name).upper()]

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in EFFECT_PARAMETERS + self.own}


def _flag(name: str, help: str, default: bool = False) -> Parameter:
    return Parameter(name, Form.BOOLEAN, default, help)


def _type(help: str, name: str = "stype", field: str = "") -> Parameter:
    return Parameter(name, Form.TYPE, REQUIRED, help, field)


_PAIRED, _IF, _KILLS, _MOVES = Trait.NEEDS_OBJECT, Trait.CONDITIONAL, Trait.REMOVES_SUBJECT, Trait.CHANGES_SUBJECT

_RESOURCE = Parameter("resource", Form.RESOURCE, REQUIRED, "The resource.")
_HOLDING = (_RESOURCE, Parameter("limit", Form.INTEGER, 0, "The amount."))
_VALUE = Parameter("value", Form.INTEGER, 1, "The amount.")
_KILL_SECOND = _flag("killSecond", "Remove O too.")
_HAND_OVER = (_flag("forceOrientation", "The new sprite always takes the old one's orientation."), _KILL_SECOND)
_PRODUCT = _type("What is created.")
_BESIDE = (_PRODUCT, _flag("stepBack", "Measure from where O was, and only if it has left there."))
_KILL_RESOURCE = _flag("killResource", "Remove S.", default=True)
_STYPE = ("stype",)
_SPEED_CHANGE = (_type("The family."), Parameter("value", Form.REAL, 0.1, "The change.", "amount"))

_EFFECTS = (
    EffectSpec("killSprite", "Kills S.", _KILLS),
    EffectSpec("killBoth", "Kills S and O.", _PAIRED | _KILLS | Trait.REMOVES_OBJECT),
    EffectSpec(
        "killAll", "Kills every sprite of one type.", Trait.GLOBAL | Trait.REMOVES_STYPE, (_type("The exact type."),)
    ),
    EffectSpec("killIfAlive", "Kills S unless O has been killed in this tick.", _PAIRED | _KILLS),
    EffectSpec("killIfFromAbove", "Kills S if O came down onto it.", _PAIRED | _IF | _KILLS),
    EffectSpec("killIfFrontal", "Kills S if they met head on, or if S has not moved.", _PAIRED | _IF | _KILLS),
    EffectSpec("killIfNotFrontal", "Kills S unless it moved and they met head on.", _PAIRED | _IF | _KILLS),
    EffectSpec(
        "killIfSlow",
        "Kills S if they met slowly.",
        _PAIRED | _KILLS,
        (Parameter("limspeed", Form.REAL, 1, "The least speed that S survives.", "amount"),),
    ),
    EffectSpec(
        "killIfFast",
        "Kills S if they met fast.",
        _PAIRED | _KILLS,
        (Parameter("limspeed", Form.REAL, 1, "The greatest speed that S survives.", "amount"),),
    ),
    EffectSpec("killIfNotUpright", "Kills S unless its heading is about straight up.", _KILLS),
    EffectSpec("killIfHasMore", "Kills S if it holds at least `limit`.", _IF | _KILLS, _HOLDING),
    EffectSpec("killIfHasLess", "Kills S if it holds at most `limit`.", _IF | _KILLS, _HOLDING),
    EffectSpec(
        "killIfOtherHasMore",
        "Kills S if O holds at least `limit`.",
        _PAIRED | _IF | _KILLS | Trait.CHANGES_OBJECT,
        (*_HOLDING, _flag("subtract", "O pays `limit`.")),
    ),
    EffectSpec(
        "stepBack", "Puts S back where it began the tick.", own=(_flag("pixelPerfect", "Stop flush against O."),)
    ),
    EffectSpec(
        "undoAll",
        "Puts every sprite back where it began the tick.",
        Trait.GLOBAL,
        (Parameter("notStype", Form.TYPES, (), "Exact types to leave alone."),),
    ),
    EffectSpec("reverseDirection", "Turns S round.", _MOVES),
    EffectSpec("flipDirection", "Turns S in a random direction.", _MOVES),
    EffectSpec("turnAround", "Puts S back, moves it two steps down and turns it round.", _MOVES),
    EffectSpec(
        "wrapAround",
        "Sends S to the edge of the screen that is behind it.",
        _MOVES,
        (Parameter("offset", Form.REAL, 0, "The gap from that edge, in its own size.", "amount"),),
    ),
    EffectSpec("bounceForward", "Pushes S the way that O moved.", _PAIRED | _MOVES),
    EffectSpec(
        "pullWithIt",
        "Carries S along with O, once in a tick.",
        _PAIRED | _MOVES,
        (_flag("pixelPerfect", "Then put S exactly on O."),),
    ),
    EffectSpec(
        "teleportToExit",
        "Sends S to one of the Portal O's exits, or kills it if there is none.",
        _PAIRED | _MOVES | _KILLS,
    ),
    EffectSpec(
        "attractGaze",
        "Turns S the way that O faces, if both are oriented.",
        _PAIRED | _MOVES,
        (_flag("align", "Also line S up with O."),),
    ),
    EffectSpec(
        "align",
        "Puts S at O's position.",
        _PAIRED | _MOVES,
        (_flag("orient", "Also take O's orientation.", True),),
    ),
    EffectSpec(
        "setSpeedForAll",
        "Sets the speed of every sprite in a family.",
        Trait.GLOBAL | Trait.CHANGES_STYPE,
        (_type("The family."), Parameter("value", Form.REAL, 0, "The speed.", "amount")),
    ),
    EffectSpec(
        "increaseSpeedToAll",
        "Raises the speed of every sprite in a family.",
        Trait.GLOBAL | Trait.CHANGES_STYPE,
        _SPEED_CHANGE,
    ),
    EffectSpec(
        "decreaseSpeedToAll",
        "Lowers the speed of every sprite in a family, but not below 0.",
        Trait.GLOBAL | Trait.CHANGES_STYPE,
        _SPEED_CHANGE,
    ),
    EffectSpec("halfSpeed", "Halves S's speed.", _MOVES),
    EffectSpec("wallStop", "Stops S against O, keeping its motion along O.", _PAIRED | _MOVES),
    EffectSpec("wallBounce", "Bounces S off all that it touches at once.", _PAIRED | _MOVES),
    EffectSpec("wallReverse", "Turns S back at a wall, and keeps it walking on a floor.", _PAIRED | _MOVES),
    EffectSpec(
        "bounceDirection",
        "Bounces S off O at an angle that grows towards O's ends.",
        _PAIRED | _MOVES,
        (Parameter("maxBounceAngleDeg", Form.REAL, 60, "The angle at the ends.", "amount"),),
    ),
    EffectSpec("cloneSprite", "Creates another sprite of S's type at S."),
    EffectSpec("spawn", "Creates a sprite at S.", own=(_PRODUCT,), makes=_STYPE),
    EffectSpec(
        "spawnIfHasMore",
        "Creates a sprite at S if S holds at least `limit`.",
        _IF | _MOVES,
        (_PRODUCT, *_HOLDING, Parameter("spend", Form.INTEGER, 0, "What S pays.")),
        _STYPE,
    ),
    EffectSpec(
        "spawnIfHasLess", "Creates a sprite at S if S holds at most `limit`.", _IF, (_PRODUCT, *_HOLDING), _STYPE
    ),
    EffectSpec("spawnBehind", "Creates a sprite where O was, if it has left there.", _PAIRED, (_PRODUCT,), _STYPE),
    EffectSpec("spawnAbove", "Creates a sprite one block above O.", _PAIRED, _BESIDE, _STYPE),
    EffectSpec("spawnBelow", "Creates a sprite one block below O.", _PAIRED, _BESIDE, _STYPE),
    EffectSpec("spawnLeft", "Creates a sprite one block left of O.", _PAIRED, _BESIDE, _STYPE),
    EffectSpec("spawnRight", "Creates a sprite one block right of O.", _PAIRED, _BESIDE, _STYPE),
    EffectSpec(
        "updateSpawnType",
        "Changes what the existing spawners of a family create. A BomberRandomMissile changes only the first entry of "
        "its list that is O's exact type, and a SpawnPointMultiSprite is left alone.",
        _PAIRED,
        (_type("What they create from now on."), _type("The family.", "spawnPoint", "other_type")),
        _STYPE,
    ),
    EffectSpec(
        "transformTo",
        "Replaces S by a sprite that takes over its resources, health and control.",
        _KILLS,
        (_PRODUCT, *_HAND_OVER),
        _STYPE,
    ),
    EffectSpec(
        "transformToAll",
        "Transforms every sprite of one type.",
        Trait.GLOBAL | Trait.REMOVES_STYPE,
        (_type("The exact type that is replaced."), _type("What is created.", "stypeTo", "other_type"), *_HAND_OVER),
        ("stypeTo",),
    ),
    EffectSpec(
        "transformIfCount",
        "Transforms S if a family's size is within a range.",
        _PAIRED | _IF | _KILLS,
        (
            _PRODUCT,
            _type("The family that is counted.", "stypeCount"),
            Parameter("geq", Form.INTEGER, 0, "The least count."),
            Parameter("leq", Form.INTEGER, 10_000, "The greatest count."),
            Parameter("estype", Form.TYPE, None, "What is created otherwise.", "other_type"),
            *_HAND_OVER,
        ),
        ("stype", "estype"),
    ),
    EffectSpec(
        "transformToRandomChild",
        "Transforms S into a random relative of a type.",
        _KILLS,
        (_type("The type among whose family the pick is made."), *_HAND_OVER),
    ),
    EffectSpec(
        "transformToSingleton",
        "Makes S the only sprite of a type, replacing any others.",
        _PAIRED | _KILLS | Trait.REMOVES_STYPE,
        (
            _PRODUCT,
            _type("What the others become.", "stype_other", "other_type"),
            _flag("takeOrientation", "Face the opposite way to O."),
        ),
        ("stype", "stype_other"),
    ),
    EffectSpec(
        "collectResource",
        "O collects the Resource S, up to its cap.",
        _PAIRED | _IF | _KILLS | Trait.CHANGES_OBJECT,
        (_KILL_RESOURCE,),
    ),
    EffectSpec(
        "collectResourceIfHeld",
        "O collects the Resource S if it holds at least `value` of another.",
        _PAIRED | _IF | _KILLS | Trait.CHANGES_OBJECT,
        (Parameter("heldResource", Form.RESOURCE, REQUIRED, "The other resource.", "resource"), _VALUE, _KILL_RESOURCE),
    ),
    EffectSpec(
        "changeResource",
        "S gains `value`, unless that would pass the cap.",
        _PAIRED | _IF | _MOVES,
        (_RESOURCE, _VALUE, _flag("killResource", "Remove O.")),
    ),
    EffectSpec(
        "addHealthPoints", "Heals S, if that leaves it below `limitHealthPoints`.", _IF | _MOVES, (_VALUE, _KILL_SECOND)
    ),
    EffectSpec("addHealthPointsToMax", "Heals S, up to `limitHealthPoints`.", _MOVES, (_VALUE, _KILL_SECOND)),
    EffectSpec(
        "subtractHealthPoints",
        "Hurts S, and kills it at `limit` or less.",
        _MOVES | _KILLS | Trait.CHANGES_STYPE,
        (
            _VALUE,
            Parameter("limit", Form.INTEGER, 0, "The health at which it dies."),
            Parameter("stype", Form.TYPE, None, "Hurt a sprite of this family instead."),
            Parameter(
                "scoreChangeIfKilled", Form.INTEGER, 0, "Points for a kill, in place of `scoreChange`.", per_player=True
            ),
        ),
    ),
    EffectSpec(
        "removeScore",
        "Sets to 0 the score of the player whose avatar S is. `scoreChange` is added afterwards.",
        Trait.GLOBAL,
        (
            Parameter("stype", Form.TYPE, None, "An exact type whose sprites stand in for S."),
            _flag("killSecond", "Remove O, if S is of an avatar class."),
        ),
    ),
    EffectSpec(
        "shieldFrom",
        "For the rest of the tick, skips the rules written for S's exact type, `stype` and `ftype`.",
        own=(_type("The object of those rules."), Parameter("ftype", Form.EFFECT, REQUIRED, "Their effect.")),
    ),
    EffectSpec(
        "addTimer",
        "Applies another effect later. The line's other parameters belong to that effect.",
        own=(
            Parameter("ftype", Form.EFFECT, REQUIRED, "An effect that needs no subject."),
            Parameter("timer", Form.INTEGER, -1, "Ticks until it is applied."),
            _flag("repeating", "Apply it every `timer` ticks."),
        ),
    ),
)

EFFECTS = {effect.name: effect for effect in _EFFECTS}
