"""A game's rules as the arrays that kernels read. Levels that place the same types at one size can share them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..actions import ACTIONS
from ..game import Category
from .analysis import PATH_BEHAVIOURS, Analysis, box_size, resource_of
from .awards import awards_of
from .collision_tables import CollisionPlan
from .description import EDGE, TIME, Description, Interaction, TypeRule, as_names
from .language import EFFECTS, SPAWNERS, Trait
from .level import singleton_rivals
from .parameters import DIRECTIONS, LARGEST, Form, Parameter, for_player
from .rules.codes import LAST_TICK, MAX_LISTED_SIZE, SPARE_BOXES, Behaviour, Control, Effect, Termination
from .rules.geometry import NOWHERE, OFFSETS
from .rules.java_random import float_limit
from .rules.rows import Ending, Kind, Offset, Rule
from .rules.spawners import period_factor
from .rules.state import SpriteData

POOLED = 2**15 - 1  # in place of a rank among the fixtures
_LIST_COLUMNS = ("stypes", "ammo")
_NTH_MOVES = [([d for d in range(4) if moves >> d & 1] + [NOWHERE] * 4)[:4] for moves in range(16)]
_DRAWN_MOVES = [
    _NTH_MOVES[moves][third if moves.bit_count() == 3 else quarter * moves.bit_count() // 4]
    for moves, third, quarter in np.ndindex(16, 4, 4)
]


def category_of(kind: TypeRule) -> Category:
    tests = (
        (kind.is_avatar, Category.AVATAR),
        (kind.values["is_resource"], Category.RESOURCE),
        (kind.values["portal"], Category.PORTAL),
        (kind.values["is_npc"], Category.NPC),
        (kind.values["is_static"], Category.IMMOVABLE),
    )
    return next((category for holds, category in tests if holds), Category.MOVABLE)


class Tables:
    """`spans` holds the arrays, by the names of World's fields. What is hidden or drawn is so for player 0."""

    def __init__(self, game: Description, block: int, analysis: Analysis) -> None:
        self._game, self._block, self._analysis = game, block, analysis
        self.numbers = {name: number for number, name in enumerate(game.types)}
        self._lists = [0]  # handle 0 is the empty list
        self._handles: dict[tuple[int, ...], int] = {(): 0}
        self.ranks = np.full((len(game.types),) * 2, -1, np.int16)
        for name, kind in game.types.items():
            self.ranks[self.numbers[name], self._types(kind.family)] = range(len(kind.family))
        self.collisions = CollisionPlan(game, analysis)
        self.rules = self.collisions.rules + [rule for rule in game.interactions if not rule.is_collision]
        parents = [name for name in game.types if name not in game.draw_order]
        self.kinds = self._kinds()
        self.prototypes = self._prototypes()
        pooled = self._array(self._pooled(game.draw_order[::-1] + parents))
        is_updated = (self.kinds["behaviour"] != Behaviour.ABSENT) | self.kinds["has_edge_rule"]
        self.spans: dict[str, np.ndarray] = {
            "kinds": self.kinds,
            "prototypes": self.prototypes,
            "offsets": np.array([*OFFSETS], Offset.dtype),
            "nth_moves": np.array(_NTH_MOVES, np.uint8),
            "drawn_moves": np.array(_DRAWN_MOVES, np.uint8),
            "ranks": self.ranks,
            "rules": self._rules(),
            "edge_runs": self._edge_runs(),
            "endings": self._endings(),
            "pooled_types": pooled,
            "update_order": pooled[is_updated[pooled]],
            "look_order": self._array(name for name in game.draw_order + parents if name in analysis.occurs),
            "surveyed": self._array(
                n for n, kind in game.types.items() if n in analysis.occurs and not for_player(kind.values["hidden"], 0)
            ),
            "trackers": self._array(self._with_behaviour(PATH_BEHAVIOURS[1:])),
            "resource_types": self._array(analysis.resources),
            "caps": self._caps(),
            **self.collisions.spans(self.kinds),
            "lists": np.array(self._lists, np.int32),
        }
        self.finds_paths = bool(self._with_behaviour(PATH_BEHAVIOURS))
        chasers = np.isin(self.kinds["behaviour"], (Behaviour.CHASER, Behaviour.LOS_CHASER))
        self.chased = {name: number for name, number in self.numbers.items() if number in self.kinds["stype"][chasers]}
        # Fixtures get their slots in this order: those that can be removed first, and then type by type.
        ranks = np.arange(len(game.types)) + len(game.types) * self.kinds["permanent"]
        self.slot_ranks = np.where([name in analysis.fixed for name in game.types], ranks, POOLED).astype(np.int16)
        self.first_timeout = self._first_timeout()
        largest = max(self.prototypes["width"].max(), self.prototypes["height"].max(), block)
        self.spare_boxes = SPARE_BOXES if largest <= MAX_LISTED_SIZE else -1

    def _types(self, names: Iterable[str]) -> list[int]:
        return [self.numbers[name] for name in names]

    def _array(self, names: Iterable[str]) -> np.ndarray:
        return np.array(self._types(names), np.int32)

    def _list(self, numbers: Iterable[int]) -> int:
        items = tuple(numbers)
        if items not in self._handles:
            self._handles[items] = len(self._lists)
            self._lists += [len(items), *items]
        return self._handles[items]

    def _pooled(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self._analysis.pooled]

    def _with_behaviour(self, behaviours: tuple[Behaviour, ...]) -> list[str]:
        classes = {name: self._game.types[name].sprite_class for name in self._pooled(self._game.types)}
        return [name for name, found in classes.items() if found and found.behaviour in behaviours]

    def _fill(self, row: np.void, parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> None:
        """Copy each parameter into the column of its name, if there is one."""
        for name, parameter in parameters.items():
            if parameter.column in (row.dtype.names or ()):
                row[parameter.column] = self._encode(parameter, values[name])

    def _encode(self, parameter: Parameter, value: Any) -> Any:
        if parameter.per_player:
            return for_player(value, 0)
        if parameter.form is Form.INTEGERS:
            return self._list(value)
        if parameter.form is Form.DIRECTION:
            return list(DIRECTIONS).index(value)
        if parameter.form is Form.EFFECT:
            return EFFECTS[value].code
        if parameter.form in (Form.TYPE, Form.TYPES):
            numbers = self._types(as_names(value))
        elif parameter.form in (Form.RESOURCE, Form.RESOURCES):
            numbers = [self._analysis.resources.index(name) for name in as_names(value)]
        else:
            return value
        return self._list(numbers) if parameter.column in _LIST_COLUMNS else next(iter(numbers), -1)

    def _kinds(self) -> np.ndarray:
        game, analysis = self._game, self._analysis
        kinds = Kind.array(len(game.types))
        kinds["stype"] = kinds["exit"] = kinds["resource"] = kinds["shortlists"] = -1
        edge_subjects = {rule.subject for rule in game.interactions if rule.object == EDGE}
        at_edges = {name for subject in edge_subjects for name in game.types[subject].family}
        counted = {name for rule in game.terminations for parent in rule.counted for name in game.types[parent].family}
        for row, (name, kind) in zip(kinds, game.types.items(), strict=True):
            number = self.numbers[name]
            row["category"], row["has_edge_rule"] = category_of(kind), name in at_edges
            row["is_counted"] = name in counted
            row["family"] = self._list(self._types(kind.family))
            row["pooled_family"] = self._list(self._types(self._pooled(kind.family)))
            row["singletons"] = self._list(sorted(self._types(singleton_rivals(game, name))))
            row["partners"] = self._list(self.collisions.partners(number))
            row["drawn"] = name in game.draw_order and not kind.is_invisible(0)
            row["permanent"], row["scenery"] = name not in analysis.removable, name in game.scenery
            row["classless"] = kind.sprite_class is None
            if name in analysis.occurs:
                self._fill_class(row, kind)
            self.collisions.fill_kind(row, number)
        return kinds

    def _fill_class(self, row: np.void, kind: TypeRule) -> None:
        assert kind.sprite_class is not None
        sprite_class, values = kind.sprite_class, kind.values
        self._fill(row, sprite_class.parameters, values)
        if kind.name in self._game.draw_order:
            row["behaviour"] = sprite_class.behaviour
        row["control"], row["stands"] = sprite_class.control, sprite_class.stands
        row["redirectable"] = sprite_class.is_redirectable
        row["actions"] = sum(1 << ACTIONS.index(action) for action in sprite_class.actions)
        row["cooldown"] = max(1, values["cooldown"])
        row["drifts"] = not (values["is_static"] or values["only_active"] or kind.name in self._analysis.inert)
        row["quick_size"] = 0 if sprite_class.stands else self._block
        is_slow = values["is_static"] or values["speed"] == 0 or values["cooldown"] > 1
        row["rests"] = is_slow and row["behaviour"] != Behaviour.ABSENT and not sprite_class.stands
        turns_first = values["rotateInPlace"] and sprite_class.control < Control.ORIENTED  # those avatars see to it
        if values["speed"] > 0 and not (values["physicstype"] or values["stationary"] or turns_first):
            row["stride"] = min(int(values["speed"] * self._block), LARGEST)
        is_missile = row["behaviour"] == Behaviour.PLAIN and row["drifts"] and kind.is_oriented
        row["plain_missile"] = is_missile and row["stride"] > 0 and row["cooldown"] == 1 and values["timeToLive"] < 0
        row["idles"] = not row["drifts"] and values["timeToLive"] < 0
        row["float_limit"], row["period_factor"] = float_limit(row["prob"]), period_factor(int(row["cooldown"]))
        is_left_alone = row["idles"] and kind.name not in self._analysis.changed | self._analysis.created
        row["may_lie_dormant"] = row["behaviour"] == Behaviour.SPAWNER and is_left_alone
        row["push_mass"] = np.float32(values["mass"])
        if resource := resource_of(kind):
            row["resource"] = self._analysis.resources.index(resource)

    def _prototypes(self) -> np.ndarray:
        prototypes = SpriteData.array(len(self._game.types))
        for row, (name, kind) in zip(prototypes, self._game.types.items(), strict=True):
            values = kind.values
            row["type"], row["is_avatar"], row["fresh"], row["heading"] = (
                self.numbers[name],
                kind.is_avatar,
                True,
                NOWHERE,
            )
            row["width"], row["height"] = box_size(kind, self._block)
            row["dx"], row["dy"] = DIRECTIONS.get(values["orientation"], (-1, -1))  # a RandomMissile's marker
            row["oriented"], row["owner"] = kind.is_oriented, kind.is_avatar  # an avatar is at first player 0's
            row["speed"], row["rotation"], row["time_to_live"] = (
                values["speed"],
                values["rotation"],
                values["timeToLive"],
            )
            row["max_health"] = values["maxHealthPoints"] or values["healthPoints"]
            row["health"] = min(values["healthPoints"], row["max_health"])
            row["since"] = -1 if kind.sprite_class and kind.sprite_class.behaviour in SPAWNERS else 0
        return prototypes

    def _rules(self) -> np.ndarray:
        rules = Rule.array(len(self.rules))
        rules["object"] = -1
        pull_lines = list(dict.fromkeys(rule.line for rule in self.rules if rule.effect.code is Effect.PULL_WITH_IT))
        for index, (row, rule) in enumerate(zip(rules, self.rules, strict=True)):
            effect, values = rule.effect, rule.values
            self._fill(row, (rule.delayed.parameters if rule.delayed else {}) | effect.parameters, values)
            row["index"], row["effect"], row["subject"] = index, effect.code, self.numbers[rule.subject]
            row["may_stand"] = self.kinds["stands"][self._types(self._game.types[rule.subject].family)].any()
            if effect.code is Effect.PULL_WITH_IT:
                row["pull_bit"] = 1 << pull_lines.index(rule.line)
            for column, award in awards_of(rule, self._game.counters)._asdict().items():
                if award:
                    row[column] = self._list(award)
            if "notStype" in values:
                undone = (name for name in self._game.draw_order if name not in values["notStype"])
                row["undone"] = self._list(self._types(self._pooled(undone)))
            if rule.is_collision:
                self.collisions.fill_rule(row, index)
            else:
                _fill_without_object(row, rule)
        return rules

    def _edge_runs(self) -> np.ndarray:
        """Visiting an edge rule runs all those written for the same subject."""
        by_subject: dict[str, list[int]] = {}
        for index, rule in enumerate(self.rules):
            if rule.object == EDGE:
                by_subject.setdefault(rule.subject, []).append(index)
        return np.array([i for rule in self.rules if rule.object == EDGE for i in by_subject[rule.subject]], np.int32)

    def _endings(self) -> np.ndarray:
        endings = Ending.array(len(self._game.terminations))
        for row, rule in zip(endings, self._game.terminations, strict=True):
            self._fill(row, rule.kind.parameters, rule.values)
            row["winners"] = sum(for_player(rule.values["win"], player) << player for player in (0, 1))
            members = (member for name in rule.counted for member in self._game.types[name].family)
            row["kind"], row["types"] = (
                rule.kind.code,
                self._list(self._types(m for m in members if m in self._analysis.occurs)),
            )
        return endings

    def _first_timeout(self) -> int:
        rules = self._game.terminations
        if any(rule.kind.code is Termination.STOP_COUNTER for rule in rules):
            return 0  # what it does in one tick can change the next one's result
        return min([LAST_TICK, *(rule.values["limit"] for rule in rules if rule.kind.code is Termination.TIMEOUT)])

    def _caps(self) -> np.ndarray:
        caps = {resource_of(kind): kind.values.get("limit") for kind in self._game.types.values()}
        return np.array([caps.get(name, 0) for name in self._analysis.resources], np.int32)


def _fill_without_object(row: np.void, rule: Interaction) -> None:
    row["pixel_perfect"] = False
    if Trait.NEEDS_OBJECT in rule.effect.traits:
        row["effect"] = Effect.NOTHING
    if rule.object == TIME:
        row["is_timed"], row["timer"], row["repeating"] = True, rule.values["timer"], rule.values["repeating"]
        row["first_due"] = -1 if rule.values["nextExecution"] == -1 else rule.values["timer"]
