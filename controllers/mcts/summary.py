"""What is kept of a tree: the root's actions, the expected line and the most visited nodes."""

import math

import numpy as np

from ...engine.kernels import Span, Struct, f64, i32, i64, inline, kernel, u8
from ...engine.kernels.rng import Rng, random_below
from ...learners.mapping.heap import Heap, pop, push
from .settings import MAX_DEPTH
from .tree import NO_CHILDREN, ROOT, SearchTree, TreeNode, branch, credit, extend_scale, most_visited, value_of

MAX_NODES = 256
LEFT_OUT = -1

# A candidate is one number that sorts by visits, then by its parent's place in the summary, then by its choice.
CHOICE_BITS = 8
RANK_BITS = 16
LAST_RANK = (1 << RANK_BITS) - 1


class TreeSummary(Struct):
    codes: Span[u8]  # [actions] the action code of each choice
    action_visits: Span[i64]  # [actions]
    action_values: Span[f64]  # [actions]
    line: Span[u8]  # [depth] action codes
    line_length: i64

    size: i64
    node: Span[i32]  # [MAX_NODES] where each lies in the tree
    choice: Span[u8]  # [MAX_NODES]
    parent: Span[i32]  # [MAX_NODES] these four are those of decision.Tree
    action: Span[u8]
    visits: Span[i32]
    value: Span[f64]

    candidates: Heap  # [MAX_NODES · actions] negated, so that the most visited comes first

    def __init__(self, codes: np.ndarray) -> None:
        super().__init__(codes=codes, action_visits=np.zeros(len(codes), np.int64), action_values=np.zeros(len(codes)))
        self.set(line=np.zeros(MAX_DEPTH, np.uint8), value=np.zeros(MAX_NODES), candidates=Heap(MAX_NODES * len(codes)))
        node, parent, visits = np.zeros((3, MAX_NODES), np.int32)
        choice, action = np.zeros((2, MAX_NODES), np.uint8)
        self.set(node=node, parent=parent, visits=visits, choice=choice, action=action)


@kernel
def summarise(summary: TreeSummary, tree: SearchTree, rng: Rng) -> None:
    for choice in range(tree.actions):
        child = tree.nodes[tree.nodes[ROOT].children + choice]
        summary.action_visits[choice] = child.visits
        summary.action_values[choice] = _known_value(tree, child)
    _find_line(summary, tree, random_below(rng, tree.actions))
    _list_nodes(summary, tree)


@kernel
def absorb(tree: SearchTree, other: SearchTree, summary: TreeSummary) -> None:
    """Add to `tree` the statistics of the nodes in `other`'s summary. That uses the summary up, and ends the search."""
    extend_scale(tree, other.lowest, other.highest)
    tree.depth = max(tree.depth, other.depth)
    for place in range(summary.size):
        source = other.nodes[summary.node[place]]
        twin = ROOT
        if place > 0:
            parent = summary.node[summary.parent[place]]
            fits = parent != LEFT_OUT and branch(tree, tree.nodes[parent])
            twin = tree.nodes[parent].children + summary.choice[place] if fits else LEFT_OUT
        summary.node[place] = twin
        if twin != LEFT_OUT:
            credit(tree, tree.nodes[twin], source.visits, source.total, source.endings)


@inline
def _known_value(tree: SearchTree, node: TreeNode) -> float:
    return value_of(tree, node) if node.visits else math.nan


@kernel
def _find_line(summary: TreeSummary, tree: SearchTree, first: int) -> None:
    """Follow the most visited children. The first is the move to play."""
    node = tree.nodes[ROOT]
    summary.line_length = 0
    while node.children != NO_CHILDREN:
        choice = most_visited(tree, node, first)
        summary.line[summary.line_length] = summary.codes[choice]
        summary.line_length += 1
        node = tree.nodes[node.children + choice]


@kernel
def _list_nodes(summary: TreeSummary, tree: SearchTree) -> None:
    """The root, its children, and then always the most visited child of a node that is listed."""
    summary.size = summary.candidates.count = 0
    _list_node(summary, tree, ROOT, -1, 0)
    _offer_children(summary, tree, 0)
    for _ in range(summary.candidates.count):
        _list_best_candidate(summary, tree)
    offered = 1
    while summary.size < len(summary.node):
        while offered < summary.size:
            _offer_children(summary, tree, offered)
            offered += 1
        if summary.candidates.count == 0:
            break
        _list_best_candidate(summary, tree)


@kernel
def _list_best_candidate(summary: TreeSummary, tree: SearchTree) -> None:
    rank = LAST_RANK - (-pop(summary.candidates) & LAST_RANK)
    parent, choice = rank >> CHOICE_BITS, rank & (1 << CHOICE_BITS) - 1
    _list_node(summary, tree, tree.nodes[summary.node[parent]].children + choice, parent, choice)


@inline
def _list_node(summary: TreeSummary, tree: SearchTree, node: int, parent: int, choice: int) -> None:
    place = summary.size
    summary.size += 1
    summary.node[place], summary.parent[place] = node, parent
    summary.choice[place], summary.action[place] = choice, summary.codes[choice]
    summary.visits[place], summary.value[place] = tree.nodes[node].visits, _known_value(tree, tree.nodes[node])


@kernel
def _offer_children(summary: TreeSummary, tree: SearchTree, place: int) -> None:
    children = tree.nodes[summary.node[place]].children
    if children != NO_CHILDREN:
        for choice in range(tree.actions):
            visits = tree.nodes[children + choice].visits
            if visits:
                push(summary.candidates, -(visits << RANK_BITS | LAST_RANK - (place << CHOICE_BITS | choice)))
