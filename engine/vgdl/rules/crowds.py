"""Comparing pooled sprites in a tick that has given up the box list.

Two types are not compared until their first rule is due, by which time most steps into walls have been undone. Few
sprites are compared directly, and many through the grid.
"""

from ...kernels import apart, inline
from .cells import ensure_gridded, enter_grid, fixtures_under, grid_area, is_gridded, open_grid
from .geometry import overlap, overlaps_box, shares_rows
from .marks import meet, triggers
from .rows import Kind
from .state import SpriteData
from .world import World, is_overloaded, items

# What the grid costs for each sprite, in direct comparisons.
ENTRY_COST, LOOKUP_COST = 3, 8


@inline
def _meet_list(world: World, sprite: SpriteData, slot: int) -> None:
    x, y, width, height = sprite.x, sprite.y, sprite.width, sprite.height
    while slot:
        other = world.sprites[slot]
        if shares_rows(other, y, height) and overlaps_box(other, x, y, width, height) and slot != sprite.slot:
            meet(world, sprite, other)
        slot = other.next


@inline
def _meet_gridded(world: World, sprite: SpriteData) -> None:
    left, right, top, bottom = grid_area(world, sprite, 0)
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            slot = world.grid[cell]
            while slot:
                if overlap(sprite, world.sprites[slot]) and slot != sprite.slot:
                    meet(world, sprite, world.sprites[slot])
                slot = world.neighbour[slot]


@apart
def _detect_through_grid(world: World, few: int, many: int) -> None:
    enters = few == many and not is_gridded(world, many)
    if enters:
        open_grid(world, many)
    ensure_gridded(world, many)
    slot = world.by_type[few].first
    while slot and not is_overloaded(world):
        _meet_gridded(world, world.sprites[slot])
        if enters:
            enter_grid(world, world.sprites[slot])
        slot = world.sprites[slot].next


@inline
def grid_pays(seekers: int, sought: int, same: bool) -> bool:
    return (seekers * sought) >> int(same) > seekers * LOOKUP_COST + sought * ENTRY_COST


@inline
def _detect_pair(world: World, first: int, second: int) -> None:
    """Compare two pooled types, which may be the same."""
    few, many = (first, second) if world.by_type[first].pooled <= world.by_type[second].pooled else (second, first)
    if grid_pays(world.by_type[few].pooled, world.by_type[many].pooled, few == many):
        _detect_through_grid(world, few, many)
        return
    slot, swept_bit = world.by_type[few].first, world.state.asleep & world.kinds[many].swept_bit
    while slot:
        sprite = world.sprites[slot]
        slot = sprite.next
        if not swept_bit or fixtures_under(world, sprite) & swept_bit:
            _meet_list(world, sprite, slot if few == many else world.by_type[many].first)


@apart
def detect_partners(world: World, kind: Kind, sprite: SpriteData) -> None:
    partners = items(world, kind.partners)
    begun, in_grid = ~(-2 << world.group), False
    for index in range(len(partners)):
        other = partners[index]
        groups = triggers(world, sprite.type, other) | triggers(world, other, sprite.type)
        if groups & begun and groups & world.remaining:
            if is_gridded(world, other):
                in_grid = True
            else:
                world.work += world.by_type[other].pooled
                _meet_list(world, sprite, world.by_type[other].first)
    if in_grid:
        _meet_gridded(world, sprite)


@apart
def detect_pairs(world: World, group: int) -> None:
    """Compare the pairs of types whose first rule is in this group."""
    for index in range(world.pair_starts[group], world.pair_starts[group + 1]):
        pair = world.pairs[index]
        if world.by_type[pair.first].pooled and world.by_type[pair.second].pooled:
            _detect_pair(world, pair.first, pair.second)
