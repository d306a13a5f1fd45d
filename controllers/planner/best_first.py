"""Best-first search for a win, move by move, the most novel states first. It can go on over many ticks.

Duplicates are told by what an agent may observe, which hides headings, cooldowns and timers. So a node's key also holds
how the self-moving sprites last moved and how long ago, and a move that seems to do nothing is held for as long as such
a move has been seen to need.
"""

import math

from ...engine.actions import NIL
from ...engine.kernels import Span, Struct, entry, f64, flag, i16, i32, i64, kernel, u8
from ...engine.kernels.rng import mix
from ...engine.model import LOSS, RUNNING, WIN, Seen
from ...engine.observation import hash_observation, observable
from ...engine.pages import untouched_zeros
from ...learners.mapping.cells import avatar_cell
from ...learners.mapping.heap import Heap, pop
from . import tuning
from .novelty import Novelty, count, describe_state, note_start, rank, signed_log
from .plans import MovePlan
from .simulator import Simulator, out_of_budget, pose
from .targets import TargetSelector
from .tree import (
    EXHAUSTED,
    FULL,
    SEARCHING,
    LineNode,
    LineTree,
    begin_child,
    can_grow,
    enqueue,
    extend,
    first_in,
    has_room,
    keep_child,
    plant_root,
    rebuild_state,
    write_best_line,
)

MAX_COUNT = 30000  # fits a node's 16-bit fields


class NodeTraits(Struct):
    """What tells a node from its duplicates, and how novel it is."""

    key: i64  # the same for duplicates
    motion: i32  # hashes of where the self-moving sprites are, and where they were before that
    last_motion: i32
    layout: i32
    rank: i16  # how often the rarest fact of its layout had been seen
    repeats: u8  # how often the avatar's pose had been seen in that layout, up to 255
    rest: u8  # ticks since the self-moving sprites moved


class BestFirstSearch(Struct):
    sim: Simulator
    tree: LineTree
    targets: TargetSelector
    novelty: Novelty
    frontier: Heap
    traits: Span[NodeTraits]  # [nodes]

    exact: flag  # whether only equal states are duplicates; if not, the same pose and layout in the same tick is one
    by_novelty: flag
    greed: f64  # the weight of a node's gain against its novelty

    wait_delay: i32  # the longest that it has taken NIL to change anything
    move_delay: i32  # and another action to move the avatar
    idle_moves: i64

    def __init__(self, tree: LineTree, targets: TargetSelector, self_moving: Span[flag]) -> None:
        super().__init__(sim=tree.sim, tree=tree, targets=targets, frontier=Heap(tuning.MAX_NODES))
        self.novelty = Novelty(tree.counts, self_moving, len(targets.to_target))
        self.set(traits=untouched_zeros(tuning.MAX_NODES, NodeTraits.dtype))


@entry
def explore(search: BestFirstSearch, plan: MovePlan) -> int:
    """Search on, or from the start if there are no nodes. Put the best line in `plan`, and return the status."""
    tree = search.tree
    if tree.node_count == 0:
        _begin(search)
    while tree.status == SEARCHING and not out_of_budget(search.sim):
        if search.frontier.count == 0:
            tree.status = EXHAUSTED
        elif not has_room(tree, len(search.sim.actions)):
            tree.status = FULL
        elif rebuild_state(tree, first_in(search.frontier)):
            index = first_in(search.frontier)
            pop(search.frontier)
            _expand(search, index)
    write_best_line(tree, plan)
    return tree.status


@kernel
def _begin(search: BestFirstSearch) -> None:
    plant_root(search.tree)
    note_start(search.novelty, search.sim.model)
    root = search.traits[0]
    root.rank = root.repeats = root.motion = root.last_motion = root.rest = 0
    _observe(search, root)
    root.layout = search.novelty.layout
    search.tree.best_value = _expected_value(search, search.tree.nodes[0])
    search.frontier.count = 0
    enqueue(search.frontier, 0, 0.0)


@kernel
def _expand(search: BestFirstSearch, index: int) -> None:
    tree, actions, parent = search.tree, search.sim.actions, search.traits[index]
    for choice in range(len(actions)):
        node, child = begin_child(tree, index), search.traits[tree.node_count]
        child.motion, child.last_motion, child.rest = parent.motion, parent.last_motion, parent.rest
        status, sprites = _play_edge(search, node, parent, child, actions[len(actions) - 1 - choice])
        if status == WIN:
            keep_child(tree, 0.0)
            return
        if status != LOSS and _is_new(search, node, parent, child, sprites):
            _add_node(search, node, child)


@kernel
def _play_edge(
    search: BestFirstSearch, node: LineNode, parent: NodeTraits, child: NodeTraits, action: int
) -> tuple[int, Span[Seen]]:
    """Play `action` from the parent's state, and return the status and the sprites that it ends with."""
    model, waits, first = search.sim.model, action == NIL, node.depth
    before = pose(model, 1)
    ticks = min(1 + parent.repeats // tuning.REPEATS_PER_WAIT, tuning.MAX_EDGE_WAIT) if waits else 1
    status = _play(search, node, child, action, ticks)
    sprites = _observe(search, child)
    if not search.exact or child.key != parent.key:
        return status, sprites
    search.idle_moves += 1
    probes = mix(search.idle_moves, 0) % tuning.HOLD_INTERVAL == 0 or search.idle_moves <= tuning.FIRST_HOLDS
    delay = tuning.MAX_HOLD if probes else search.wait_delay if waits else search.move_delay
    last_depth = min(first + delay, search.tree.max_depth)
    while child.key == parent.key and status == RUNNING and node.depth < last_depth and not out_of_budget(search.sim):
        status = _play(search, node, child, action, 1)
        sprites = _observe(search, child)
    if child.key != parent.key and status == RUNNING:
        if waits:
            search.wait_delay = max(search.wait_delay, node.depth - first)
        elif pose(model, 1) != before:
            search.move_delay = max(search.move_delay, node.depth - first)
    return status, sprites


@kernel
def _play(search: BestFirstSearch, node: LineNode, traits: NodeTraits, action: int, ticks: int) -> int:
    status = RUNNING
    for _ in range(min(ticks, search.tree.max_depth - node.depth)):
        if status == RUNNING:
            status = extend(search.tree, node, action)
            traits.rest = min(traits.rest + search.novelty.any_self_moving, tuning.MAX_HOLD)
    return status


@kernel
def _observe(search: BestFirstSearch, traits: NodeTraits) -> Span[Seen]:
    """Give `traits` the key of the model's state."""
    model, sprites = search.sim.model, observable(search.sim.model)
    describe_state(search.novelty, model, sprites)
    if search.exact:
        if search.novelty.motion >> 32 != traits.motion:
            traits.motion, traits.last_motion, traits.rest = search.novelty.motion >> 32, traits.motion, 0
        traits.key = mix(hash_observation(model, sprites), traits.last_motion << 8 | traits.rest)
    return sprites


@kernel
def _is_new(
    search: BestFirstSearch, node: LineNode, parent: NodeTraits, child: NodeTraits, sprites: Span[Seen]
) -> bool:
    """Whether the model's state is no duplicate. If it is none, rate its novelty in `child`."""
    model, novelty, seen = search.sim.model, search.novelty, search.tree.seen
    if search.exact and count(seen, child.key):
        return False
    context = mix(novelty.layout, novelty.partition)
    if not search.exact and count(seen, mix(mix(context, novelty.shots), pose(model, 1) ^ node.depth)):
        return False
    search.sim.work += search.sim.counts_effort * (len(sprites) // tuning.SPRITES_PER_TICK)
    child.layout, child.rank, child.repeats = novelty.layout, parent.rank, 0
    if search.by_novelty:
        if child.layout != parent.layout:
            child.rank = min(rank(novelty, model, sprites), MAX_COUNT)
        pose_key = mix(context ^ (novelty.shots != 0), pose(model, max(1, model.block // 2)))
        child.repeats = min(count(novelty.counts, pose_key), 255)
    return True


@kernel
def _add_node(search: BestFirstSearch, node: LineNode, traits: NodeTraits) -> None:
    if can_grow(search.tree, node):
        staleness = math.log2((1.0 + traits.rank) * (1.0 + traits.repeats))
        priority = staleness - search.greed * signed_log(node.gain) + tuning.DEPTH_PRIORITY * node.depth
        if node.gain <= 0:
            priority += tuning.DISTANCE_PRIORITY * _distance(search)
        enqueue(search.frontier, search.tree.node_count, priority)
    keep_child(search.tree, _expected_value(search, node))


@kernel
def _distance(search: BestFirstSearch) -> int:
    targets = search.targets
    return min(targets.to_target[avatar_cell(search.sim.model)], tuning.MAX_DISTANCE) if targets.has_target else 0


@kernel
def _expected_value(search: BestFirstSearch, node: LineNode) -> float:
    """How good the model's state is as the end of a line that does not win."""
    if search.exact:
        return node.gain - tuning.EXACT_DISTANCE * _distance(search) - tuning.EXACT_DEPTH * node.depth
    gain = node.gain * tuning.NOISY_DISCOUNT ** float(node.depth)
    return gain - tuning.NOISY_DISTANCE * _distance(search) - tuning.NOISY_DEPTH * node.depth
