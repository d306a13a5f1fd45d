"""Random edits to a level's grid of characters, which keep its border and what can be reached from where.

A character is *terrain*, such as floor, wall or water, or an *object* that stands on terrain. A *room* is a connected
set of cells that no wall divides. Objects that begin in one room are still in one room after every edit. A
*lane* is a row or column that something drifts along from end to end: its traffic stays in it, and so does its terrain.
"""

from ...kernels import Const, Span, Struct, clear, copy, entry, flag, i32, inline, kernel, u8
from ...kernels.rng import Rng, random_below, random_unit

LONGEST_RUN = 5  # cells of terrain that one edit paints
NEAR = 3  # cells that a short move goes in each direction
TRIES = 12  # to find a place for an object


class CellRole(Struct):
    """What may be done with one character."""

    is_object: Const[flag]
    is_wall: Const[flag]
    is_avatar: Const[flag]
    is_landmark: Const[flag]  # an object that stays where it is, such as a key or a door
    keeps_row: Const[flag]
    keeps_column: Const[flag]
    in_row_lane: Const[flag]
    in_column_lane: Const[flag]
    ground: Const[u8]  # the terrain that it leaves behind
    fewest: Const[i32]  # cells
    most: Const[i32]


class LevelGrid(Struct):
    width: Const[i32]
    height: Const[i32]
    roles: Span[CellRole]  # [characters]
    stands_on: Span[flag]  # [characters, characters] whether the first, an object, may be put on the second
    cells: Span[u8]  # [height, width] characters
    groups: Span[i32]  # [height, width] the room that the object in each cell began in, or 0
    rng: Rng
    # Scratch.
    old_cells: Span[u8]
    old_groups: Span[i32]
    rooms: Span[i32]  # [height, width] from 1, or 0 for a wall
    steps: Span[i32]  # [height, width] from where the flood fill of its room began
    queue: Span[i32]  # [height · width + 1]
    sides: Span[u8]  # [height, width] a bit for each side of the border that the cell is on
    is_flooded: flag  # whether no wall and no avatar has changed since `rooms` and `steps` were filled
    counts: Span[i32]  # [characters]
    is_found: Span[flag]  # [characters]


@entry
def edit_level(grid: LevelGrid, edits: int, hardness: float) -> None:
    """Try this many edits. One that breaks the level is taken back.

    So, with the chance `hardness`, is one that removes an object or shortens the avatar's walks to the landmarks.
    """
    for cell in range(len(grid.cells)):
        grid.sides[cell] = _sides(grid, cell)
        grid.counts[grid.cells[cell]] += 1
    walk = _find_rooms(grid)
    for cell in range(len(grid.cells)):
        grid.groups[cell] = grid.rooms[cell] * grid.roles[grid.cells[cell]].is_object
    for _ in range(edits):
        copy(grid.old_cells, grid.cells)
        copy(grid.old_groups, grid.groups)
        _edit(grid)
        gained, new_walk = _note_changes(grid, grid.old_cells, grid.cells), _find_rooms(grid)
        is_too_easy = (gained < 0 or new_walk < walk) and random_unit(grid.rng) < hardness
        if is_too_easy or not (_counts_hold(grid) and _rooms_hold(grid)):
            _note_changes(grid, grid.cells, grid.old_cells)
            copy(grid.cells, grid.old_cells)
            copy(grid.groups, grid.old_groups)
        else:
            walk = new_walk


@kernel
def _edit(grid: LevelGrid) -> None:
    choice = random_below(grid.rng, 20)
    if choice < 10:
        _move_object(grid, False)
    elif choice < 11:
        _move_object(grid, True)
    elif choice < 13:
        _remove_object(grid)
    elif choice < 18:
        _paint_terrain(grid)
    else:
        _swap_lines(grid, choice == 18)


@kernel
def _any_object(grid: LevelGrid) -> int:
    """A cell with an object. Each character is as likely, so that the one key moves as often as all the monsters."""
    unfound = 0
    for character in range(len(grid.roles)):
        grid.is_found[character] = not (grid.roles[character].is_object and grid.counts[character] > 0)
        unfound += not grid.is_found[character]
    kinds = chosen = cell = 0
    while kinds < unfound:
        character = grid.cells[cell]
        if not grid.is_found[character]:
            grid.is_found[character] = True
            kinds += 1
            chosen = character if random_below(grid.rng, kinds) == 0 else chosen
        cell += 1
    skip = random_below(grid.rng, grid.counts[chosen])
    for cell in range(len(grid.cells)):
        skip -= grid.cells[cell] == chosen
        if skip < 0:
            return cell
    return 0


@inline
def _sides(grid: LevelGrid, cell: int) -> int:
    row, column = cell // grid.width, cell % grid.width
    return int(row == 0) | int(row == grid.height - 1) << 1 | int(column == 0) << 2 | int(column == grid.width - 1) << 3


@kernel
def _coordinate(grid: LevelGrid, now: int, size: int, is_kept: bool, is_near: bool) -> int:
    if is_kept or now == 0 or now == size - 1:
        return now
    if is_near:
        return min(max(now + random_below(grid.rng, 2 * NEAR + 1) - NEAR, 0), size - 1)
    return random_below(grid.rng, size)


@kernel
def _move_object(grid: LevelGrid, leaves_a_copy: bool) -> None:
    source = _any_object(grid)
    character, is_near = grid.cells[source], random_below(grid.rng, 2) == 0
    role = grid.roles[character]
    for _ in range(TRIES):
        row = _coordinate(grid, source // grid.width, grid.height, role.keeps_row | role.in_row_lane, is_near)
        column = _coordinate(grid, source % grid.width, grid.width, role.keeps_column | role.in_column_lane, is_near)
        target = row * grid.width + column
        under = grid.cells[target]
        if grid.stands_on[character * len(grid.roles) + under] and grid.sides[target] == grid.sides[source]:
            grid.cells[target], grid.groups[target] = character, grid.groups[source]
            if not leaves_a_copy:
                grid.cells[source], grid.groups[source] = under, 0
            return


@kernel
def _remove_object(grid: LevelGrid) -> None:
    cell = _any_object(grid)
    grid.cells[cell], grid.groups[cell] = grid.roles[grid.cells[cell]].ground, 0


@kernel
def _is_free_terrain(grid: LevelGrid, cell: int) -> bool:
    is_kept = grid.sides[cell] != 0 or grid.roles[grid.cells[cell]].is_object
    for other in range(cell - cell % grid.width, cell - cell % grid.width + grid.width):
        is_kept |= grid.roles[grid.cells[other]].in_row_lane
    for other in range(cell % grid.width, len(grid.cells), grid.width):
        is_kept |= grid.roles[grid.cells[other]].in_column_lane
    return not is_kept


@kernel
def _paint_terrain(grid: LevelGrid) -> None:
    """Spread the terrain of one cell over a short line elsewhere. On average each kind keeps its share of the level."""
    source, cell = random_below(grid.rng, len(grid.cells)), random_below(grid.rng, len(grid.cells))
    if _is_free_terrain(grid, source):
        character, step = grid.cells[source], grid.width if random_below(grid.rng, 2) else 1
        for _ in range(1 + random_below(grid.rng, LONGEST_RUN)):
            if _is_free_terrain(grid, cell):
                grid.cells[cell] = character
                cell += step


@kernel
def _swap_lines(grid: LevelGrid, rows: bool) -> None:
    """Swap two inner rows or columns, unless one of them holds an object that must stay in its own."""
    lines, length = (grid.height, grid.width) if rows else (grid.width, grid.height)
    between, along = (grid.width, 1) if rows else (1, grid.width)
    if lines < 4:
        return
    first, second = 1 + random_below(grid.rng, lines - 2), 1 + random_below(grid.rng, lines - 2)
    for place in range(length):
        for line in (first, second):
            role = grid.roles[grid.cells[line * between + place * along]]
            if role.keeps_row if rows else role.keeps_column:
                return
    for place in range(length):
        one, other = first * between + place * along, second * between + place * along
        grid.cells[one], grid.cells[other] = grid.cells[other], grid.cells[one]
        grid.groups[one], grid.groups[other] = grid.groups[other], grid.groups[one]


@kernel
def _note_changes(grid: LevelGrid, before: Span[u8], after: Span[u8]) -> int:
    """Keep `counts` and `is_flooded` true. Returns how many objects are gained."""
    gained = 0
    for cell in range(len(before)):
        if before[cell] != after[cell]:
            old, new = grid.roles[before[cell]], grid.roles[after[cell]]
            grid.counts[before[cell]] -= 1
            grid.counts[after[cell]] += 1
            grid.is_flooded &= old.is_wall == new.is_wall and old.is_avatar == new.is_avatar
            gained += int(new.is_object) - int(old.is_object)
    return gained


@kernel
def _counts_hold(grid: LevelGrid) -> bool:
    holds = True
    for character in range(len(grid.roles)):
        holds &= grid.roles[character].fewest <= grid.counts[character] <= grid.roles[character].most
    return holds


@kernel
def _rooms_hold(grid: LevelGrid) -> bool:
    room_of_group = grid.queue
    clear(room_of_group)
    for cell in range(len(grid.cells)):
        group = grid.groups[cell]
        if group and not room_of_group[group]:
            room_of_group[group] = grid.rooms[cell]
        if group and room_of_group[group] != grid.rooms[cell]:
            return False
    return True


@kernel
def _find_rooms(grid: LevelGrid) -> int:
    """Fill `rooms`, the avatar's first. Returns the sum of the avatar's walks to the landmarks in its room."""
    if not grid.is_flooded:
        _flood_rooms(grid)
    walk = 0
    for cell in range(len(grid.cells)):
        if grid.roles[grid.cells[cell]].is_landmark and grid.rooms[cell] == 1:
            walk += grid.steps[cell]
    return walk


@kernel
def _flood_rooms(grid: LevelGrid) -> None:
    clear(grid.rooms)
    room, grid.is_flooded = 0, True
    for cell in range(len(grid.cells)):
        if grid.roles[grid.cells[cell]].is_avatar and _flood(grid, cell, 1):
            room = 1
            break
    for cell in range(len(grid.cells)):
        if grid.rooms[cell] == 0 and not grid.roles[grid.cells[cell]].is_wall:
            room += _flood(grid, cell, room + 1)


@kernel
def _flood(grid: LevelGrid, start: int, room: int) -> bool:
    """Breadth first. False if `start` is a wall."""
    done, waiting = 0, _enter(grid, start, room, 0, 0)
    while done < waiting:
        cell = grid.queue[done]
        sides = grid.sides[cell]
        steps = grid.steps[cell] + 1
        waiting = waiting if sides & 1 else _enter(grid, cell - grid.width, room, steps, waiting)
        waiting = waiting if sides & 2 else _enter(grid, cell + grid.width, room, steps, waiting)
        waiting = waiting if sides & 4 else _enter(grid, cell - 1, room, steps, waiting)
        waiting = waiting if sides & 8 else _enter(grid, cell + 1, room, steps, waiting)
        done += 1
    return done > 0


@inline
def _enter(grid: LevelGrid, cell: int, room: int, steps: int, waiting: int) -> int:
    if grid.rooms[cell] or grid.roles[grid.cells[cell]].is_wall:
        return waiting
    grid.rooms[cell], grid.steps[cell], grid.queue[waiting] = room, steps, cell
    return waiting + 1
