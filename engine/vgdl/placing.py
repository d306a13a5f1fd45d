"""The compiled part of laying a level out: making its sprites, and listing its fixtures cell by cell."""

from ..kernels import Const, Span, Struct, entry, i16, i32, inline
from .rules.rows import Kind
from .rules.state import SpriteData, SpriteList, WorldHead


class Placement(Struct):
    """One sprite that a level places."""

    type: i32
    column: i32
    row: i32


class Placing(Struct):
    placements: Span[Placement]  # in order of creation
    slots: Span[i32]  # for each of them, or 0 for an avatar that is no player's, which is made and removed at once
    block: Const[i32]
    width: Const[i32]
    state_slot: Const[i32]
    prototypes: Span[SpriteData]
    kinds: Span[Kind]
    # To be filled. World has the same fields.
    sprites: Span[SpriteData]
    state: WorldHead
    by_type: Span[SpriteList]
    fixture_masks: Span[i16]
    joint_masks: Span[i16]
    place_starts: Span[i32]
    placed: Span[i32]
    stacked: Span[i32]


@entry
def place_sprites(placing: Placing) -> tuple[int, int]:
    """Returns how much of `placed` and of `stacked` it has filled."""
    for index in range(len(placing.placements)):
        if placing.slots[index]:
            _make(placing, index)
        placing.by_type[placing.placements[index].type].made_before = True
    for exact_type in range(len(placing.kinds)):
        if not placing.by_type[exact_type].pooled:
            placing.by_type[exact_type].last = 0
    _list_fixtures(placing)
    _join_masks(placing)
    return placing.place_starts[len(placing.fixture_masks)], _list_stacked(placing)


@inline
def _make(placing: Placing, index: int) -> None:
    """Make one sprite, and chain it to the others of its type."""
    placement, slot, block = placing.placements[index], placing.slots[index], placing.block
    placing.sprites[slot] = placing.prototypes[placement.type]
    sprite, others = placing.sprites[slot], placing.by_type[placement.type]
    sprite.slot, sprite.id, sprite.fixed, sprite.eldest = slot, index, slot < placing.state_slot, not others.made_before
    sprite.x = sprite.last_x = placement.column * block
    sprite.y = sprite.last_y = placement.row * block
    sprite.last_width, sprite.last_height = (block, block) if sprite.eldest else (sprite.width, sprite.height)
    if others.last:
        placing.sprites[others.last].next, sprite.previous = slot, others.last
    elif not sprite.fixed:
        others.first = slot
    others.last = slot
    others.count += 1
    others.pooled += not sprite.fixed
    placing.state.population += 1


@inline
def _cell_of(placing: Placing, fixture: SpriteData) -> int:
    return fixture.y // placing.block * placing.width + fixture.x // placing.block


@inline
def _list_fixtures(placing: Placing) -> None:
    """A counting sort, by cell, of the fixtures that can collide."""
    starts = placing.place_starts
    for slot in range(1, placing.state_slot):
        bit, cell = placing.kinds[placing.sprites[slot].type].fixture_bit, _cell_of(placing, placing.sprites[slot])
        placing.fixture_masks[cell] |= bit
        starts[cell] += bit != 0
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for slot in range(placing.state_slot - 1, 0, -1):
        if placing.kinds[placing.sprites[slot].type].fixture_bit:
            cell = _cell_of(placing, placing.sprites[slot])
            starts[cell] -= 1
            placing.placed[starts[cell]] = slot


@inline
def _join_masks(placing: Placing) -> None:
    masks, width = placing.fixture_masks, placing.width
    for down in range(2 * len(masks) // width - 1):
        top, bottom = down // 2 * width, (down + 1) // 2 * width
        for across in range(2 * width - 1):
            left, right = across // 2, (across + 1) // 2
            mask = masks[top + left] | masks[top + right] | masks[bottom + left] | masks[bottom + right]
            placing.joint_masks[2 * width * down + across] = mask


@inline
def _list_stacked(placing: Placing) -> int:
    count, placed, starts = 0, placing.placed, placing.place_starts
    for cell in range(len(placing.fixture_masks)):
        for place in range(starts[cell], starts[cell + 1]):
            own = placing.sprites[placed[place]].type
            has_twin = place > starts[cell] and placing.sprites[placed[place - 1]].type == own
            has_twin |= place + 1 < starts[cell + 1] and placing.sprites[placed[place + 1]].type == own
            others = placing.fixture_masks[cell] & ~(0 if has_twin else placing.kinds[own].fixture_bit)
            if others & placing.kinds[own].fixture_partners:
                placing.stacked[count] = placed[place]
                count += 1
    return count
