"""Finding sprites by place.

Fixtures fill whole cells, so a mask for each cell says exactly which types of them a box overlaps. Pooled sprites of
one type go into a grid, by their top-left corners, only in ticks when there are too many to compare directly.
"""

from ...kernels import apart, inline, kernel
from .geometry import cell_line, nearest_line
from .state import SpriteData
from .world import World


@inline
def covered(world: World, start: int, size: int, screen: int) -> tuple[int, int]:
    """The range of columns or rows that a box covers. It is empty if the box is off the screen."""
    low, high = max(start, 0), min(start + size, screen) - 1
    return (cell_line(world, low), cell_line(world, high) + 1) if low <= high else (0, 0)


@apart
def _fixtures_in_any_box(world: World, x: int, y: int, width: int, height: int) -> int:
    left, right = covered(world, x, width, world.screen_width)
    top, bottom = covered(world, y, height, world.screen_height)
    mask = 0
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            mask |= world.fixture_masks[cell]
    return mask


@inline
def fits_within(world: World, x: int, y: int, width: int, height: int, size: int) -> bool:
    """Whether a box is on the screen, with no side longer than `size`."""
    if x | y < 0 or max(width, height) > size:
        return False
    return x + width <= len(world.columns) and y + height <= len(world.row_starts)


@inline
def fixtures_at_corners(world: World, x: int, y: int, width: int, height: int) -> int:
    """For a box that `fits_within` a block, these are all that it overlaps."""
    left, right = world.columns[x], world.columns[x + width - 1]
    top, bottom = world.row_starts[y], world.row_starts[y + height - 1]
    masks = world.fixture_masks
    return masks[top + left] | masks[top + right] | masks[bottom + left] | masks[bottom + right]


@inline
def lasting_fixtures_at(world: World, x: int, y: int, width: int, height: int) -> int:
    """The same in one look-up, but right only for the fixtures that cannot be removed."""
    across = world.columns[x] + world.columns[x + width - 1]
    down = world.row_starts[y] + world.row_starts[y + height - 1]
    return world.joint_masks[2 * down + across]


@inline
def fixtures_in(world: World, x: int, y: int, width: int, height: int) -> int:
    """The mask of the fixtures that a box overlaps."""
    if fits_within(world, x, y, width, height, world.block):
        return fixtures_at_corners(world, x, y, width, height)
    return _fixtures_in_any_box(world, x, y, width, height)


@inline
def fixtures_under(world: World, sprite: SpriteData) -> int:
    return fixtures_in(world, sprite.x, sprite.y, sprite.width, sprite.height)


@inline
def grid_area(world: World, sprite: SpriteData, extra_height: int) -> tuple[int, int, int, int]:
    """The columns and rows, as two ranges, that hold the corner of every gridded sprite that this one can overlap."""
    return (
        nearest_line(world, sprite.x - world.reach_x + 1, world.screen_width),
        nearest_line(world, sprite.x + sprite.width - 1, world.screen_width) + 1,
        nearest_line(world, sprite.y - world.reach_y + 1, world.screen_height),
        nearest_line(world, sprite.y + sprite.height + extra_height - 1, world.screen_height) + 1,
    )


@inline
def is_gridded(world: World, exact_type: int) -> bool:
    return world.gridded[exact_type] == world.serial


@inline
def enter_grid(world: World, sprite: SpriteData) -> None:
    world.reach_x, world.reach_y = max(world.reach_x, sprite.width), max(world.reach_y, sprite.height)
    row, column = nearest_line(world, sprite.y, world.screen_height), nearest_line(world, sprite.x, world.screen_width)
    cell = row * world.width + column
    world.neighbour[sprite.slot], world.cell[sprite.slot] = world.grid[cell], cell + 1
    world.grid[cell] = sprite.slot


@inline
def leave_grid(world: World, slot: int) -> None:
    cell = world.cell[slot] - 1
    if cell < 0:
        return
    before = world.grid[cell]
    if before == slot:
        world.grid[cell] = world.neighbour[slot]
        return
    while world.neighbour[before] != slot:
        before = world.neighbour[before]
    world.neighbour[before] = world.neighbour[slot]


@inline
def open_grid(world: World, exact_type: int) -> None:
    """Declare a type gridded. The caller enters its sprites."""
    world.gridded[exact_type], world.grid_in_use = world.serial, True


@kernel
def ensure_gridded(world: World, exact_type: int) -> None:
    if is_gridded(world, exact_type):
        return
    open_grid(world, exact_type)
    slot = world.by_type[exact_type].first
    while slot:
        enter_grid(world, world.sprites[slot])
        slot = world.sprites[slot].next


@kernel
def empty_grid(world: World) -> None:
    for exact_type in world.pooled_types:
        slot = world.by_type[exact_type].first if is_gridded(world, exact_type) else 0
        while slot:
            world.grid[max(world.cell[slot] - 1, 0)] = 0
            world.cell[slot] = 0
            slot = world.sprites[slot].next
    world.grid_in_use, world.reach_x, world.reach_y = False, 0, 0
