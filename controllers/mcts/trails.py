"""Where the avatar went in simulation, for drawing over the game."""

import numpy as np

from ...engine.kernels import Span, Struct, clear, i32, i64, inline, kernel, u8
from ...engine.model import AVATAR, LOSS, NO_FIXED, NO_PERMANENT, RUNNING, Model, advance, look
from .settings import MAX_DEPTH

FRACTION_BITS = 32  # a multiplication stands in for the division by the cell's side


class Tracker(Struct):
    visits: Span[i32]  # [height, width]
    deaths: Span[i32]  # [height, width]
    path: Span[i32]  # [depth + 1, 2]
    path_length: i64
    centre_x: i64  # from the avatar's corner
    centre_y: i64
    cells_per_pixel: i64

    def __init__(self, height: int, width: int) -> None:
        visits, deaths = np.zeros((2, height, width), np.int32)
        super().__init__(visits=visits, deaths=deaths, path=np.zeros((MAX_DEPTH + 1, 2), np.int32))


@kernel
def begin_tracking(tracker: Tracker, model: Model) -> None:
    clear(tracker.visits)
    clear(tracker.deaths)
    tracker.cells_per_pixel = (1 << FRACTION_BITS) // model.block + 1
    tracker.centre_x = tracker.centre_y = model.block // 2
    sprites = look(model, NO_FIXED | NO_PERMANENT)
    for index in range(len(sprites)):
        if sprites[index].category == AVATAR and sprites[index].type == model.state.avatar_type:
            tracker.centre_x, tracker.centre_y = sprites[index].width // 2, sprites[index].height // 2


@inline
def cell_of(tracker: Tracker, model: Model) -> int:
    """The cell nearest to the avatar's centre, as row · width + column."""
    column = (model.state.avatar_x + tracker.centre_x) * tracker.cells_per_pixel >> FRACTION_BITS
    row = (model.state.avatar_y + tracker.centre_y) * tracker.cells_per_pixel >> FRACTION_BITS
    return min(max(row, 0), model.height - 1) * model.width + min(max(column, 0), model.width - 1)


@inline
def track(tracker: Tracker, model: Model) -> None:
    """Count the tick just played."""
    cell = cell_of(tracker, model)
    tracker.visits[cell] += 1
    if model.state.status == LOSS:
        tracker.deaths[cell] += 1


@kernel
def trace_line(tracker: Tracker, model: Model, line: Span[u8]) -> None:
    """Play `line` from the model's state, and keep the avatar's centre before it and after each move."""
    tracker.path_length = 0
    _add_point(tracker, model)
    for index in range(len(line)):
        if model.state.status != RUNNING:
            break
        advance(model, line[index])
        _add_point(tracker, model)


@inline
def _add_point(tracker: Tracker, model: Model) -> None:
    tracker.path[2 * tracker.path_length] = model.state.avatar_x + tracker.centre_x
    tracker.path[2 * tracker.path_length + 1] = model.state.avatar_y + tracker.centre_y
    tracker.path_length += 1
