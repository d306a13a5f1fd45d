"""Finding out which collision rules can fire, and for which subjects, without trying them all.

Whenever two sprites are seen to overlap, each is *marked* with the groups of rules that have it as subject and the
other as object. A mark may be stale, but is never missing: a sprite that moves or appears is examined again.

Fixtures are found through their cells. Pooled sprites are compared directly if one side is a *scout* (an avatar or a
singleton, so there are few). The others are the *crowd*, which goes into a grid in ticks when that is cheaper.
"""

from ...kernels import inline, kernel
from .geometry import cell_line, overlap
from .population import is_gone
from .world import Kind, Pair, Sprite, World, items, key_of, kind_of, rank_in

GRID_COST = 12  # putting a sprite in the grid costs about this many direct comparisons
LARGE_CROWD = 96  # from here on the grid also pays for finding contacts


@kernel
def enqueue(world: World, sprite: Sprite) -> None:
    """Put a sprite in order among the subjects of the running rule, unless its turn is past."""
    rank = rank_in(world, world.running_subject, sprite.type)
    if rank < 0 or sprite.id >= world.id_limit:
        return
    key, at = key_of(rank, sprite), world.queue_end
    if world.queue_next and key <= world.queue[world.queue_next - 1]:
        return
    world.queue_end += 1
    while at > world.queue_next and world.queue[at - 1] > key:
        world.queue[at] = world.queue[at - 1]
        at -= 1
    world.queue[at] = key


@inline
def _mark(world: World, sprite: Sprite, groups: int) -> None:
    new = groups & world.remaining & ~sprite.touching
    if not new:
        return
    if not sprite.touching:
        world.touched[world.touched_count] = sprite.slot
        world.touched_count += 1
    sprite.touching |= new
    world.pending |= new
    if new & world.running:
        enqueue(world, sprite)


@kernel
def _meet(world: World, first: Sprite, second: Sprite) -> None:
    _mark(world, first, world.triggers[first.type * len(world.kinds) + second.type])
    _mark(world, second, world.triggers[second.type * len(world.kinds) + first.type])


@inline
def covered(world: World, start: int, size: int, screen: int) -> tuple[int, int]:
    """The range of columns or rows that a box covers. It is empty if the box is off the screen."""
    low, high = max(start, 0), min(start + size, screen) - 1
    return (cell_line(world, low), cell_line(world, high) + 1) if low <= high else (0, 0)


@kernel
def _meet_in_place(world: World, sprite: Sprite, cell: int) -> None:
    for index in range(world.places[cell].start, world.places[cell].end):
        if not is_gone(world, world.placed[index]):
            _meet(world, sprite, world.sprites[world.placed[index]])


@kernel
def _meet_in_places(world: World, kind: Kind, sprite: Sprite) -> None:
    left, right = covered(world, sprite.x, sprite.width, world.screen_width)
    top, bottom = covered(world, sprite.y, sprite.height, world.screen_height)
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            if world.places[cell].mask & kind.fixture_partners:
                _meet_in_place(world, sprite, cell)


@kernel
def _meet_stack(world: World, cell: int) -> None:
    for index in range(world.places[cell].start, world.places[cell].end):
        if not is_gone(world, world.placed[index]):
            _meet_in_place(world, world.sprites[world.placed[index]], cell)


@inline
def _meet_fixtures(world: World, kind: Kind, sprite: Sprite) -> None:
    """Most boxes are on the screen and at most a block wide. Their corners then settle it, with no loop."""
    right, bottom = sprite.x + sprite.width - 1, sprite.y + sprite.height - 1
    margins = sprite.x | sprite.y | (world.screen_width - 1 - right) | (world.screen_height - 1 - bottom)
    if (margins | (world.block - sprite.width) | (world.block - sprite.height)) >= 0:
        left, right = cell_line(world, sprite.x), cell_line(world, right)
        top, bottom = cell_line(world, sprite.y) * world.width, cell_line(world, bottom) * world.width
        upper = world.places[top + left].mask | world.places[top + right].mask
        lower = world.places[bottom + left].mask | world.places[bottom + right].mask
        if not (upper | lower) & kind.fixture_partners:
            return
    _meet_in_places(world, kind, sprite)


@inline
def _meet_list(world: World, sprite: Sprite, slot: int) -> None:
    while slot:
        other = world.sprites[slot]
        if overlap(sprite, other) and slot != sprite.slot:
            _meet(world, sprite, other)
        slot = other.next


@inline
def _meet_pair(world: World, pair: Pair) -> None:
    slot, others = world.rosters[pair.first].first, world.rosters[pair.second].first
    while slot and others:
        sprite = world.sprites[slot]
        slot = sprite.next
        _meet_list(world, sprite, slot if pair.first == pair.second else others)


@inline
def _grid_line(world: World, pixel: int, screen: int) -> int:
    return cell_line(world, max(0, min(pixel, screen - 1)))


@inline
def grid_area(world: World, sprite: Sprite, extra_height: int) -> tuple[int, int, int, int]:
    """The columns and rows, as two ranges, that hold the corner of every gridded sprite that this one can overlap."""
    return (
        _grid_line(world, sprite.x - world.reach_x + 1, world.screen_width),
        _grid_line(world, sprite.x + sprite.width - 1, world.screen_width) + 1,
        _grid_line(world, sprite.y - world.reach_y + 1, world.screen_height),
        _grid_line(world, sprite.y + sprite.height + extra_height - 1, world.screen_height) + 1,
    )


@inline
def _leave_grid(world: World, slot: int) -> None:
    cell = world.cell[slot] - 1
    before = world.grid[cell]
    if before == slot:
        world.grid[cell] = world.neighbour[slot]
        return
    while world.neighbour[before] != slot:
        before = world.neighbour[before]
    world.neighbour[before] = world.neighbour[slot]


@kernel
def _join_grid(world: World, sprite: Sprite) -> None:
    """Meet the gridded sprites that this one overlaps, and take its place among them."""
    if world.cell[sprite.slot]:
        _leave_grid(world, sprite.slot)
    world.reach_x, world.reach_y = max(world.reach_x, sprite.width), max(world.reach_y, sprite.height)
    left, right, top, bottom = grid_area(world, sprite, 0)
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            slot = world.grid[cell]
            while slot:
                if overlap(sprite, world.sprites[slot]):
                    _meet(world, sprite, world.sprites[slot])
                slot = world.neighbour[slot]
    row, column = _grid_line(world, sprite.y, world.screen_height), _grid_line(world, sprite.x, world.screen_width)
    cell = row * world.width + column
    world.neighbour[sprite.slot], world.cell[sprite.slot] = world.grid[cell], cell + 1
    world.grid[cell] = sprite.slot


@kernel
def _empty_grid(world: World) -> None:
    for index in range(len(world.crowd_types)):
        slot = world.rosters[world.crowd_types[index]].first
        while slot:
            world.grid[world.cell[slot] - 1] = 0
            world.cell[slot] = 0
            slot = world.sprites[slot].next


@inline
def _grid_pays(world: World) -> bool:
    crowd = comparisons = 0
    for index in range(len(world.crowd_types)):
        crowd += world.rosters[world.crowd_types[index]].pooled
    if crowd <= GRID_COST:
        return False
    for index in range(len(world.crowd_pairs)):
        pair = world.crowd_pairs[index]
        product = world.rosters[pair.first].pooled * world.rosters[pair.second].pooled
        comparisons += product >> int(pair.first == pair.second)
    return comparisons > GRID_COST * crowd or crowd >= LARGE_CROWD


@inline
def _meet_surroundings(world: World, kind: Kind, sprite: Sprite) -> None:
    if kind.stands:  # testing for contact is what grounds it, so it is a subject whether or not it touches anything
        _mark(world, sprite, kind.subject_groups)
    if kind.fixture_partners:
        _meet_fixtures(world, kind, sprite)


@inline
def _meet_crowd(world: World) -> None:
    world.gridded = _grid_pays(world)
    if not world.gridded:
        for index in range(len(world.crowd_pairs)):
            _meet_pair(world, world.crowd_pairs[index])
        return
    world.reach_x = world.reach_y = 1
    for index in range(len(world.crowd_types)):
        slot = world.rosters[world.crowd_types[index]].first
        while slot:
            _join_grid(world, world.sprites[slot])
            slot = world.sprites[slot].next


@inline
def detect_all(world: World) -> None:
    world.pending, world.remaining, world.running = 0, -1, 0
    for index in range(len(world.colliders)):
        kind, slot = world.kinds[world.colliders[index]], world.rosters[world.colliders[index]].first
        while slot:
            _meet_surroundings(world, kind, world.sprites[slot])
            slot = world.sprites[slot].next
    for index in range(len(world.scout_pairs)):
        _meet_pair(world, world.scout_pairs[index])
    _meet_crowd(world)
    for index in range(len(world.stacked)):
        _meet_stack(world, world.stacked[index])


@kernel
def detect_again(world: World, sprite: Sprite) -> None:
    """Examine a sprite that an effect has moved or made."""
    kind = kind_of(world, sprite)
    in_grid = world.gridded and kind.crowd
    if in_grid:
        _join_grid(world, sprite)
    if not kind.groups & world.remaining:
        return
    _meet_surroundings(world, kind, sprite)
    partners = items(world, kind.partners)
    for index in range(len(partners)):
        if not (in_grid and world.kinds[partners[index]].crowd):
            _meet_list(world, sprite, world.rosters[partners[index]].first)


@inline
def forget_marks(world: World) -> None:
    for index in range(world.touched_count):
        world.sprites[world.touched[index]].touching = 0
        world.pulled[world.touched[index]] = 0
    world.touched_count = 0
    if world.gridded:
        _empty_grid(world)
