"""The language's reference page. `python -m rollscope.engine.vgdl.language.reference` prints it."""

from collections.abc import Iterable
from typing import Any

from ..colors import COLORS
from ..parameters import REQUIRED, Form, Parameter
from .classes import CLASSES, SPRITE_PARAMETERS, UNSUPPORTED_CLASSES, SpriteClass
from .effects import EFFECT_PARAMETERS, EFFECTS, TIMER_PARAMETERS, UNSUPPORTED_EFFECTS, EffectSpec, Trait
from .pyvgdl import PYVGDL_CLASSES, PYVGDL_EFFECTS, PYVGDL_PARAMETERS, PYVGDL_UNSUPPORTED, PYVGDL_VALUES
from .terminations import GAME_PARAMETERS, TERMINATION_PARAMETERS, TERMINATIONS


def reference_page() -> str:
    sprites = [spec for spec in CLASSES.values() if not spec.is_avatar]
    avatars = [spec for spec in CLASSES.values() if spec.is_avatar]
    blocks = [
        "# VGDL reference",
        "Generated from the parser's tables by `python -m rollscope.engine.vgdl.language.reference`. "
        "[Writing a game](vgdl.md) explains the file, the tick and the limits.",
        "Directions are `UP`, `DOWN`, `LEFT`, `RIGHT` and `NONE`. Lists are separated by commas, with no spaces. "
        f"The palette's colours are {_names(COLORS)}. A colour may also be any CSS name, such as `PURPLE`; a name "
        "after `LIGHT` or `DARK`; `(128,0,255)`; or `#8000ff`. Its letter case does not matter. "
        "`physicstype=GridPhysics` is the old spelling of `physicstype=GRID`.",
        "A value that is *for each player* is a list in a [two-player game](two-players.md), as in `scoreChange=1,-1`. "
        "A single entry holds for both players, except in `win`, where it is player 0's alone.",
        "## The first line",
        _table(GAME_PARAMETERS),
        "## Sprite classes",
        "Every class, avatars included, has these parameters.",
        _table(SPRITE_PARAMETERS),
        *(block for spec in sprites for block in _section(spec.name, _class_text(spec), spec.own)),
        "## Avatar classes",
        *(block for spec in avatars for block in _section(spec.name, _class_text(spec), spec.own)),
        "## Effects",
        "S is a rule's subject and O its object. Every effect has these parameters.",
        _table(EFFECT_PARAMETERS),
        "A rule whose object is `TIME` also has these.",
        _table(TIMER_PARAMETERS),
        *(block for spec in EFFECTS.values() for block in _section(spec.name, _effect_text(spec), spec.own)),
        "## Terminations",
        "A count is of a type's family, less dead avatars. Every termination has these parameters.",
        _table(TERMINATION_PARAMETERS),
        *(block for spec in TERMINATIONS.values() for block in _section(spec.name, spec.help, spec.own)),
        "## py-vgdl's words",
        "GVGAI lacks these. A game that has any of them plays, with one warning.",
        _pairs("Read as", PYVGDL_CLASSES | PYVGDL_VALUES),
        "Only in such a game, a `Spreader` with no `stype` creates its own type, and these parameters are renamed.",
        _pairs("Read as", PYVGDL_PARAMETERS),
        *(block for spec in PYVGDL_EFFECTS.values() for block in _section(spec.name, _effect_text(spec), spec.own)),
        "## Unsupported",
        f"No GVGAI game uses these, and they are refused by name: {_names(UNSUPPORTED_CLASSES + UNSUPPORTED_EFFECTS)}.",
        "These words of py-vgdl are refused too.",
        _pairs("The nearest that is supported", PYVGDL_UNSUPPORTED),
    ]
    return "\n\n".join(blocks) + "\n"


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _pairs(heading: str, meanings: dict[str, str]) -> str:
    rows = [f"| `{word}` | {meaning} |" for word, meaning in meanings.items()]
    return "\n".join([f"| py-vgdl | {heading} |", "|---|---|", *rows])


def _section(name: str, text: str, parameters: tuple[Parameter, ...]) -> list[str]:
    return [f"### {name}", text, *([_table(parameters)] if parameters else [])]


def _class_text(spec: SpriteClass) -> str:
    actions = f" Actions: {', '.join(spec.actions)}." if spec.actions else ""
    presets = [f"{name}={value}" for name, value in spec.presets.items() if value != "undecided"]
    return spec.help + actions + (f" Defaults: {_names(presets)}." if presets else "")


def _effect_text(spec: EffectSpec) -> str:
    notes = {Trait.NEEDS_OBJECT: " Needs an object.", Trait.CONDITIONAL: " Scores only when it takes effect."}
    return spec.help + "".join(note for trait, note in notes.items() if trait in spec.traits)


def _table(parameters: Iterable[Parameter]) -> str:
    rows = [
        f"| `{item.name}` | {item.form}{', for each player' * item.per_player} | {_default(item.form, item.default)} "
        f"| {'With two players only. ' * item.needs_two}{item.help} |"
        for item in parameters
    ]
    return "\n".join(["| Parameter | Value | Default | Meaning |", "|---|---|---|---|", *rows])


def _default(form: Form, value: Any) -> str:
    if form is Form.PHYSICS:
        return "GRID"
    return "required" if value is REQUIRED else "none" if value in (None, ()) else str(value)


if __name__ == "__main__":
    print(reference_page(), end="")
