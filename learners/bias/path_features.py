"""Path features: what each action does to the way to each sprite type. All actions share one weight for each."""

from collections.abc import Sequence

import numpy as np

from ...engine import Game
from ...engine.actions import USE
from ...engine.decision import Table
from ...engine.kernels import Span, clear, entry, f64, inline, part, zeros
from ...engine.model import MOVABLE, NPC, RESOURCE, Model, survey
from ..mapping.cells import avatar_cell, offset
from ..mapping.cost_map import FAR, OFF_MAP, on_map
from .features import ABSENT, Distances
from .parts import Features, Simulation
from .walking import MAPPED_CATEGORIES, WalkingMap, distance_to, holds, nearing

COLUMNS = ("approach", "touch", "use on")
APPROACH, TOUCH, USE_ON = range(len(COLUMNS))
KINDS = len(COLUMNS)
LOOSE = 1 << NPC | 1 << RESOURCE | 1 << MOVABLE  # the categories that often move or vanish during a play-out


class PathFeatures(Features):
    """For each action: `COLUMNS` for each goal of the map, and then a constant 1."""

    walking: WalkingMap

    def __init__(self, walking: WalkingMap, actions: int) -> None:
        values = zeros((actions, KINDS * len(walking.worths) + 1))
        super().__init__(measure=measure_paths, values=values, walking=walking)

    def weight_table(self, actions: Sequence[str], weights: np.ndarray) -> Table:
        labels, columns = self.walking.labels(), KINDS if "USE" in actions else USE_ON
        rows = weights[0, :-1].reshape(-1, KINDS)[:, :columns]
        return Table(tuple(labels.values()), COLUMNS[:columns], rows.take(list(labels), axis=0))


class WalkingDistances(Distances):
    """The walking distance to each type of the map, for the knowledge reward. One that cannot be reached is absent."""

    walking: WalkingMap

    def __init__(self, game: Game, walking: WalkingMap) -> None:
        super().__init__(game, MAPPED_CATEGORIES)
        self.set(measure=measure_walks, walking=walking)


@entry
def measure_walks(distances: WalkingDistances, simulation: Simulation) -> None:
    walking, model = distances.walking, simulation.model
    here = on_map(walking.cost_map, avatar_cell(model))
    for goal in range(len(distances.values)):
        cells = FAR if here == OFF_MAP else distance_to(walking, goal, here)
        distances.values[goal] = ABSENT if cells == FAR else cells * model.block * distances.per_pixel
        distances.met[goal] |= walking.met[goal]


@entry
def measure_paths(features: PathFeatures, simulation: Simulation) -> None:
    model, walking, actions = simulation.model, features.walking, len(simulation.codes)
    size, cost_map = len(features.values) // actions, walking.cost_map
    clear(features.values)
    here = on_map(cost_map, avatar_cell(model))
    survey(model, LOOSE)
    column, row = here % cost_map.width, here // cost_map.width
    for action in range(actions):
        values, code = part(features.values, action * size, size), simulation.codes[action]
        values[size - 1] = 1.0
        dx, dy = offset(code)
        if code == USE:
            dx, dy = round(model.state.avatar_dx), round(model.state.avatar_dy)
        if here != OFF_MAP and 0 <= column + dx < cost_map.width and 0 <= row + dy < cost_map.height:
            _describe_step(walking, model, values, here, dx, dy, code == USE)


@inline
def _describe_step(
    walking: WalkingMap, model: Model, values: Span[f64], here: int, dx: int, dy: int, uses: bool
) -> None:
    """The map is of the root. Where it is out of date on a loose sprite, or that is close, the straight line counts."""
    there, block = here + dy * walking.cost_map.width + dx, model.block
    walks = not uses and walking.cost_map.costs[there] < FAR
    for goal in range(len(walking.worths)):
        touches, nears = holds(walking, goal, there), nearing(walking, goal, here, there)
        if goal < len(walking.types) and LOOSE >> model.categories[walking.types[goal]] & 1:
            nearest = model.nearest[walking.types[goal]]
            if not nearest.present:
                continue
            across, down = abs(nearest.dx - dx * block), abs(nearest.dy - dy * block)
            touches = across < block and down < block
            straight = abs(nearest.dx) + abs(nearest.dy)
            if straight < 2 * block or straight >= (distance_to(walking, goal, here) + 1) * block:
                nears = int(across + down < straight) - int(across + down > straight)
        values[goal * KINDS + APPROACH] = nears * walks
        values[goal * KINDS + (USE_ON if uses else TOUCH)] = touches
