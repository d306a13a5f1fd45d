"""From pixels and actions to cells. A cell's number counts along the rows."""

from ...engine.actions import DOWN, LEFT, RIGHT, UP
from ...engine.kernels import inline, kernel
from ...engine.model import Model


@inline
def cell_at(model: Model, x: int, y: int) -> int:
    """The cell that most of a block at (x, y) lies in, or the nearest one on the screen."""
    block = model.block
    column = min(max(x + block // 2, 0) // block, model.width - 1)
    return min(max(y + block // 2, 0) // block, model.height - 1) * model.width + column


@kernel
def avatar_cell(model: Model) -> int:
    return cell_at(model, model.state.avatar_x, model.state.avatar_y)


@inline
def offset(action: int) -> tuple[int, int]:
    return int(action == RIGHT) - int(action == LEFT), int(action == DOWN) - int(action == UP)
