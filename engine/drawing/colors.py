"""One flat colour for each type of sprite."""

from collections.abc import Sequence

import numpy as np

from ..game import Category, Game, SpriteType

Color = tuple[int, int, int]

_NEAR = 40  # colours closer than this, in RGB, are taken for the same
_STEPS = np.arange(45, 256, 21)
_SPARE = np.stack(np.meshgrid(_STEPS, _STEPS, _STEPS, indexing="ij"), axis=-1).reshape(-1, 3)


def type_colors(game: Game) -> np.ndarray:
    """uint8 [type, 3]: a distinct colour, never black, for every type. It is the same on every level of a game.

    Networks are trained on frames in these colours, so a change here makes stored weights useless.
    """
    return _distinct([_preferred_color(kind) for kind in game.types])


def _preferred_color(kind: SpriteType) -> Color | None:
    if kind.color is not None:
        return kind.color
    if kind.name == "wall":
        return (120, 120, 130)
    if kind.category == Category.AVATAR:
        return (255, 255, 255)
    return (24, 26, 34) if kind.hidden and kind.category == Category.IMMOVABLE else None


def _distinct(preferences: Sequence[Color | None]) -> np.ndarray:
    """Keep each preferred colour unless it is near an earlier one. Others get the free colour farthest from all."""
    colors = np.zeros((len(preferences) + 1, 3), np.int64)  # the last stays black, the colour of nothing
    room = np.linalg.norm(_SPARE, axis=1)
    for index in sorted(range(len(preferences)), key=lambda index: preferences[index] is None):
        preferred = preferences[index]
        if preferred is not None and np.linalg.norm(colors - preferred, axis=1).min() >= _NEAR:
            colors[index] = preferred
        else:
            colors[index] = _SPARE[room.argmax()]
        room = np.minimum(room, np.linalg.norm(_SPARE - colors[index], axis=1))
    return colors[:-1].astype(np.uint8)
