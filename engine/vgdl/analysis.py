"""What the rules can do to each type on one level. This decides what stays out of the state."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from .description import Description, Interaction, TypeRule, as_names
from .language import Trait
from .level import VgdlLevel
from .parameters import REQUIRED, Form
from .problems import ProblemLog, quoted
from .rules.codes import Behaviour, Control, Effect
from .rules.rows import MAX_FIXTURE_TYPES
from .rules.state import INVENTORY_SIZE

MAX_RESOURCES = INVENTORY_SIZE
PATH_BEHAVIOURS = (Behaviour.PATH_CHASER, Behaviour.PATH_ALT_CHASER, Behaviour.RANDOM_PATH_ALT_CHASER)
_CERTAIN_BEHAVIOURS = (Behaviour.ABSENT, Behaviour.PLAIN, Behaviour.FLICKER, Behaviour.SPAWNER)  # but for a `prob`
_RANDOM_EFFECTS = (Effect.FLIP_DIRECTION, Effect.TELEPORT_TO_EXIT, Effect.TRANSFORM_TO_RANDOM_CHILD)  # with any `prob`


@dataclass(frozen=True)
class Analysis:
    avatars: tuple[str, ...]  # the type that each player starts with
    occurs: set[str]  # placed or creatable
    created: set[str]  # during play
    inert: set[str]  # their update does nothing
    changed: set[str]  # a rule can do more to them than restore their previous box or remove them
    fixed: set[str]  # the level's sprites of these types are fixtures
    removable: set[str]
    pooled: set[str]  # can have sprites in the pool
    obstacles: list[str]  # the fixed types that have a collision rule
    resources: list[str]
    classless: set[str]  # a rule or sprite may try to create them, but they have no class

    @property
    def player(self) -> str:
        return self.avatars[0]


def analyse(game: Description, level: VgdlLevel, report: ProblemLog, level_report: ProblemLog) -> Analysis | None:
    """The analysis, or None after reporting what would crash GVGAI on this level."""
    census = Counter(level.census)
    placed = set(census)
    due = _creatable(game, placed)
    created = {name for name in due if game.types[name].sprite_class}
    occurs = placed | created
    for name in game.types:
        if name in occurs:
            _check_type(game, game.types[name], level, report)
        elif name in due:
            _warn_of_classless(game, game.types[name], occurs, report)
    avatars = avatar_types(game, level)
    if len(avatars) < game.players:
        _report_missing_avatar(game, level, level_report)
    resources = _resources(game, occurs)
    if len(resources) > MAX_RESOURCES:
        report.error(game.types[resources[MAX_RESOURCES]].line, f"A game may use at most {MAX_RESOURCES} resources.")
    _check_room_for_products(game, occurs, len(resources), report)
    if len(avatars) < game.players or report.failed:
        return None

    def affected(subject: Trait, other: Trait, stype: Trait) -> set[str]:
        return {name for rule in game.interactions for name in _affected(game, rule, subject, other, stype)}

    changed = affected(Trait.CHANGES_SUBJECT, Trait.CHANGES_OBJECT, Trait.CHANGES_STYPE)
    removable = affected(Trait.REMOVES_SUBJECT, Trait.REMOVES_OBJECT, Trait.REMOVES_STYPE)
    sped = {
        name
        for rule in game.interactions
        if Effect.SET_SPEED_FOR_ALL <= rule.applied.code <= Effect.DECREASE_SPEED_TO_ALL
        for name in game.types[rule.values["stype"]].family
    }
    inert = {name for name in occurs if _is_inert(game.types[name], name in sped)}
    fixed = {
        name for name in (inert & placed) - changed if box_size(game.types[name], level.block) == (level.block,) * 2
    }
    sides = {name for rule in game.interactions if rule.is_collision for name in (rule.subject, rule.object)}
    colliding = {member for name in sides for member in game.types[name].family}
    obstacles = [name for name, _ in census.most_common() if name in fixed and name in colliding]
    fixed -= set(obstacles[MAX_FIXTURE_TYPES:])
    pooled = (placed - fixed) | created
    obstacles = [name for name in game.types if name in obstacles[:MAX_FIXTURE_TYPES]]
    return Analysis(
        avatars, occurs, created, inert, changed, fixed, removable, pooled, obstacles, resources, due - created
    )


def is_deterministic(game: Description, analysis: Analysis) -> bool:
    """Whether no random number can matter. Some are drawn even so, as for a `spawn` whose chance is 1."""
    kinds = [game.types[name] for name in analysis.occurs]
    return (
        all(kind.sprite_class and kind.sprite_class.behaviour in _CERTAIN_BEHAVIOURS for kind in kinds)
        and not any(rule.applied.code in _RANDOM_EFFECTS for rule in game.interactions)
        and not any(0 < each.values.get("prob", 1) < 1 for each in (*kinds, *game.interactions))
    )


def avatar_types(game: Description, level: VgdlLevel) -> tuple[str, ...]:
    names = list(game.types)
    return tuple(names[level.placements["type"][index]] for index in level.avatars)


def avatar_forms(game: Description, first: str, occurs: set[str]) -> list[str]:
    """The types that a player's avatar can come to have, starting with its `first`."""
    forms = [first]
    for name in forms:
        for rule in game.interactions:
            successors = (other for other in _successors(game, rule, name) if other in occurs)
            forms += [other for other in dict.fromkeys(successors) if other not in forms and _is_avatar(game, other)]
    return forms


def _successors(game: Description, rule: Interaction, name: str) -> Iterator[str]:
    """The types by which this rule can replace a sprite of one exact type."""
    effect, values = rule.applied, rule.values
    if Trait.REMOVES_STYPE in effect.traits and effect.makes and values["stype"] == name:
        yield values[effect.makes[-1]]
    if Trait.REMOVES_SUBJECT in effect.traits and name in game.types[rule.subject].family:
        if effect.code is Effect.TRANSFORM_TO_RANDOM_CHILD:
            yield from game.types[values["stype"]].family
        elif effect.makes:
            yield from (*as_names(values["stype"]), *as_names(values.get("estype")))


def _report_missing_avatar(game: Description, level: VgdlLevel, report: ProblemLog) -> None:
    characters = [quoted(c) for c, rule in game.mapping.items() if any(_is_avatar(game, name) for name in rule.types)]
    fix = f"Put {' or '.join(characters[:3])} in it." if characters else "Map a character to a type of an avatar class."
    found = f"{'only one' if level.avatars else 'no'} avatar{' within the sprite limit' * level.overflowed}"
    report.error(1, f"The level has {found}{', and the game has two players' * (game.players > 1)}. {fix}")


def _check_room_for_products(game: Description, occurs: set[str], resources: int, report: ProblemLog) -> None:
    """A spawner that updateSpawnType has changed keeps its list of products beside its resources."""
    for rule in game.interactions:
        if rule.effect.code is Effect.UPDATE_SPAWN_TYPE:
            spawners = (game.types[name] for name in game.types[rule.values["spawnPoint"]].family if name in occurs)
            lists = (kind.products for kind in spawners if kind.sprite_class and kind.sprite_class.is_redirectable)
            if resources + max(map(len, lists), default=0) > INVENTORY_SIZE:
                report.error(
                    rule.line,
                    f"A list that updateSpawnType changes may have at most {INVENTORY_SIZE} entries, "
                    f"less one for each of the game's {resources} resources.",
                )


def box_size(kind: TypeRule, block: int) -> tuple[int, int]:
    return int(block * kind.values["wMult"]), int(block * kind.values["hMult"])


def resource_of(kind: TypeRule) -> str | None:
    """The resource that a type of class Resource stands for."""
    if kind.sprite_class and kind.sprite_class.name == "Resource":
        return kind.values["resource_name"] or kind.name
    return None


def _is_avatar(game: Description, name: str) -> bool:
    return name in game.types and game.types[name].is_avatar


def _creatable(game: Description, placed: set[str]) -> set[str]:
    """The types that something may try to create. One with no class is never made, so it creates no others."""
    created: set[str] = set()
    while True:
        occurs = placed | {name for name in created if game.types[name].sprite_class}
        found = {product for name in occurs for product in _products(game.types[name])}
        for rule in game.interactions:
            found.update(_rule_products(game, rule, occurs))
        if found <= created:
            return created
        created |= found


def _products(kind: TypeRule) -> tuple[str, ...]:
    lays_walls = kind.sprite_class and kind.sprite_class.control is Control.ONGOING_TURNING
    return (*kind.products, "wall") if lays_walls else kind.products


def _rule_products(game: Description, rule: Interaction, occurs: set[str]) -> Iterator[str]:
    subjects = occurs.intersection(game.types[rule.subject].family)
    if not subjects or (rule.is_collision and occurs.isdisjoint(game.types[rule.object].family)):
        return
    effect = rule.applied
    for parameter in effect.makes:
        yield from as_names(rule.values[parameter])
    if effect.code is Effect.CLONE_SPRITE:
        yield from subjects
    if effect.code is Effect.TRANSFORM_TO_RANDOM_CHILD:
        yield from (name for name in game.types[rule.values["stype"]].family if name != rule.values["stype"])


def _warn_of_classless(game: Description, kind: TypeRule, occurs: set[str], report: ProblemLog) -> None:
    lines = [game.types[name].line for name in occurs if kind.name in game.types[name].products]
    lines += [rule.line for rule in game.interactions if kind.name in _rule_products(game, rule, occurs)]
    report.warn(
        kind.line,
        f"{quoted(kind.name)} has no class, but line {min(lines, default=kind.line)} can create it. "
        "If that happens, the game stops as a loss. Give it a class, or use one of its children.",
    )


def _check_type(game: Description, kind: TypeRule, level: VgdlLevel, report: ProblemLog) -> None:
    name = quoted(kind.name)
    if kind.sprite_class is None:
        report.error(kind.line, f"{name} is placed, but has no class. Give it one, or use one of its children.")
        return
    for parameter, value in kind.values.items():
        if value is REQUIRED:
            form = kind.sprite_class.parameters[parameter].form
            report.error(
                kind.line, f"{name} is a {kind.sprite_class.name}, so it needs {parameter}=..., which is {form}."
            )
    if min(box_size(kind, level.block)) < 1:
        report.error(kind.line, f"The box of {name} is less than a pixel across. Raise its wMult or hMult.")
    if kind.sprite_class.behaviour in PATH_BEHAVIOURS and not game.values["obs"]:
        report.error(kind.line, f"{name} finds paths, so the first line must name the obstacles, as in obs=wall.")
    if kind.name in kind.products and not kind.is_avatar:
        report.warn(kind.line, f"{name} creates its own type. That plays here, but crashes GVGAI. Use a second type.")


def _resources(game: Description, occurs: set[str]) -> list[str]:
    names = {resource_of(game.types[name]) for name in occurs}
    names.update(ammo for name in occurs for ammo in as_names(game.types[name].values.get("ammo")))
    for rule in game.interactions:
        names.update(rule.values[item.name] for item in rule.applied.own if item.form is Form.RESOURCE)
    return [name for name in game.types if name in names]


def _affected(game: Description, rule: Interaction, subject: Trait, other: Trait, stype: Trait) -> Iterator[str]:
    traits = rule.applied.traits
    if rule.values.get("killSecond") or (rule.effect.code is Effect.CHANGE_RESOURCE and rule.values["killResource"]):
        traits |= Trait.REMOVES_OBJECT
    if subject in traits:
        yield from game.types[rule.subject].family
    if other in traits and rule.is_collision:
        yield from game.types[rule.object].family
    if stype in traits and rule.values["stype"]:
        yield from game.types[rule.values["stype"]].family


def _is_inert(kind: TypeRule, can_gain_speed: bool) -> bool:
    values = kind.values
    if not kind.sprite_class or kind.sprite_class.behaviour is not Behaviour.PLAIN or values["timeToLive"] >= 0:
        return False
    at_rest = values["speed"] == 0 and not can_gain_speed and not values["physicstype"]
    return values["is_static"] or values["only_active"] or at_rest
