"""Best-first search for a win with one random seed, the most novel states first. It can go on over many ticks.

Memory is bounded. Nodes are small, and the states of those that were expanded lie in a ring that overwrites the
oldest. A state that is needed again is played out from its nearest ancestor that is still there.

Duplicates are told by what an agent may observe, which hides headings, cooldowns and timers. So a node's key also holds
how the self-moving sprites last moved and how long ago, and a move that seems to do nothing is held for as long as such
a move has been seen to need.
"""

import math

import numpy as np

from ...engine.actions import NIL
from ...engine.kernels import Span, Struct, entry, f32, f64, flag, i16, i32, i64, kernel, part, u8
from ...engine.kernels.rng import mix
from ...engine.model import LOSS, RUNNING, WIN, Seen, save
from ...engine.observation import hash_observation, observable
from ...learners.mapping.cells import avatar_cell
from ...learners.mapping.heap import Heap, pop, push
from . import tuning
from .novelty import CountTable, Novelty, count, describe_state, note_start, rank
from .plans import MovePlan
from .simulator import Simulator, out_of_budget, pose, restore, step
from .targets import TargetSelector

SEARCHING, SOLVED, EXHAUSTED, FULL = range(4)
INDEX_BITS = 24
PRIORITY_OFFSET, PRIORITY_SCALE = 100.0, 8192  # turn a priority into a positive whole number for the heap
MAX_COUNT = 30000  # fits a node's 16-bit fields


class BestFirstNode(Struct):
    stored_at: i64  # where its state was written, counted over all turns of the ring; -1 if it was not
    key: i64  # the same for duplicates
    motion: i32  # hashes of where the self-moving sprites are, and where they were before that
    last_motion: i32
    parent: i32
    size: i32  # of its state
    layout: i32
    gain: f32  # since the start
    depth: i16  # in ticks
    rank: i16  # how often the rarest fact of its layout had been seen
    repeats: i16  # how often the avatar's pose had been seen in that layout
    action: u8
    rest: u8  # ticks since the self-moving sprites moved


class BestFirstSearch(Struct):
    sim: Simulator
    targets: TargetSelector
    novelty: Novelty
    seen: CountTable
    frontier: Heap
    nodes: Span[BestFirstNode]
    ancestors: Span[i32]  # [longest plan + 1] scratch
    ring: Span[u8]
    start: Span[u8]  # the state that the search begins from

    seed: i64
    exact: flag  # whether only equal states are duplicates; if not, the same pose and layout in the same tick is one
    by_novelty: flag
    max_depth: i32
    greed: f64  # the weight of a node's gain against its novelty

    wait_delay: i32  # the longest that it has taken NIL to change anything
    move_delay: i32  # and another action to move the avatar
    idle_moves: i64

    status: i32
    node_count: i32
    written: i64  # bytes, over all turns of the ring
    deepest: i32
    best: i32  # the node that wins, or else the most promising
    best_value: f64

    def __init__(self, sim: Simulator, targets: TargetSelector, self_moving: Span[flag]) -> None:
        super().__init__(sim=sim, targets=targets, novelty=Novelty(self_moving, len(targets.to_target)))
        self.set(seen=CountTable(2 * tuning.MAX_NODES), nodes=BestFirstNode.array(tuning.MAX_NODES))
        self.frontier = Heap(tuning.MAX_NODES)
        self.set(ancestors=np.zeros(tuning.MAX_PLAN + 1, np.int32), ring=np.zeros(tuning.RING_BYTES, np.uint8))


@entry
def explore(search: BestFirstSearch, plan: MovePlan) -> int:
    """Search on, or from the start if there are no nodes. Put the best line in `plan`, and return the status."""
    if search.node_count == 0:
        _begin(search)
    while search.status == SEARCHING and not out_of_budget(search.sim):
        if search.frontier.count == 0:
            search.status = EXHAUSTED
        elif search.node_count + len(search.sim.actions) > len(search.nodes):
            search.status = FULL
        elif _rebuild_state(search, search.frontier.items[0] & (1 << INDEX_BITS) - 1):
            _expand(search, pop(search.frontier) & (1 << INDEX_BITS) - 1)
    node = search.nodes[search.best]
    plan.length, plan.steer_until = node.depth, 0
    while node.depth:
        parent = search.nodes[node.parent]
        for tick in range(parent.depth, node.depth):
            plan.moves[tick] = node.action
        node = parent
    return search.status


@entry
def line_holds(search: BestFirstSearch, plan: MovePlan) -> bool:
    """Whether the best line ends as well from the state to be decided as from the start of the search."""
    sim, status, gain = search.sim, RUNNING, 0.0
    restore(sim, sim.root)
    for tick in range(plan.length):
        if out_of_budget(sim):
            return False
        if status == RUNNING:
            status = step(sim, plan.moves[tick], search.seed)
            gain += sim.gain
    if search.status == SOLVED:
        return status == WIN
    return status != LOSS and gain > search.nodes[search.best].gain - tuning.GAIN_TOLERANCE


@kernel
def _begin(search: BestFirstSearch) -> None:
    model, root = search.sim.model, search.nodes[0]
    restore(search.sim, search.start)
    search.seen.generation += 1
    search.novelty.counts.generation += 1
    note_start(search.novelty, model)
    root.stored_at, root.gain, root.depth, root.rank, root.repeats = -1, 0, 0, 0, 0
    root.motion = root.last_motion = root.rest = 0
    _observe(search, root)
    root.layout = search.novelty.layout
    search.status, search.node_count, search.written, search.deepest = SEARCHING, 1, 0, 0
    search.best, search.best_value = 0, _expected_value(search, root)
    search.frontier.count = 0
    push(search.frontier, 0)


@kernel
def _is_stored(search: BestFirstSearch, node: BestFirstNode) -> bool:
    return node.depth == 0 or (node.stored_at >= 0 and search.written - node.stored_at <= len(search.ring))


@kernel
def _load_state(search: BestFirstSearch, node: BestFirstNode) -> None:
    ring = search.ring
    restore(search.sim, part(ring, node.stored_at % len(ring), node.size) if node.depth else search.start)


@kernel
def _store(search: BestFirstSearch, node: BestFirstNode) -> None:
    model, room = search.sim.model, len(search.ring) - search.written % len(search.ring)
    if room < model.state.size:
        search.written += room
    node.stored_at, node.size = search.written, model.state.size
    save(model, part(search.ring, search.written % len(search.ring), node.size))
    search.written += node.size


@kernel
def _rebuild_state(search: BestFirstSearch, index: int) -> bool:
    """Bring a node's state into the ring. If the budget runs out on the way, keep what was done and return False."""
    missing = 0
    while not _is_stored(search, search.nodes[index]):
        search.ancestors[missing] = index
        missing += 1
        index = search.nodes[index].parent
    if missing:
        _load_state(search, search.nodes[index])
    while missing:
        missing -= 1
        node = search.nodes[search.ancestors[missing]]
        parent = search.nodes[node.parent]
        if search.sim.ticks + node.depth - parent.depth > search.sim.tick_limit:
            if not _is_stored(search, parent):
                _store(search, parent)
            search.sim.work_limit = 0
            return False
        for _ in range(parent.depth, node.depth):
            step(search.sim, node.action, search.seed)
        stop = missing > 0 and out_of_budget(search.sim)
        if stop or missing & (missing - 1) == 0:  # near ancestors are likely to be needed for its cousins
            _store(search, node)
        if stop:
            return False
    return True


@kernel
def _expand(search: BestFirstSearch, index: int) -> None:
    sim, parent = search.sim, search.nodes[index]
    for choice in range(len(sim.actions)):
        child = search.nodes[search.node_count]
        child.stored_at, child.parent, child.action = -1, index, sim.actions[len(sim.actions) - 1 - choice]
        child.gain, child.depth = parent.gain, parent.depth
        child.motion, child.last_motion, child.rest = parent.motion, parent.last_motion, parent.rest
        _load_state(search, parent)
        status, sprites = _play_edge(search, parent, child)
        if status == WIN:
            search.status, search.best = SOLVED, search.node_count
            search.node_count += 1
            return
        if status != LOSS and _is_new(search, parent, child, sprites):
            _add_node(search, child)


@kernel
def _play_edge(search: BestFirstSearch, parent: BestFirstNode, child: BestFirstNode) -> tuple[int, Span[Seen]]:
    """Play the child's action from its parent's state, and return the status and the sprites that it ends with."""
    model, waits = search.sim.model, child.action == NIL
    before = pose(model, 1)
    ticks = min(1 + parent.repeats // tuning.REPEATS_PER_WAIT, tuning.MAX_EDGE_WAIT) if waits else 1
    status = _play(search, child, ticks)
    sprites = _observe(search, child)
    if not search.exact or child.key != parent.key:
        return status, sprites
    search.idle_moves += 1
    probes = mix(search.idle_moves, 0) % tuning.HOLD_INTERVAL == 0 or search.idle_moves <= tuning.FIRST_HOLDS
    delay = tuning.MAX_HOLD if probes else search.wait_delay if waits else search.move_delay
    last_depth = min(parent.depth + delay, search.max_depth)
    while child.key == parent.key and status == RUNNING and child.depth < last_depth and not out_of_budget(search.sim):
        status = _play(search, child, 1)
        sprites = _observe(search, child)
    if child.key != parent.key and status == RUNNING:
        if waits:
            search.wait_delay = max(search.wait_delay, child.depth - parent.depth)
        elif pose(model, 1) != before:
            search.move_delay = max(search.move_delay, child.depth - parent.depth)
    return status, sprites


@kernel
def _play(search: BestFirstSearch, node: BestFirstNode, ticks: int) -> int:
    status = RUNNING
    for _ in range(min(ticks, search.max_depth - node.depth)):
        if status == RUNNING:
            status = step(search.sim, node.action, search.seed)
            node.gain += search.sim.gain
            node.depth += 1
            node.rest = min(node.rest + search.novelty.any_self_moving, tuning.MAX_HOLD)
    return status


@kernel
def _observe(search: BestFirstSearch, node: BestFirstNode) -> Span[Seen]:
    """Give `node` the key of the model's state."""
    model, sprites = search.sim.model, observable(search.sim.model)
    describe_state(search.novelty, model, sprites)
    if search.exact:
        if search.novelty.motion >> 32 != node.motion:
            node.motion, node.last_motion, node.rest = search.novelty.motion >> 32, node.motion, 0
        node.key = mix(hash_observation(model, sprites), node.last_motion << 8 | node.rest)
    return sprites


@kernel
def _is_new(search: BestFirstSearch, parent: BestFirstNode, child: BestFirstNode, sprites: Span[Seen]) -> bool:
    """Whether the model's state is no duplicate. If it is none, rate its novelty in `child`."""
    model, novelty = search.sim.model, search.novelty
    if search.exact and count(search.seen, child.key):
        return False
    context = mix(novelty.layout, novelty.partition)
    if not search.exact and count(search.seen, mix(mix(context, novelty.shots), pose(model, 1) ^ child.depth)):
        return False
    search.sim.work += search.sim.counts_effort * (len(sprites) // tuning.SPRITES_PER_TICK)
    child.layout, child.rank, child.repeats = novelty.layout, parent.rank, 0
    if search.by_novelty:
        if child.layout != parent.layout:
            child.rank = min(rank(novelty, model, sprites), MAX_COUNT)
        pose_key = mix(context ^ (novelty.shots != 0), pose(model, max(1, model.block // 2)))
        child.repeats = min(count(novelty.counts, pose_key), MAX_COUNT)
    return True


@kernel
def _add_node(search: BestFirstSearch, child: BestFirstNode) -> None:
    value = _expected_value(search, child)
    if value > search.best_value:
        search.best, search.best_value = search.node_count, value
    search.deepest = max(search.deepest, child.depth)
    if child.depth < search.max_depth and search.sim.model.state.size <= len(search.ring):
        staleness = math.log2((1.0 + child.rank) * (1.0 + child.repeats))
        progress = math.copysign(math.log2(1.0 + abs(child.gain)), child.gain)
        priority = staleness - search.greed * progress + tuning.DEPTH_PRIORITY * child.depth
        if child.gain <= 0:
            priority += tuning.DISTANCE_PRIORITY * _distance(search)
        push(search.frontier, int((priority + PRIORITY_OFFSET) * PRIORITY_SCALE) << INDEX_BITS | search.node_count)
    search.node_count += 1


@kernel
def _distance(search: BestFirstSearch) -> int:
    targets = search.targets
    return min(targets.to_target[avatar_cell(search.sim.model)], tuning.MAX_DISTANCE) if targets.has_target else 0


@kernel
def _expected_value(search: BestFirstSearch, node: BestFirstNode) -> float:
    """How good the model's state is as the end of a line that does not win."""
    if search.exact:
        return node.gain - tuning.EXACT_DISTANCE * _distance(search) - tuning.EXACT_DEPTH * node.depth
    gain = node.gain * tuning.NOISY_DISCOUNT ** float(node.depth)
    return gain - tuning.NOISY_DISTANCE * _distance(search) - tuning.NOISY_DEPTH * node.depth
