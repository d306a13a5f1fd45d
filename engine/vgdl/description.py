"""A game's rules, parsed and checked. Nothing here depends on a level."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np

from .language import EffectSpec, SpriteClass, TerminationSpec
from .parameters import for_player

EDGE, TIME = "EOS", "TIME"


@dataclass
class TypeRule:
    """One name in the SpriteSet."""

    name: str
    line: int  # 0 for an undeclared `wall` or `avatar`
    sprite_class: SpriteClass | None
    values: dict[str, Any]  # every parameter of its class: inherited, its own or the default
    ancestors: list[str] = field(default_factory=list)  # outermost first
    descendants: list[str] = field(default_factory=list)
    singleton: bool = False  # marked on its own line

    @property
    def family(self) -> list[str]:
        return list(dict.fromkeys([*self.ancestors, self.name, *self.descendants]))

    @property
    def is_avatar(self) -> bool:
        return self.sprite_class is not None and self.sprite_class.is_avatar

    @property
    def is_oriented(self) -> bool:
        return self.values["is_oriented"] or self.values["orientation"] != "NONE"

    def is_invisible(self, player: int | None) -> bool:
        """To one player or, for None, to someone who watches both. As in GVGAI, that leaves out dark grey fog."""
        invisible = self.values["invisible"]
        if player is not None:
            return for_player(invisible, player)
        return bool(invisible) if self.values["color"] == "DARKGRAY" else invisible is True

    @property
    def products(self) -> tuple[str, ...]:
        """The types that its class creates."""
        return as_names(self.values.get(self.sprite_class.makes)) if self.sprite_class else ()


@dataclass(frozen=True)
class Interaction:
    """One subject and one object, EDGE or TIME, of a line in the InteractionSet."""

    line: int
    text: str  # the whole line, without comment or indentation
    subject: str
    object: str
    effect: EffectSpec
    values: dict[str, Any]
    delayed: EffectSpec | None = None  # the effect that an addTimer starts

    @property
    def is_collision(self) -> bool:
        return self.object not in (EDGE, TIME)

    @property
    def applied(self) -> EffectSpec:
        """The effect that it has in the end."""
        return self.delayed or self.effect


@dataclass(frozen=True)
class TerminationRule:
    line: int
    text: str
    kind: TerminationSpec
    values: dict[str, Any]

    @property
    def counted(self) -> list[str]:
        return [name for key, name in self.values.items() if key.startswith("stype") and name]

    @property
    def treats_players_alike(self) -> bool:
        """Whether two players always get the same result from it."""
        values = self.values
        return not (isinstance(values["win"], tuple) or values["count_score"] or values.get("use_counter"))


@dataclass(frozen=True)
class MappingRule:
    line: int  # 0 for the default `w` and `A`
    types: tuple[str, ...]


@dataclass
class Description:
    values: dict[str, Any]  # of the first line
    types: dict[str, TypeRule]  # in order of number
    draw_order: list[str]
    mapping: dict[str, MappingRule]  # by level character
    interactions: list[Interaction]
    terminations: list[TerminationRule]

    @property
    def players(self) -> int:
        return self.values["no_players"]

    @property
    def counters(self) -> int:
        return self.values["no_counters"] if self.players > 1 else 0

    @cached_property
    def is_avatar(self) -> np.ndarray:
        """For each type's number."""
        return np.array([kind.is_avatar for kind in self.types.values()])

    @cached_property
    def scenery(self) -> set[str]:
        """The types that are drawn under all others, stand still, and are mentioned by no rule or other type."""
        rules = (*self.types.values(), *self.interactions, *self.terminations)
        named = {
            name for rule in rules for key, value in rule.values.items() if "type" in key for name in as_names(value)
        }
        named |= {name for rule in self.interactions for name in (rule.subject, rule.object)}
        mentioned = {member for name in named & self.types.keys() for member in self.types[name].family}

        def is_scenery(name: str) -> bool:
            kind = self.types[name]
            return name not in mentioned and kind.values["is_static"] and not kind.products

        declared = (self.types[name] for name in self.draw_order if self.types[name].line)
        drawn = (kind.name for kind in declared if kind.values["invisible"] is not True)  # to at least one player
        return set(takewhile(is_scenery, drawn))

    def identity(self) -> str:
        """A hash that ignores comments, spacing and spelling, and the defaults that a later version may add."""

        def given(values: dict[str, Any], defaults: dict[str, Any]) -> list[tuple[str, str]]:
            return sorted((name, repr(value)) for name, value in values.items() if value != defaults.get(name))

        def defaults(spec: EffectSpec | TerminationSpec) -> dict[str, Any]:
            return {name: parameter.default for name, parameter in spec.parameters.items()}

        parts: list[Any] = [self.values["square_size"], self.values["obs"], self.draw_order]
        for kind in self.types.values():
            parts += [kind.name, kind.family, kind.singleton]
            if kind.sprite_class:
                parts += [kind.sprite_class.name, given(kind.values, kind.sprite_class.defaults)]
        for rule in self.interactions:
            known = defaults(rule.effect) | (defaults(rule.delayed) if rule.delayed else {})
            parts += [rule.subject, rule.object, rule.effect.name, given(rule.values, known)]
        parts += [(rule.kind.name, given(rule.values, defaults(rule.kind))) for rule in self.terminations]
        parts += [self.players, self.counters] * (self.players > 1)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def as_names(value: Any) -> tuple[str, ...]:
    """A parameter that names no type, one or several, as a tuple."""
    return (value,) if isinstance(value, str) else value if isinstance(value, tuple) else ()
