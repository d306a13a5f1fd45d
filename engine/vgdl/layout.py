"""Laying a level out in memory, and making the models that play it. `rules/state.py` draws the layout."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..actions import NIL
from ..game import SpriteType
from ..kernels.rng import Rng
from ..model import EVENT_BYTES, Collision, Nearest, Seen
from ..pages import untouched_zeros
from .analysis import Analysis
from .description import Description
from .level import VgdlLevel
from .parameters import for_player
from .placing import Placing, place_sprites
from .rules import queries, tick
from .rules.codes import LAST_TICK, MAX_MEETINGS, MAX_SPRITES, MAX_TIMERS, REMEMBERED_ANGLES, SHORTLIST, SPARE_BOXES
from .rules.state import SLOT_BYTES, SpriteData, SpriteList, Timer, WorldHead, WorldOther
from .rules.vectors import LANES
from .rules.world import Box, Meeting, Remembered, World
from .tables import POOLED, Tables

MAX_EVENTS = 256  # kinds of event in one tick
PATH_CACHE_BYTES = 32_000_000
SHORTLIST_ITEMS = 4_000_000  # no further type gets shortlists beyond this
_CACHE_LINE = 64

# Where the parts of a two-player state lie that a one-player state lacks.
OTHER_AT = WorldHead.dtype.itemsize
_OTHER_RNG_AT = OTHER_AT + WorldOther.dtype.itemsize
COUNTERS_AT = _OTHER_RNG_AT + Rng.dtype.itemsize


class Viewpoint(NamedTuple):
    """The side that a model plays."""

    player: int
    actions: np.ndarray  # codes
    other_actions: np.ndarray
    types: Sequence[SpriteType]  # as this side sees them


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


@functools.lru_cache(maxsize=16)
def _cells_by_pixel(cells: int, block: int, step: int) -> np.ndarray:
    return np.arange(0, cells * step, step, dtype=np.int32).repeat(block)


def _scratch_arrays(shapes: dict[str, tuple[int, DTypeLike]]) -> dict[str, np.ndarray]:
    """Arrays in fresh pages, which take no memory until they are used. Each starts on a cache line.

    `np.zeros` would clear the megabytes of a model that was freed, so every variation of a level would hold as much.
    """
    sizes = [_round_up(length * np.dtype(dtype).itemsize, _CACHE_LINE) for length, dtype in shapes.values()]
    pages = untouched_zeros(sum(sizes), np.uint8)
    offsets = itertools.accumulate(sizes, initial=0)
    return {name: np.frombuffer(pages, dtype, length, next(offsets)) for name, (length, dtype) in shapes.items()}


class MemoryLayout:
    """Everything needed to make a model: the tables, and the memory's first contents."""

    def __init__(self, game: Description, level: VgdlLevel, analysis: Analysis, tables: Tables) -> None:
        self._level, self._tables, self._has_other = level, tables, game.players > 1
        self._kinds = tables.kinds.copy()  # it has some columns that depend on the level
        types = level.placements["type"]
        is_kept = ~game.is_avatar[types]
        is_kept[level.avatars] = True
        ranks = tables.slot_ranks[types]
        is_fixed, sprite_count = ranks < POOLED, int(is_kept.sum())
        pooled = (is_kept & ~is_fixed).nonzero()[0]

        self._removable_end = 1 + int((ranks < len(game.types)).sum())
        self._state_slot = 1 + int(is_fixed.sum())
        self._by_type_at = COUNTERS_AT + game.counters * np.int64().itemsize if self._has_other else OTHER_AT
        self._gone_at = _round_up(self._by_type_at + len(game.types) * SpriteList.dtype.itemsize, 8)
        self._gone_end = self._gone_at + _round_up(self._removable_end, 8)
        masks_change = not analysis.removable.isdisjoint(analysis.obstacles) or len(tables.spans["sleepers"]) > 0
        self._masks_end = self._gone_end + masks_change * level.width * level.height * np.int16().itemsize
        pool_start = self._state_slot + _round_up(self._masks_end, SLOT_BYTES) // SLOT_BYTES

        self._most_sprites = MAX_SPRITES + 1 if analysis.created else sprite_count
        redirects = any(rule.effect.name == "updateSpawnType" for rule in game.interactions)
        slots_for_each = 1 + bool(analysis.resources or redirects) + bool(len(tables.spans["trackers"]))
        has_timers = any("timer" in rule.values for rule in game.interactions)
        self._slots = pool_start + self._most_sprites * slots_for_each + MAX_TIMERS * has_timers

        slots = np.zeros(len(types), np.int32)
        fixtures = ranks.argsort(kind="stable")[: self._state_slot - 1]
        slots[fixtures] = np.arange(1, self._state_slot)
        firsts = fixtures[np.diff(types[fixtures], prepend=-1) != 0]
        self._kinds["first_fixture"][types[firsts]] = slots[firsts]
        slots[pooled] = np.arange(pool_start, pool_start + len(pooled))
        self._image = SpriteData.array(pool_start + len(pooled))
        self._image[0]["doomed"] = True
        self._spans = tables.spans | self._place(slots) | {"kinds": self._kinds, "blocked": self._blocked(game)}
        self._spans["shortlists"] = self._shortlists(analysis)
        self._masks(self._image.view(np.uint8)[self._state_slot * SLOT_BYTES :])[:] = self._spans["fixture_masks"]

    def _place(self, slots: np.ndarray) -> dict[str, np.ndarray]:
        """Fill the image, and return the spans that say where the fixtures are."""
        level, state = self._level, self._image.view(np.uint8)[self._state_slot * SLOT_BYTES :]
        head = WorldHead.over(state)
        head.set(next_id=len(slots), pool_end=len(self._image), last_action=NIL, overflowed=level.overflowed)
        placed, stacked = np.zeros((2, self._state_slot), np.int32)
        masks, starts = (
            np.zeros(level.width * level.height, np.int16),
            np.zeros(level.width * level.height + 1, np.int32),
        )
        joint_masks = np.zeros(4 * len(masks), np.int16)
        placing = Placing(placements=level.placements, slots=slots, block=level.block, width=level.width)
        placing.set(state_slot=self._state_slot, prototypes=self._tables.prototypes, kinds=self._kinds)
        placing.set(sprites=self._image, state=head, by_type=self._by_type(state))
        placing.set(fixture_masks=masks, joint_masks=joint_masks, place_starts=starts, placed=placed, stacked=stacked)
        placed_count, stacked_count = place_sprites(placing)
        head.avatar, *others = slots[level.avatars].tolist()
        for slot in others:
            WorldOther.over(state[OTHER_AT:]).set(avatar=slot, last_action=NIL)
            self._image["owner"][slot] = 2
        return {
            "fixture_masks": masks,
            "joint_masks": joint_masks,
            "place_starts": starts,
            "placed": placed[:placed_count],
            "stacked": stacked[:stacked_count],
        }

    def _by_type(self, state: np.ndarray) -> np.ndarray:
        return state[self._by_type_at :][: len(self._tables.kinds) * SpriteList.dtype.itemsize].view(SpriteList.dtype)

    def _masks(self, state: np.ndarray) -> np.ndarray:
        """The cells' masks are part of the state only if they can change."""
        in_state = state[self._gone_end : self._masks_end].view(np.int16)
        return in_state if len(in_state) else self._spans["fixture_masks"]

    def _shortlists(self, analysis: Analysis) -> np.ndarray:
        """For types with many fixtures that chasers are after, so that a chaser need not look at them all."""
        level, kinds, fixtures = self._level, self._kinds, self._image[1 : self._state_slot]
        lists, size = [np.zeros(0, np.int32)], 0
        for name, number in self._tables.chased.items():
            if name not in analysis.pooled and level.census.get(name, 0) > 2 * SHORTLIST and size < SHORTLIST_ITEMS:
                from scipy.spatial import KDTree

                quarry = fixtures[fixtures["type"] == number]
                corners = np.indices((level.height, level.width)).reshape(2, -1).T * level.block
                gaps, nearest = KDTree(np.c_[quarry["y"], quarry["x"]]).query(corners, SHORTLIST + 1, p=1)
                slots = np.sort(quarry["slot"][np.asarray(nearest)[:, :-1]])
                lists.append(np.c_[slots, np.asarray(gaps)[:, -1]].astype(np.int32).ravel())
                kinds["shortlists"][number], size = size, size + len(lists[-1])
        return np.concatenate(lists)

    def _blocked(self, game: Description) -> np.ndarray:
        level = self._level
        blocked = np.zeros((level.height, level.width) if self._tables.finds_paths else (0, 0), np.bool_)
        if blocked.size:
            shown = (name for name, kind in game.types.items() if not for_player(kind.values["hidden"], 0))
            blocks = np.zeros(len(game.types), np.bool_)
            blocks[[self._tables.numbers[name] for name in shown if name in game.values["obs"]]] = True
            blocking = level.placements[blocks[level.placements["type"]]]
            blocked[blocking["row"], blocking["column"]] = True
        return blocked

    def first_state(self) -> bytes:
        """The loaded level, for `queries.begin` to finish."""
        return self._image.view(np.uint8)[self._state_slot * SLOT_BYTES :].tobytes()

    def build(self, viewpoint: Viewpoint, level_key: int) -> World:
        """A new model. Pages of memory that its games never reach are never touched."""
        size = self._slots * SLOT_BYTES + MAX_EVENTS * EVENT_BYTES * (1 + self._has_other)
        scratch = _scratch_arrays({"memory": (size, np.uint8)} | self._scratch())
        memory = scratch.pop("memory")
        slots = memory[: self._slots * SLOT_BYTES]
        slots[: self._image.nbytes] = self._image.view(np.uint8)
        state = memory[self._state_slot * SLOT_BYTES :]
        gone = state[self._gone_at : self._gone_end]
        level = self._level
        return World(
            advance=tick.advance,
            reseed=queries.reseed,
            look=queries.look,
            survey=queries.survey,
            take_stock=queries.take_stock,
            level_key=level_key,
            width=level.width,
            height=level.height,
            block=level.block,
            screen_width=level.width * level.block,
            screen_height=level.height * level.block,
            cell_factor=2**32 // level.block + 1,
            columns=_cells_by_pixel(level.width, level.block, 1),
            row_starts=_cells_by_pixel(level.height, level.block, level.width),
            max_ticks=LAST_TICK + 1,
            first_timeout=self._tables.first_timeout,
            pair_groups=self._tables.collisions.pair_groups,
            spare_boxes=self._tables.spare_boxes,
            actions=viewpoint.actions,
            categories=np.array([kind.category for kind in viewpoint.types], np.uint8),
            memory=state,
            state=WorldHead.over(state),
            by_type=self._by_type(state),
            gone=gone.view(np.bool_),
            sprites=slots.view(SpriteData.dtype),
            timers=slots.view(Timer.dtype),
            inventories=slots.view(np.int32),
            state_slot=self._state_slot,
            removable_end=self._removable_end,
            **self._spans | {"fixture_masks": self._masks(state)} | self._sides(viewpoint, state),
            **scratch,
        )

    def _sides(self, viewpoint: Viewpoint, state: np.ndarray) -> dict[str, Any]:
        """The fields that depend on how many players there are."""
        if not self._has_other:
            return {"other": WorldOther()}
        kinds, types = self._kinds.copy(), viewpoint.types
        kinds["hidden"], kinds["drawn"] = [kind.hidden for kind in types], [kind.drawn for kind in types]
        return {
            "take_side": queries.take_side,
            "has_other": True,
            "player": viewpoint.player,
            "other_actions": viewpoint.other_actions,
            "other": WorldOther.over(state[OTHER_AT:]),
            "other_rng": Rng.over(state[_OTHER_RNG_AT:]),
            "counters": state[COUNTERS_AT : self._by_type_at].view(np.int64),
            "other_raised": Collision.array(MAX_EVENTS + 1),
            "kinds": kinds,
            "surveyed": np.flatnonzero([kind.occurs and not kind.hidden for kind in types]).astype(np.int32),
        }

    def _scratch(self) -> dict[str, tuple[int, DTypeLike]]:
        """The length and type of each array."""
        sprites, types, rules = self._most_sprites + 1, len(self._tables.kinds), len(self._tables.rules)
        boxes = sprites + SPARE_BOXES + LANES
        path_cells = self._spans["blocked"].size
        path_rows = min(path_cells, PATH_CACHE_BYTES // max(path_cells, 1))
        return {
            "raised": (MAX_EVENTS + 1, Collision.dtype),
            "seen": (sprites, Seen.dtype),
            "nearest": (types, Nearest.dtype),
            "stock": (types, np.int32),
            "doomed": (sprites, np.int32),
            "touched": (sprites, np.int32),
            "shifted": (sprites + 1, np.int32),
            "queue": (sprites, np.int64),
            "contacts": (sprites + MAX_MEETINGS, np.int64),
            "boxes": (boxes, Box.dtype),
            "tags": (boxes, np.int64),
            "first_boxes": (types, np.int32),
            "meetings": (MAX_MEETINGS + 1, Meeting.dtype),
            "last_meeting": (self._slots, np.int32),
            "touching": (self._slots, np.int64),
            "gridded": (types, np.int64),
            "moves": (sprites, np.uint8),
            "grid": (self._level.width * self._level.height, np.int32),
            "neighbour": (self._slots, np.int32),
            "cell": (self._slots, np.int32),
            "pulled": (self._slots, np.int64),
            "shielded": (rules, np.int64),
            "fired": (rules, np.int64),
            "paths": (path_rows * path_cells, np.uint8),
            "path_starts": (path_rows, np.int32),
            "frontier": (path_cells, np.int64),
            "directions": (REMEMBERED_ANGLES, Remembered.dtype),
            "angles": (REMEMBERED_ANGLES, Remembered.dtype),
        }
