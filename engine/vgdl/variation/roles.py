"""What a level's characters are for, worked out from the rules and from the level itself. No name is consulted."""

from collections.abc import Iterable

import numpy as np

from ...actions import Action
from ...symmetries import Symmetries
from ..analysis import Analysis, resource_of
from ..description import Description, TypeRule
from ..rules.codes import Effect, Termination
from .edits import CellRole

TERRAIN_SHARE = (
    0.05  # of the cells: a lifeless character that covers this much, even under a lane's traffic, is terrain
)
FEWEST_TERRAIN_CELLS = 12

_BLOCKING = (Effect.STEP_BACK, Effect.UNDO_ALL, Effect.WALL_STOP)
_TURNING = (Effect.REVERSE_DIRECTION, Effect.TURN_AROUND, Effect.FLIP_DIRECTION)
_ACROSS, _UPRIGHT = {Action.LEFT, Action.RIGHT}, {Action.UP, Action.DOWN}
_WAYS = {  # of the effects that have a direction of their own
    Effect.KILL_IF_FROM_ABOVE: Action.DOWN,
    Effect.KILL_IF_NOT_UPRIGHT: Action.UP,
    Effect.TURN_AROUND: Action.DOWN,
    Effect.SPAWN_ABOVE: Action.UP,
    Effect.SPAWN_BELOW: Action.DOWN,
    Effect.SPAWN_LEFT: Action.LEFT,
    Effect.SPAWN_RIGHT: Action.RIGHT,
}


class TypeFacts:
    """Sets of type names."""

    def __init__(self, game: Description, analysis: Analysis) -> None:
        self._game = game
        kinds = [game.types[name] for name in analysis.occurs]
        self.avatars = {kind.name for kind in kinds if kind.is_avatar}
        self.lifeless = analysis.inert - analysis.changed - self.avatars
        self.walls = (self._done_to_avatar(_BLOCKING) & self.lifeless) - analysis.removable
        self.deadly = self._done_to_avatar((Effect.KILL_SPRITE,)) & self.lifeless
        self.spawners = {kind.name for kind in kinds if kind.products and kind.values["is_static"]}
        self.movers = analysis.occurs - analysis.inert - self.spawners - self.avatars

        counters = [rule for rule in game.terminations if rule.kind.code is not Termination.TIMEOUT]
        to_zero = [rule for rule in counters if not rule.values["limit"]]
        self.targets = self._families(name for rule in to_zero if rule.values["win"] for name in rule.counted)
        self.counted = self._families(name for rule in counters if rule not in to_zero for name in rule.counted)
        self.counted |= {kind.name for kind in kinds if resource_of(kind)}

        turning = self._families(rule.subject for rule in game.interactions if rule.effect.code in _TURNING)
        self._drifts = {kind.name: _drift(kind) for kind in kinds if kind.name not in analysis.inert | self.avatars}
        self._stoppable = self._families(
            rule.subject for rule in game.interactions if rule.effect.code in (*_BLOCKING, Effect.REVERSE_DIRECTION)
        )
        self.moves = set(_actions_of(game.types[analysis.player]))
        ways = {kind.name: _drift(kind) for kind in kinds if not kind.is_avatar}  # an arrow on the floor has one too
        one_way = {ways[name] for name in ways.keys() - turning}
        one_way |= {_WAYS.get(rule.effect.code, "NONE") for rule in game.interactions}
        one_way |= {Action.DOWN for kind in kinds if kind.values["gravity"]}
        is_free = self.moves >= _ACROSS | _UPRIGHT and not (one_way | set(ways.values())) & (_ACROSS | _UPRIGHT)
        self.symmetries = Symmetries(not one_way & _ACROSS, not one_way & _UPRIGHT, is_free)

    def lanes(self, types: set[str]) -> set[str]:
        """The directions in which these types, or what they spawn, cross the level with nothing to stop them."""
        products = {product for name in types & self.spawners for product in self._game.types[name].products}
        return {self._drifts.get(name, "NONE") for name in (types | products) - self._stoppable}

    def _families(self, names: Iterable[str]) -> set[str]:
        return {member for name in names for member in self._game.types[name].family}

    def _done_to_avatar(self, effects: tuple[Effect, ...]) -> set[str]:
        """The types whose touch has one of these effects on an avatar."""
        rules = [rule for rule in self._game.interactions if rule.is_collision and rule.effect.code in effects]
        return self._families(rule.object for rule in rules if self.avatars & self._families([rule.subject]))


def _drift(kind: TypeRule) -> str:
    spawned = kind.values.get("spawnorientation", "NONE")
    return spawned if spawned != "NONE" else kind.values["orientation"]


def _actions_of(kind: TypeRule) -> tuple[str, ...]:
    return kind.sprite_class.actions if kind.sprite_class else ()


def assign_roles(facts: TypeFacts, contents: list[set[str]], cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`LevelGrid.roles` and `LevelGrid.stands_on`, given the types that each character places."""
    counts = np.bincount(cells.ravel(), minlength=len(contents)).tolist()
    plentiful = max(FEWEST_TERRAIN_CELLS, TERRAIN_SHARE * cells.size)
    is_wall = [bool(types & facts.walls) for types in contents]
    traffic = [(types, n) for types, n in zip(contents, counts, strict=True) if facts.lanes(types) - {"NONE"}]
    areas = [
        count + sum(n for other, n in traffic if types < other) for types, count in zip(contents, counts, strict=True)
    ]
    is_terrain = [
        types <= facts.lifeless and (wall or not types or (area >= plentiful and not types & facts.counted))
        for types, wall, area in zip(contents, is_wall, areas, strict=True)
    ]
    floors = [character for character in range(len(contents)) if is_terrain[character] and not is_wall[character]]
    neighbours = _count_neighbours(cells, len(contents))
    roles, stands_on = [], np.zeros((len(contents), len(contents)), np.bool_)
    for character, types in enumerate(contents):
        if is_terrain[character]:
            roles.append((False, is_wall[character], *[False] * 6, character, min(counts[character], 1), cells.size))
            continue
        ground = max((floor for floor in floors if contents[floor] <= types), key=lambda floor: len(contents[floor]))
        usual = max(floors, key=neighbours[character].__getitem__)
        stands_on[character, ground] = True
        stands_on[character, usual] |= neighbours[character][usual] > 0 and not contents[usual] & facts.deadly
        bounds = _count_bounds(facts, types - contents[ground], counts[character])
        is_landmark = not types & (facts.avatars | facts.movers | facts.deadly | facts.spawners)
        is_avatar = bool(types & facts.avatars)
        roles.append((True, is_wall[character], is_avatar, is_landmark, *_freedom(facts, types), ground, *bounds))
    return np.array(roles, CellRole.dtype), stands_on


def _freedom(facts: TypeFacts, types: set[str]) -> tuple[bool, bool, bool, bool]:
    """Whether an object keeps its row and its column, and whether it is in a lane of each kind."""
    across, upright = (bool(facts.lanes(types) & axis) for axis in (_ACROSS, _UPRIGHT))
    if types & facts.avatars:
        return not facts.moves & _UPRIGHT, not facts.moves & _ACROSS, across, upright
    is_spawner = bool(types & facts.spawners)  # it stays at the start of its lane
    return is_spawner and upright, is_spawner and across, across, upright


def _count_bounds(facts: TypeFacts, types: set[str], count: int) -> tuple[int, int]:
    """Enemies and hazards may come and go, and targets may go. Every other count may be one that the rules need."""
    if types & (facts.counted | facts.avatars | facts.spawners):
        return count, count
    if types & (facts.movers | facts.deadly):
        return 1, count + count // 2 + 1
    return (1 if types & facts.targets else count), count


def _count_neighbours(cells: np.ndarray, characters: int) -> list[list[int]]:
    """[a][b]: how often the two characters lie side by side."""
    pairs = cells.astype(np.intp)
    pairs = np.append(pairs[:, 1:] * characters + pairs[:, :-1], pairs[1:] * characters + pairs[:-1])
    one_way = np.bincount(pairs, minlength=characters**2).reshape(characters, characters)
    return (one_way + one_way.T).tolist()
