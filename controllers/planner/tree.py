"""The tree that both best-first searches grow: each node is a few moves on from its parent, all played with one seed.

Memory is bounded. Nodes are small, and the states of those that were expanded lie in a ring that overwrites the
oldest. A state that is needed again is played out from its nearest ancestor that is still there.
"""

import numpy as np

from ...engine.kernels import Span, Struct, entry, f32, f64, i16, i32, i64, inline, kernel, part, u8
from ...engine.model import LOSS, RUNNING, WIN, save
from ...engine.pages import untouched_zeros
from ...learners.mapping.heap import Heap, push
from . import tuning
from .novelty import CountTable
from .plans import MovePlan
from .simulator import Simulator, out_of_budget, out_of_time, restore, step

SEARCHING, SOLVED, EXHAUSTED, FULL = range(4)
INDEX_BITS = 24
PRIORITY_OFFSET, PRIORITY_SCALE = 1000.0, 8192  # turn a priority into a positive whole number for a heap


class LineNode(Struct):
    stored_at: i64  # where its state was written, counted over all turns of the ring; -1 if it was not
    parent: i32
    size: i32  # of its state
    moves_at: i32  # its move in tick t, counted from the start, is at this place + t of the tree's moves
    gain: f32  # since the start
    depth: i16  # in ticks


class LineTree(Struct):
    sim: Simulator
    seen: CountTable  # of states, to tell duplicates
    counts: CountTable  # of facts, to rate novelty
    nodes: Span[LineNode]
    moves: Span[u8]
    ancestors: Span[i32]  # [longest plan + 1] scratch
    ring: Span[u8]
    start: Span[u8]  # the state that the search begins from
    seed: i64
    max_depth: i32

    status: i32
    node_count: i32
    move_count: i32
    written: i64  # bytes, over all turns of the ring
    deepest: i32
    best: i32  # the node that wins, or else the most promising
    best_value: f64

    def __init__(self, sim: Simulator) -> None:
        super().__init__(sim=sim, seen=CountTable(2 * tuning.MAX_NODES), counts=CountTable(tuning.MAX_NODES))
        self.set(
            nodes=untouched_zeros(tuning.MAX_NODES, LineNode.dtype),
            moves=untouched_zeros(tuning.MAX_MOVES, np.uint8),
            ancestors=np.zeros(tuning.MAX_PLAN + 1, np.int32),
            ring=untouched_zeros(tuning.RING_BYTES, np.uint8),
        )


@kernel
def plant_root(tree: LineTree) -> None:
    """Empty the tree but for its root, and leave the model in the root's state."""
    restore(tree.sim, tree.start)
    tree.seen.generation += 1
    tree.counts.generation += 1
    root = tree.nodes[0]
    root.stored_at, root.gain, root.depth = -1, 0, 0
    tree.status, tree.node_count, tree.move_count, tree.written, tree.deepest, tree.best = SEARCHING, 1, 0, 0, 0, 0


@inline
def has_room(tree: LineTree, children: int) -> bool:
    return tree.node_count + children <= len(tree.nodes) and tree.move_count + tuning.MAX_PLAN <= len(tree.moves)


@inline
def begin_child(tree: LineTree, index: int) -> LineNode:
    """The next node, with no moves yet. The model is put in the state of its parent, which must be in the ring."""
    parent, child = tree.nodes[index], tree.nodes[tree.node_count]
    child.stored_at, child.parent, child.gain, child.depth = -1, index, parent.gain, parent.depth
    child.moves_at = tree.move_count - parent.depth
    load_state(tree, parent)
    return child


@kernel
def extend(tree: LineTree, child: LineNode, action: int) -> int:
    """Add a move to the child, play it, and return the status."""
    status = step(tree.sim, action, tree.seed)
    tree.moves[child.moves_at + child.depth] = action
    child.gain += tree.sim.gain
    child.depth += 1
    return status


@kernel
def keep_child(tree: LineTree, value: float) -> None:
    """Make the child part of the tree, with its `value` as the end of a line. If it has won, the search is over."""
    child = tree.nodes[tree.node_count]
    if tree.sim.model.state.status == WIN:
        tree.status = SOLVED
    if tree.status == SOLVED or value > tree.best_value:
        tree.best, tree.best_value = tree.node_count, value
    tree.deepest = max(tree.deepest, child.depth)
    tree.move_count = child.moves_at + child.depth
    tree.node_count += 1


@inline
def can_grow(tree: LineTree, child: LineNode) -> bool:
    return child.depth < tree.max_depth and tree.sim.model.state.size <= len(tree.ring)


@inline
def enqueue(frontier: Heap, index: int, priority: float) -> None:
    push(frontier, int((priority + PRIORITY_OFFSET) * PRIORITY_SCALE) << INDEX_BITS | index)


@inline
def first_in(frontier: Heap) -> int:
    """The node of least priority."""
    return frontier.items[0] & (1 << INDEX_BITS) - 1


@inline
def least_priority(frontier: Heap) -> float:
    return (frontier.items[0] >> INDEX_BITS) / PRIORITY_SCALE - PRIORITY_OFFSET


@kernel
def write_best_line(tree: LineTree, plan: MovePlan) -> None:
    node = tree.nodes[tree.best]
    plan.length, plan.steer_until = node.depth, 0
    while node.depth:
        parent = tree.nodes[node.parent]
        for tick in range(parent.depth, node.depth):
            plan.moves[tick] = tree.moves[node.moves_at + tick]
        node = parent


@entry
def line_holds(tree: LineTree, plan: MovePlan) -> bool:
    """Whether the best line ends as well from the state to be decided as from the start of the search."""
    sim, status, gain = tree.sim, RUNNING, 0.0
    restore(sim, sim.root)
    for tick in range(plan.length):
        if out_of_budget(sim):
            return False
        if status == RUNNING:
            status = step(sim, plan.moves[tick], tree.seed)
            gain += sim.gain
    if tree.status == SOLVED:
        return status == WIN
    return status != LOSS and gain > tree.nodes[tree.best].gain - tuning.GAIN_TOLERANCE


@kernel
def _is_stored(tree: LineTree, node: LineNode) -> bool:
    return node.depth == 0 or (node.stored_at >= 0 and tree.written - node.stored_at <= len(tree.ring))


@kernel
def load_state(tree: LineTree, node: LineNode) -> None:
    ring = tree.ring
    restore(tree.sim, part(ring, node.stored_at % len(ring), node.size) if node.depth else tree.start)


@kernel
def _store(tree: LineTree, node: LineNode) -> None:
    model, room = tree.sim.model, len(tree.ring) - tree.written % len(tree.ring)
    if room < model.state.size:
        tree.written += room
    node.stored_at, node.size = tree.written, model.state.size
    save(model, part(tree.ring, tree.written % len(tree.ring), node.size))
    tree.written += node.size


@kernel
def rebuild_state(tree: LineTree, index: int) -> bool:
    """Bring a node's state into the ring. If the budget runs out on the way, keep what was done and return False."""
    sim, missing = tree.sim, 0
    while not _is_stored(tree, tree.nodes[index]):
        tree.ancestors[missing] = index
        missing += 1
        index = tree.nodes[index].parent
    if missing:
        load_state(tree, tree.nodes[index])
    while missing:
        missing -= 1
        node = tree.nodes[tree.ancestors[missing]]
        parent = tree.nodes[node.parent]
        if sim.ticks + node.depth - parent.depth > sim.tick_limit:
            if not _is_stored(tree, parent):
                _store(tree, parent)
            sim.work_limit = 0
            return False
        for tick in range(parent.depth, node.depth):
            if out_of_time(sim):
                return False
            step(sim, tree.moves[node.moves_at + tick], tree.seed)
        stop = missing > 0 and out_of_budget(sim)
        if stop or missing & (missing - 1) == 0:  # near ancestors are likely to be needed for its cousins
            _store(tree, node)
        if stop:
            return False
    return True
