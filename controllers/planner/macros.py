"""Macro-actions: walk to the edge of the region and touch or shoot what lies there, then wait for the world to settle.

Which types can be walked over, and which are worth touching or shooting, is learned from how the macros turn out. It
only decides what is tried: every macro is simulated, so a wrong belief costs time but never gives a wrong plan.
"""

import numpy as np

from ...engine.actions import NIL, USE
from ...engine.kernels import Span, Struct, flag, i32, i64, inline, kernel, u8
from ...engine.kernels.rng import random_below
from ...engine.model import RUNNING, Seen
from ...engine.observation import observable
from ...engine.pages import untouched_zeros
from ...learners.mapping.cells import offset
from ...learners.mapping.contacts import on_shot, on_touch
from . import tuning
from .plans import offered
from .regions import ALL_TYPES, BORDER, IN_REGION, TYPE_BITS, RegionMap, beside, cell_of, hash_state, type_bit
from .simulator import Simulator, out_of_budget, pose
from .tree import LineNode, LineTree, extend

TOUCH, SHOOT, WAIT = range(3)
UNFINISHED = -1  # in place of a status: the budget ran out, or the line grew too long
NO_TYPE = TYPE_BITS  # the type that a wait, a shot at nothing or a step off the screen is aimed at


class Macro(Struct):
    stand: i32  # the cell to walk to
    target: i32  # the cell that is touched or shot
    direction: u8
    kind: u8
    type: u8  # the first in the target that matters


class MacroRecord(Struct):
    """How one kind of macro has turned out, on one type and in one context."""

    offers: i32
    tries: i32
    effects: i32  # tries that changed anything, or that took the avatar somewhere
    passes: i32  # tries in which the avatar walked on to the sprite, and nothing else happened
    surprises: i32  # tries that it survived, and in which anything else happened


class MacroSet(Struct):
    """The macros of one state, and what has been learned for choosing them."""

    sim: Simulator
    items: Span[Macro]
    count: i32
    records: Span[MacroRecord]  # [contexts by hash, kinds, types and NO_TYPE]
    stood_on: Span[i64]  # [avatar types] the types that it has shared a cell with
    route: Span[u8]  # [cells] scratch
    breadth: i32  # the number of shots at nothing, and a factor for trying what has seldom had an effect
    period: i32  # the ticks after which the idle world repeats
    settled: flag  # whether the last macro that was played left a world that repeats

    def __init__(self, sim: Simulator, cells: int, types: int) -> None:
        super().__init__(sim=sim, items=Macro.array(12 * cells + 1), stood_on=np.zeros(types, np.int64))
        self.set(records=untouched_zeros(tuning.CONTEXT_SLOTS * 3 * (NO_TYPE + 1), MacroRecord.dtype))
        self.set(route=np.zeros(cells, np.uint8))


@inline
def record_of(macros: MacroSet, context: int, kind: int, sprite_type: int) -> MacroRecord:
    return macros.records[((context & tuning.CONTEXT_SLOTS - 1) * 3 + kind) * (NO_TYPE + 1) + sprite_type]


@kernel
def passable_types(macros: MacroSet, context: int) -> int:
    """The types that the model's avatar has stood on with no collision, or has always walked over with no effect."""
    knowledge, avatar = macros.sim.knowledge, macros.sim.model.state.avatar_type
    passable = 0
    for kind in range(knowledge.types):
        record = record_of(macros, context, TOUCH, kind % TYPE_BITS)
        if on_touch(knowledge, avatar, kind).contacts == 0:
            passable |= macros.stood_on[avatar] & type_bit(kind)
        elif record.passes >= tuning.PASSES_TO_TRUST * (1 + record.surprises):
            passable |= type_bit(kind)
    return passable


@kernel
def list_macros(macros: MacroSet, level: RegionMap, passable: int) -> None:
    """List the macros that are worth trying in the model's state, whose map is `level`."""
    sim, here = macros.sim, level.order[0]
    shoots = offered(sim, USE)
    shootable = _shootable_types(macros, level.context, passable) if shoots else 0
    macros.count = 0
    for index in range(level.size):
        cell = level.order[index]
        for direction in range(4):
            target = beside(level, cell, direction)
            if not level.cells[target] & IN_REGION and offered(sim, direction):
                off_screen = level.cells[target] & BORDER != 0  # which may lead somewhere
                _offer(macros, level, TOUCH, cell, direction, cell if off_screen else target, ~passable)
            while shoots and not level.cells[target] & (IN_REGION | BORDER | shootable):
                target = beside(level, target, direction)
            if level.cells[target] & shootable:
                _offer(macros, level, SHOOT, cell, direction, target, shootable)
    for _ in range(shoots * min(macros.breadth, 4 * level.size)):  # USE may also build or drop something
        cell = level.order[random_below(sim.rng, level.size)]
        _offer(macros, level, SHOOT, cell, random_below(sim.rng, 4), cell, 0)
    _offer(macros, level, WAIT, here, 0, here, 0)


@kernel
def _shootable_types(macros: MacroSet, context: int, passable: int) -> int:
    """The types that the avatar's shots have met, and obstacles that have hardly been shot at."""
    shootable = 0
    for kind in range(macros.sim.knowledge.types):
        untried = record_of(macros, context, SHOOT, kind % TYPE_BITS).tries < tuning.FIRST_SHOTS
        if on_shot(macros.sim.knowledge, kind).contacts or (untried and not passable & type_bit(kind)):
            shootable |= type_bit(kind)
    return shootable


@kernel
def _offer(macros: MacroSet, level: RegionMap, kind: int, stand: int, direction: int, target: int, types: int) -> None:
    """Add a macro if it often has an effect on one of the `types` in its target. If not, add it ever more seldom."""
    types &= level.cells[target] & ALL_TYPES
    chosen, promising = NO_TYPE, False
    for bit in range(TYPE_BITS):
        if types >> bit == 0 or promising:
            break
        if types >> bit & 1:
            chosen, promising = bit, _is_promising(record_of(macros, level.context, kind, bit))
    record = record_of(macros, level.context, kind, chosen)
    record.offers = min(record.offers + 1, 1 << 30)
    if _is_promising(record) or record.tries * record.tries < tuning.FUTILE_TRIES * macros.breadth * record.offers:
        macro = macros.items[macros.count]
        macro.stand, macro.target, macro.direction, macro.kind, macro.type = stand, target, direction, kind, chosen
        macros.count += 1


@inline
def _is_promising(record: MacroRecord) -> bool:
    return record.effects * tuning.TRIES_PER_EFFECT > record.tries


@kernel
def play_macro(macros: MacroSet, tree: LineTree, node: LineNode, level: RegionMap, macro: Macro) -> int:
    """Add the macro's moves to `node`, and return the status. `level` is the map of the state that it begins in."""
    model, direction = macros.sim.model, macro.direction
    if macro.kind == WAIT:
        return _hold(tree, node, NIL, tuning.MACRO_WAIT)
    dx, dy = offset(direction)
    behind = macro.stand - dy * level.stride - dx
    run_up = macro.kind == SHOOT and level.cells[behind] & IN_REGION != 0  # to arrive facing the target
    status = _walk(macros, tree, node, level, behind if run_up else macro.stand)
    if status == RUNNING and run_up:
        status = _press(tree, node, direction)
    if status != RUNNING or cell_of(model, model.state.avatar_x, model.state.avatar_y) != macro.stand:
        return status
    if macro.kind == TOUCH:
        return _press(tree, node, direction)
    if (model.state.avatar_dx != dx or model.state.avatar_dy != dy) and offered(macros.sim, direction):
        status = _hold(tree, node, direction, 1)
    return _hold(tree, node, USE, 1) if status == RUNNING else status


@kernel
def _walk(macros: MacroSet, tree: LineTree, node: LineNode, level: RegionMap, cell: int) -> int:
    """Walk to a cell of the region by a shortest way. Stop at a step that does not end where the map expects."""
    model, steps, status = macros.sim.model, 0, RUNNING
    while cell != level.order[0]:
        macros.route[steps] = level.entered_by[cell]
        cell -= beside(level, 0, level.entered_by[cell])
        steps += 1
    while steps and status == RUNNING and cell == cell_of(model, model.state.avatar_x, model.state.avatar_y):
        steps -= 1
        status = _press(tree, node, macros.route[steps]) if offered(macros.sim, macros.route[steps]) else RUNNING
        cell = beside(level, cell, macros.route[steps])
    return status


@kernel
def _press(tree: LineTree, node: LineNode, direction: int) -> int:
    """Hold a direction until the avatar is in the next cell, or something stops it or takes it elsewhere."""
    model, state = tree.sim.model, tree.sim.model.state
    dx, dy = offset(direction)
    x, y, status = state.avatar_x, state.avatar_y, RUNNING
    goal = ((x * abs(dx) + y * abs(dy) + model.block // 2) // model.block * (dx + dy) + 1) * model.block
    for _ in range(tuning.MAX_PRESS):
        before = pose(model, 1)
        status = _hold(tree, node, direction, 1)
        arrived = state.avatar_x * dx + state.avatar_y * dy >= goal
        carried = abs(state.avatar_x - x) + abs(state.avatar_y - y) >= model.block
        if status != RUNNING or arrived or carried or (state.event_count and pose(model, 1) == before):
            break
    return status


@kernel
def settle(macros: MacroSet, tree: LineTree, node: LineNode, level: RegionMap) -> tuple[int, Span[Seen]]:
    """Wait until the world repeats, or for MAX_SETTLE ticks. Return the status and the sprites, and hash the state."""
    model, period, first = macros.sim.model, macros.period, node.depth
    status = _hold(tree, node, NIL, -node.depth % period)
    sprites = observable(model)
    hash_state(level, model, sprites)
    macros.settled = False
    while status == RUNNING and not macros.settled and node.depth - first < tuning.MAX_SETTLE:
        before, place, waited = level.layout, pose(model, 1), node.depth - first
        status = _hold(tree, node, NIL, period * (1 + waited // (tuning.SETTLE_STEPS * period)))
        sprites = observable(model)
        hash_state(level, model, sprites)
        lingers = level.shots > 0 and waited < tuning.SHOT_LIFE
        macros.settled = level.layout == before and pose(model, 1) == place and not lingers
    return status, sprites


@kernel
def _hold(tree: LineTree, node: LineNode, action: int, ticks: int) -> int:
    for _ in range(ticks):
        if node.depth >= tree.max_depth or out_of_budget(tree.sim):
            return UNFINISHED
        status = extend(tree, node, action)
        if status != RUNNING:
            return status
    return RUNNING
