"""Best-first search for a win on one throw of the rng, newest states first, which can go on over many ticks.

Memory is bounded. Nodes are small, and the states of those that were expanded lie in a ring that overwrites the
oldest. A state that is needed again is played out from its nearest ancestor that is still there.

Duplicates are told by what an agent may observe, which hides headings, cooldowns and timers. So a node's key also holds
how the restless sprites last moved and how long ago, and a move that seems to do nothing is held for as long as such
a move has been seen to need.
"""

import math

from ...engine.actions import NIL
from ...engine.kernels import Span, Struct, entry, f32, f64, flag, i16, i32, i64, kernel, part, u8
from ...engine.kernels.rng import mix
from ...engine.model import LOSS, RUNNING, WIN, Seen, save
from ...engine.observation import hash_observation, observable
from .heap import Heap, pop, push
from .novelty import Novelty, Tally, count, note_start, rank, view
from .plans import Plan
from .simulator import Simulator, avatar_cell, pose, restore, spent, step
from .targets import Compass

SEARCHING, SOLVED, EXHAUSTED, FULL = range(4)
INDEX_BITS = 24
LONGEST_WAIT = 6  # ticks in one edge
GAIN_DISCOUNT = 0.99
LONGEST_DELAY = 64  # ticks in which nothing is seen to change, after which nothing is expected to
FIRST_PROBES, PROBE_EVERY = 16, 64  # of the moves that seem to do nothing, these first, then one in so many, are held


class Node(Struct):
    stored_at: i64  # where its state was written, counted over all turns of the ring; -1 if it was not
    key: i64  # the same for duplicates
    motion: i32  # hashes of where the restless sprites are, and where they were before that
    last_motion: i32
    parent: i32
    size: i32  # of its state
    layout: i32
    gain: f32  # since the start
    depth: i16  # in ticks
    rank: i16  # of its layout
    repeats: i16  # of its spot
    action: u8
    rest: u8  # ticks since the restless sprites moved


class Explorer(Struct):
    sim: Simulator
    compass: Compass
    novelty: Novelty
    seen: Tally
    frontier: Heap
    nodes: Span[Node]
    lineage: Span[i32]  # [longest plan + 1] scratch
    ring: Span[u8]
    start: Span[u8]  # the state that the search begins from

    seed: i64
    exact: flag  # whether only equal states are duplicates; if not, the same spot in the same tick is one
    by_novelty: flag
    most_depth: i32
    greed: f64  # how much staler a state may be for having gained more

    wait_delay: i32  # the longest that it has taken NIL to change anything
    move_delay: i32  # and another action to move the avatar
    idle_moves: i64

    status: i32
    node_count: i32
    written: i64  # bytes, over all turns of the ring
    deepest: i32
    best: i32  # the node that wins, or else the most promising
    best_promise: f64


@entry
def explore(explorer: Explorer, plan: Plan) -> int:
    """Search on, or from the start if there are no nodes. Put the best line in `plan`, and return the status."""
    if explorer.node_count == 0:
        _begin(explorer)
    while explorer.status == SEARCHING and not spent(explorer.sim):
        if explorer.frontier.count == 0:
            explorer.status = EXHAUSTED
        elif explorer.node_count + len(explorer.sim.actions) > len(explorer.nodes):
            explorer.status = FULL
        elif _recall(explorer, explorer.frontier.items[0] & (1 << INDEX_BITS) - 1):
            _expand(explorer, pop(explorer.frontier) & (1 << INDEX_BITS) - 1)
    node = explorer.nodes[explorer.best]
    plan.length, plan.steer_until = node.depth, 0
    while node.depth:
        parent = explorer.nodes[node.parent]
        for tick in range(parent.depth, node.depth):
            plan.moves[tick] = node.action
        node = parent
    return explorer.status


@entry
def line_holds(explorer: Explorer, plan: Plan) -> bool:
    """Whether the best line ends as well from the state to be decided as from the start of the search."""
    sim, status, gain = explorer.sim, RUNNING, 0.0
    restore(sim, sim.root)
    for tick in range(plan.length):
        if spent(sim):
            return False
        if status == RUNNING:
            status = step(sim, plan.moves[tick], explorer.seed)
            gain += sim.gain
    if explorer.status == SOLVED:
        return status == WIN
    return status != LOSS and gain > explorer.nodes[explorer.best].gain - 0.001


@kernel
def _begin(explorer: Explorer) -> None:
    model, root = explorer.sim.model, explorer.nodes[0]
    restore(explorer.sim, explorer.start)
    explorer.seen.era += 1
    explorer.novelty.counts.era += 1
    note_start(explorer.novelty, model)
    root.stored_at, root.gain, root.depth, root.rank, root.repeats = -1, 0, 0, 0, 0
    root.motion = root.last_motion = root.rest = 0
    _observe(explorer, root)
    root.layout = explorer.novelty.layout
    explorer.status, explorer.node_count, explorer.written, explorer.deepest = SEARCHING, 1, 0, 0
    explorer.best, explorer.best_promise = 0, _promise(explorer, root)
    explorer.frontier.count = 0
    push(explorer.frontier, 0)


@kernel
def _is_kept(explorer: Explorer, node: Node) -> bool:
    return node.depth == 0 or (node.stored_at >= 0 and explorer.written - node.stored_at <= len(explorer.ring))


@kernel
def _resume(explorer: Explorer, node: Node) -> None:
    ring = explorer.ring
    restore(explorer.sim, part(ring, node.stored_at % len(ring), node.size) if node.depth else explorer.start)


@kernel
def _keep(explorer: Explorer, node: Node) -> None:
    model, room = explorer.sim.model, len(explorer.ring) - explorer.written % len(explorer.ring)
    if room < model.state.size:
        explorer.written += room
    node.stored_at, node.size = explorer.written, model.state.size
    save(model, part(explorer.ring, explorer.written % len(explorer.ring), node.size))
    explorer.written += node.size


@kernel
def _recall(explorer: Explorer, index: int) -> bool:
    """Bring a node's state into the ring. If the budget runs out on the way, keep what was done and return False."""
    missing = 0
    while not _is_kept(explorer, explorer.nodes[index]):
        explorer.lineage[missing] = index
        missing += 1
        index = explorer.nodes[index].parent
    if missing:
        _resume(explorer, explorer.nodes[index])
    while missing:
        missing -= 1
        node = explorer.nodes[explorer.lineage[missing]]
        for _ in range(explorer.nodes[node.parent].depth, node.depth):
            step(explorer.sim, node.action, explorer.seed)
        stop = missing > 0 and spent(explorer.sim)
        if stop or missing & (missing - 1) == 0:  # near ancestors are likely to be needed for its cousins
            _keep(explorer, node)
        if stop:
            return False
    return True


@kernel
def _expand(explorer: Explorer, index: int) -> None:
    sim, parent = explorer.sim, explorer.nodes[index]
    for choice in range(len(sim.actions)):
        child = explorer.nodes[explorer.node_count]
        child.stored_at, child.parent, child.action = -1, index, sim.actions[len(sim.actions) - 1 - choice]
        child.gain, child.depth = parent.gain, parent.depth
        child.motion, child.last_motion, child.rest = parent.motion, parent.last_motion, parent.rest
        _resume(explorer, parent)
        status, sprites = _play_edge(explorer, parent, child)
        if status == WIN:
            explorer.status, explorer.best = SOLVED, explorer.node_count
            explorer.node_count += 1
            return
        if status != LOSS and _is_new(explorer, parent, child, sprites):
            _admit(explorer, child)


@kernel
def _play_edge(explorer: Explorer, parent: Node, child: Node) -> tuple[int, Span[Seen]]:
    """Play the child's action from its parent's state, and return the status and the sprites that it ends with."""
    model, waits = explorer.sim.model, child.action == NIL
    before = pose(model, 1)
    status = _play(explorer, child, min(1 + parent.repeats // 4, LONGEST_WAIT) if waits else 1)
    sprites = _observe(explorer, child)
    if not explorer.exact or child.key != parent.key:
        return status, sprites
    explorer.idle_moves += 1
    probes = mix(explorer.idle_moves, 0) % PROBE_EVERY == 0 or explorer.idle_moves <= FIRST_PROBES
    delay = LONGEST_DELAY if probes else explorer.wait_delay if waits else explorer.move_delay
    last_depth = min(parent.depth + delay, explorer.most_depth)
    while child.key == parent.key and status == RUNNING and child.depth < last_depth and not spent(explorer.sim):
        status = _play(explorer, child, 1)
        sprites = _observe(explorer, child)
    if child.key != parent.key and status == RUNNING:
        if waits:
            explorer.wait_delay = max(explorer.wait_delay, child.depth - parent.depth)
        elif pose(model, 1) != before:
            explorer.move_delay = max(explorer.move_delay, child.depth - parent.depth)
    return status, sprites


@kernel
def _play(explorer: Explorer, node: Node, ticks: int) -> int:
    status = RUNNING
    for _ in range(min(ticks, explorer.most_depth - node.depth)):
        if status == RUNNING:
            status = step(explorer.sim, node.action, explorer.seed)
            node.gain += explorer.sim.gain
            node.depth += 1
            node.rest = min(node.rest + explorer.novelty.any_restless, LONGEST_DELAY)
    return status


@kernel
def _observe(explorer: Explorer, node: Node) -> Span[Seen]:
    """Give `node` the key of the model's state."""
    model, sprites = explorer.sim.model, observable(explorer.sim.model)
    view(explorer.novelty, model, sprites)
    if explorer.exact:
        if explorer.novelty.motion >> 32 != node.motion:
            node.motion, node.last_motion, node.rest = explorer.novelty.motion >> 32, node.motion, 0
        node.key = mix(hash_observation(model, sprites), node.last_motion << 8 | node.rest)
    return sprites


@kernel
def _is_new(explorer: Explorer, parent: Node, child: Node, sprites: Span[Seen]) -> bool:
    """Whether the model's state is no duplicate. If it is none, rate its novelty in `child`."""
    model, novelty = explorer.sim.model, explorer.novelty
    if explorer.exact and count(explorer.seen, child.key):
        return False
    setting = mix(novelty.layout, novelty.stage)
    if not explorer.exact and count(explorer.seen, mix(mix(setting, novelty.shots), pose(model, 1) ^ child.depth)):
        return False
    explorer.sim.work += len(sprites) // 64
    child.layout, child.rank, child.repeats = novelty.layout, parent.rank, 0
    if explorer.by_novelty:
        if child.layout != parent.layout:
            child.rank = min(rank(novelty, model, sprites), 30000)
        spot = mix(setting ^ (novelty.shots != 0), pose(model, max(1, model.block // 2)))
        child.repeats = min(count(novelty.counts, spot), 30000)
    return True


@kernel
def _admit(explorer: Explorer, child: Node) -> None:
    promise = _promise(explorer, child)
    if promise > explorer.best_promise:
        explorer.best, explorer.best_promise = explorer.node_count, promise
    explorer.deepest = max(explorer.deepest, child.depth)
    if child.depth < explorer.most_depth and explorer.sim.model.state.size <= len(explorer.ring):
        staleness = math.log2((1.0 + child.rank) * (1.0 + child.repeats))
        progress = math.copysign(math.log2(1.0 + abs(child.gain)), child.gain)
        priority = staleness - explorer.greed * progress + 0.0002 * child.depth
        if child.gain <= 0:
            priority += 0.002 * _distance(explorer)
        push(explorer.frontier, int((priority + 100.0) * 8192) << INDEX_BITS | explorer.node_count)
    explorer.node_count += 1


@kernel
def _distance(explorer: Explorer) -> int:
    return min(explorer.compass.field[avatar_cell(explorer.sim.model)], 200) if explorer.compass.aiming else 0


@kernel
def _promise(explorer: Explorer, node: Node) -> float:
    """How good the model's state is as the end of a line that does not win."""
    if explorer.exact:
        return node.gain - 0.001 * _distance(explorer) - 0.00001 * node.depth
    return node.gain * GAIN_DISCOUNT ** float(node.depth) - 0.01 * _distance(explorer) - 0.0001 * node.depth
