"""The model's questions, as entries that Python can call."""

import math

from .kernels import Span, clear, entry, f64, flag
from .model import NO_HIDDEN, Model, advance, look, reseed, survey, take_stock
from .observation import fingerprint

ALL_CATEGORIES = -1


@entry
def step_model(model: Model, action: int) -> int:
    """Advance, and return the size of the new state."""
    advance(model, action)
    return model.state.size


@entry
def reseed_model(model: Model, seed: int) -> None:
    reseed(model, seed)


@entry
def list_sprites(model: Model, leave_out: int) -> int:
    return len(look(model, leave_out))


@entry
def list_nearest(model: Model, offsets: Span[f64]) -> None:
    """Fill `offsets[type, 2]`."""
    nearest = survey(model, ALL_CATEGORIES)
    for kind in range(len(nearest)):
        offsets[2 * kind] = nearest[kind].dx if nearest[kind].present else math.nan
        offsets[2 * kind + 1] = nearest[kind].dy if nearest[kind].present else math.nan


@entry
def list_stock(model: Model) -> None:
    take_stock(model)


@entry
def hash_state(model: Model) -> int:
    return fingerprint(model)


@entry
def list_occupancy(model: Model, grid: Span[flag]) -> None:
    """Set `grid[type, row, column]` in just the cells that the box of a visible sprite covers."""
    clear(grid)
    block, sprites = model.block, look(model, NO_HIDDEN)
    for index in range(len(sprites)):
        sprite = sprites[index]
        right, bottom = (sprite.x + sprite.width - 1) // block, (sprite.y + sprite.height - 1) // block
        for row in range(max(0, sprite.y // block), min(model.height, bottom + 1)):
            for column in range(max(0, sprite.x // block), min(model.width, right + 1)):
                grid[(sprite.type * model.height + row) * model.width + column] = True
