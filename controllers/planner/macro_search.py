"""Best-first search over macro-actions, for worlds that stand still or repeat while the avatar waits.

A node is a settled state, and two are duplicates if they differ only in where the avatar stands in one region. Several
queues order the same nodes, each by another mix of novelty and progress, and take turns (Röger and Helmert, 2010). A
node's novelty is the count of the rarest fact that its macro changed, such as a type that came to a cell or left it. It
is counted apart for each degree of progress, as in best-first width search (Lipovetzky and Geffner, 2017).
"""

import math

import numpy as np

from ...engine import Game
from ...engine.kernels import Span, Struct, copy, entry, f32, f64, flag, i32, i64, inline, kernel, part, u8
from ...engine.kernels.rng import mix
from ...engine.model import NO_HIDDEN, RUNNING, WIN, Seen, look
from ...engine.observation import observable
from ...engine.pages import untouched_zeros
from ...learners.mapping.contacts import on_touch
from ...learners.mapping.heap import Heap, pop
from ...learners.mapping.tuning import WALL_BLOCK_RATE
from . import tuning
from .macros import (
    SHOOT,
    TOUCH,
    UNFINISHED,
    Macro,
    MacroSet,
    list_macros,
    passable_types,
    play_macro,
    record_of,
    settle,
)
from .novelty import count, signed_log
from .plans import MovePlan
from .regions import (
    ALL_TYPES,
    IN_REGION,
    RegionMap,
    beside,
    cell_of,
    count_obstacles,
    draw_border,
    flood_region,
    hash_state,
    place_sprites,
    type_bit,
)
from .simulator import Simulator, out_of_budget
from .tree import (
    EXHAUSTED,
    FULL,
    SEARCHING,
    LineNode,
    LineTree,
    begin_child,
    can_grow,
    enqueue,
    first_in,
    has_room,
    keep_child,
    least_priority,
    load_state,
    plant_root,
    rebuild_state,
    write_best_line,
)

EXPANDED = 0x80  # in a node's visits, whose low bits stand for the queues that have tried its new macros


class MacroQueue(Struct):
    frontier: Heap
    greed: f64  # bits of staleness that are forgiven for each doubling of the gain
    directness: f64  # and for each obstacle fewer on the way to the types that the avatar has not met
    by_stage: flag  # whether novelty is counted apart for each stage, rather than for each degree of progress
    work: i64  # that its nodes have cost


class MacroTraits(Struct):
    stage: i32  # its nearest ancestor that made progress, or itself
    stage_rank: f32  # bits: how many stages had made the same progress before that one
    obstacles: u8
    visits: u8
    settled: flag


class MacroSearch(Struct):
    sim: Simulator
    tree: LineTree
    macros: MacroSet
    queues: Span[MacroQueue]
    traits: Span[MacroTraits]  # [nodes]
    ignored: Span[flag]  # [types] those that the maps leave out, since they never settle
    parent_map: RegionMap
    child_map: RegionMap
    background: Span[i64]  # [cells] the border, and the sprites that are the same in every state
    changes: Span[i64]  # scratch: the facts that a macro changed
    present: i64  # the types at the start
    changeable: i64  # the types that have been seen to leave a cell

    expanding: i32  # the node whose macros are being tried
    turn: i32  # the queue that chose it
    next_macro: i32
    retried: flag  # whether the budget has already run out once in that macro

    def __init__(self, tree: LineTree, game: Game) -> None:
        super().__init__(sim=tree.sim, tree=tree, ignored=np.zeros(len(game.types), bool))
        self.parent_map, self.child_map = (RegionMap(game.width, game.height, self.ignored) for _ in range(2))
        cells = len(self.parent_map.cells)
        self.macros = MacroSet(tree.sim, cells, len(game.types))
        queues = MacroQueue.array(len(tuning.MACRO_QUEUES))
        self.set(queues=queues, traits=untouched_zeros(tuning.MAX_MACRO_NODES, MacroTraits.dtype))
        self._queues = [MacroQueue.over(queues[index : index + 1]) for index in range(len(queues))]
        for queue, (greed, directness, by_stage) in zip(self._queues, tuning.MACRO_QUEUES, strict=True):
            queue.set(frontier=Heap(tuning.MAX_MACRO_NODES), greed=greed, directness=directness, by_stage=by_stage)
        self.set(background=np.zeros(cells, np.int64), changes=np.zeros(tuning.MAX_CHANGES, np.int64))


@entry
def explore_macros(search: MacroSearch, plan: MovePlan) -> int:
    """Search on, or from the start if there are no nodes. Put the best line in `plan`, and return the status."""
    tree, sim = search.tree, search.sim
    if tree.node_count == 0:
        search.macros.breadth = 1
        _begin(search)
    while tree.status == SEARCHING and not out_of_budget(sim):
        before = sim.work
        if not has_room(tree, 1) or tree.node_count == len(search.traits):
            tree.status = FULL
        elif search.next_macro == search.macros.count:
            _choose_node(search)
        else:
            finished = _try_macro(search, search.macros.items[search.next_macro])
            search.next_macro += finished or search.retried
            search.retried = not (finished or search.retried)
        search.queues[search.turn].work += sim.work - before
    write_best_line(tree, plan)
    return tree.status


@kernel
def _begin(search: MacroSearch) -> None:
    model, level, background = search.sim.model, search.parent_map, search.background
    plant_root(search.tree)
    draw_border(level)
    copy(background, level.cells)
    place_sprites(search.child_map, background, model, observable(model))
    place_sprites(level, background, model, look(model, NO_HIDDEN))
    search.present = 0
    for cell in range(len(background)):
        background[cell] |= level.cells[cell] & ~search.child_map.cells[cell]
        search.present |= level.cells[cell] & ALL_TYPES
    root = search.traits[0]
    root.stage, root.stage_rank, root.obstacles, root.visits, root.settled = 0, 0, 255, 0, True
    search.tree.best_value = search.next_macro = search.macros.count = 0
    for turn in range(len(search.queues)):
        search.queues[turn].work = search.queues[turn].frontier.count = 0
        enqueue(search.queues[turn].frontier, 0, 0.0)


@kernel
def _choose_node(search: MacroSearch) -> None:
    """List the macros of the first node in the queue that has cost least.

    A queue's first visit to a node tries only the macros that are new to that queue. The rest wait for a second.
    """
    tree, queues, turn = search.tree, search.queues, -1
    for other in range(len(queues)):
        if queues[other].frontier.count and (turn < 0 or queues[other].work < queues[turn].work):
            turn = other
    if turn < 0:
        tree.status = EXHAUSTED
        if search.macros.breadth < tuning.MAX_BREADTH:
            search.macros.breadth *= tuning.BREADTH_GROWTH
            _begin(search)
        return
    frontier, search.turn = queues[turn].frontier, turn
    index, priority = first_in(frontier), least_priority(frontier)
    traits = search.traits[index]
    if traits.visits & EXPANDED or tree.nodes[index].depth >= tree.max_depth:
        pop(frontier)
    elif rebuild_state(tree, index):
        pop(frontier)
        _list_macros_of(search, index)
        if traits.visits >> turn & 1:
            traits.visits = EXPANDED
        else:
            traits.visits |= 1 << turn
            _keep_new_macros(search, _partition(queues[turn], search.parent_map, tree.nodes[index], traits))
            enqueue(frontier, index, priority + tuning.SECOND_VISIT)


@kernel
def _list_macros_of(search: MacroSearch, index: int) -> None:
    model, level = search.sim.model, search.parent_map
    load_state(search.tree, search.tree.nodes[index])
    sprites = observable(model)
    hash_state(level, model, sprites)
    passable, _ = _map_region(search, level, sprites)
    list_macros(search.macros, level, passable)
    search.expanding, search.next_macro = index, 0


@kernel
def _map_region(search: MacroSearch, level: RegionMap, sprites: Span[Seen]) -> tuple[int, int]:
    """Map the model's state. Return the passable types, and a hash of the region."""
    model, state = search.sim.model, search.sim.model.state
    place_sprites(level, search.background, model, sprites)
    here = cell_of(model, state.avatar_x, state.avatar_y)
    search.macros.stood_on[state.avatar_type] |= level.cells[here] & ALL_TYPES
    passable = passable_types(search.macros, level.context)
    search.sim.work += search.sim.counts_effort * (len(level.cells) // tuning.MAPPED_CELLS_PER_TICK)
    return passable, flood_region(level, here, passable)


@kernel
def _keep_new_macros(search: MacroSearch, partition: int) -> None:
    """Drop the macros that this partition has seen with the same types in and around their target."""
    macros, level, kept = search.macros, search.parent_map, 0
    for index in range(macros.count):
        macro = macros.items[index]
        key = mix(partition, macro.target << 8 | (4 if macro.kind == SHOOT else macro.direction))
        key = mix(key, level.cells[macro.target] & ALL_TYPES)
        for direction in range(4):
            key = mix(key, level.cells[beside(level, macro.target, direction)] & ALL_TYPES)
        if count(search.tree.counts, key) == 0:
            macros.items[kept] = macro
            kept += 1
    macros.count = kept


@kernel
def _try_macro(search: MacroSearch, macro: Macro) -> bool:
    """Add the child that a macro leads to, unless it is lost or a duplicate. Return False if the budget ran out."""
    tree, level = search.tree, search.child_map
    node = begin_child(tree, search.expanding)
    status = play_macro(search.macros, tree, node, search.parent_map, macro)
    if status == RUNNING:
        status, sprites = settle(search.macros, tree, node, level)
        if status == RUNNING and _had_effect(search, macro):
            passable, region = _map_region(search, level, sprites)
            if count(tree.seen, mix(mix(level.context, level.layout), region)) == 0:
                _add_node(search, node, passable)
    if status == WIN:
        keep_child(tree, 0.0)
    record_of(search.macros, search.parent_map.context, macro.kind, macro.type).tries += status != UNFINISHED
    return status != UNFINISHED or node.depth >= tree.max_depth


@kernel
def _had_effect(search: MacroSearch, macro: Macro) -> bool:
    """Whether the macro has changed the world or taken the avatar out of its region. Its record learns which."""
    before, after, model = search.parent_map, search.child_map, search.sim.model
    here = cell_of(model, model.state.avatar_x, model.state.avatar_y)
    changed = after.layout != before.layout or after.context != before.context
    left = not before.cells[here] & IN_REGION
    record = record_of(search.macros, before.context, macro.kind, macro.type)
    record.effects += left or (changed and search.traits[search.expanding].settled)
    if macro.kind == TOUCH:
        record.passes += here == macro.target and not changed
        record.surprises += here != macro.target or changed
    return changed or left


@kernel
def _add_node(search: MacroSearch, node: LineNode, passable: int) -> None:
    tree, level = search.tree, search.child_map
    parent, traits = search.traits[search.expanding], search.traits[tree.node_count]
    changes = _list_changes(search)
    walls, unmet = _walls_and_unmet(search, passable)
    traits.obstacles = min(count_obstacles(level, passable, walls, unmet), 254)
    traits.stage, traits.stage_rank, traits.visits = parent.stage, parent.stage_rank, 0
    traits.settled = search.macros.settled
    if _gain_level(node) > _gain_level(tree.nodes[search.expanding]) or traits.obstacles < parent.obstacles:
        earlier = count(tree.counts, mix(level.context, _gain_level(node) << 8 | traits.obstacles))
        traits.stage, traits.stage_rank = tree.node_count, math.log2(1.0 + earlier)
    if can_grow(tree, node):
        haste = -tuning.HASTE * math.log2(1.0 - node.depth / tree.max_depth)
        for turn in range(len(search.queues)):
            queue = search.queues[turn]
            priority = _staleness(search, _partition(queue, level, node, traits), changes)
            priority += queue.directness * traits.obstacles - queue.greed * signed_log(node.gain)
            priority += queue.by_stage * traits.stage_rank + haste
            enqueue(queue.frontier, tree.node_count, priority)
    keep_child(tree, node.gain - tuning.EXACT_DEPTH * node.depth)


@kernel
def _list_changes(search: MacroSearch) -> Span[i64]:
    """The facts by which the child differs: a type that came to a cell or left it, or a cell that joined the region."""
    before, after, changes, found = search.parent_map.cells, search.child_map.cells, search.changes, 0
    for cell in range(len(before)):
        came, went = after[cell] & ~before[cell] & (ALL_TYPES | IN_REGION), before[cell] & ~after[cell] & ALL_TYPES
        if (came | went) and found + 2 <= len(changes):
            search.changeable |= went
            changes[found] = mix(came, cell)
            found += came != 0
            changes[found] = mix(went, ~cell)
            found += went != 0
    return part(changes, 0, found)


@kernel
def _staleness(search: MacroSearch, partition: int, changes: Span[i64]) -> float:
    """Count the facts, and return the bits of the rarest one's count. With no facts, the partition is counted."""
    least = count(search.tree.counts, partition)
    for index in range(len(changes)):
        least = min(least, count(search.tree.counts, partition ^ changes[index]))
    return math.log2(1.0 + least)


@kernel
def _walls_and_unmet(search: MacroSearch, passable: int) -> tuple[int, int]:
    """The types that block the avatar and have never gone away, and those that it has not yet met."""
    knowledge, walls, unmet = search.sim.knowledge, 0, 0
    for kind in range(knowledge.types):
        touch = on_touch(knowledge, search.sim.model.state.avatar_type, kind)
        walls |= type_bit(kind) * (touch.blocks > WALL_BLOCK_RATE)
        unmet |= type_bit(kind) * (touch.contacts == 0)
    return walls & ~search.changeable, unmet & search.present & ~passable


@inline
def _gain_level(node: LineNode) -> int:
    return int(node.gain * tuning.GAIN_LEVELS)


@inline
def _partition(queue: MacroQueue, level: RegionMap, node: LineNode, traits: MacroTraits) -> int:
    """A hash of the progress that this queue cares for."""
    if queue.by_stage:
        return mix(level.context, ~traits.stage)
    progress = (queue.greed > 0) * (2 * _gain_level(node) + 1) << 10 | (queue.directness > 0) * (traits.obstacles + 1)
    return mix(level.context, progress)
