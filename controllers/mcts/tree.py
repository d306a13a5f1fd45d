"""An open-loop search tree: a node stands for a sequence of actions, whatever states they lead to.

An action is here a *choice*: a position in `Game.actions`, and so among a node's children.
"""

import functools
import math
from typing import Any

import numpy as np

from ...engine.kernels import (
    Const,
    Span,
    Struct,
    clear,
    f32,
    f64,
    i16,
    i32,
    i64,
    inline,
    kernel,
    part,
    pick,
    prefetch,
    shift_right,
)
from ...engine.kernels.rng import Rng, random_below, random_bits

ROOT = 0
NO_CHILDREN = 0  # the root is nobody's child

TABULATED_VISITS = 2**16
TERMS_AHEAD = 8  # a node reads the table in order, over many play-outs, which the processor does not notice
NOISE_BITS = 10  # of each child's tie-breaker, all from one draw
NOISE_STEP = 2.0**-48


class TreeNode(Struct):
    total: f64  # of the play-outs' rewards
    inverse_sqrt_visits: f64
    visits: i32
    endings: i32  # wins less losses
    children: i32  # the first of one node for each action, or NO_CHILDREN
    untried: i16  # children with no visit
    kept: i16  # the number of its state, as `kept_states.py` describes


class VisitTerms(Struct):
    """Functions of a count of visits, which are quicker to look up than to work out."""

    sqrt_log: Const[f64]
    inverse_sqrt: Const[f64]


class SearchTree(Struct):
    nodes: Span[TreeNode]
    priors: Span[f32]  # [nodes] the probability of the action that leads to each; empty if there are none
    actions: Const[i64]
    exploration: Const[f64]
    ending_weight: Const[f64]
    size: i64
    depth: i64
    lowest: f64  # of all rewards
    highest: f64
    scale: f64  # reward · scale + offset maps those two to 0 and 1
    offset: f64
    terms: Const[Span[VisitTerms]]  # [TABULATED_VISITS]

    def __init__(self, **fields: Any) -> None:
        super().__init__(terms=_visit_terms(), **fields)


@functools.cache
def _visit_terms() -> np.ndarray:
    terms, visits = VisitTerms.array(TABULATED_VISITS), range(1, TABULATED_VISITS)
    terms["sqrt_log"][1:] = np.sqrt(np.fromiter(map(math.log, visits), float))  # NumPy's own varies by processor
    terms["inverse_sqrt"][1:] = 1.0 / np.sqrt(np.arange(1, TABULATED_VISITS))
    return terms


@kernel
def reset(tree: SearchTree) -> None:
    """Start again from a root with untried children."""
    clear(tree.nodes[ROOT])
    tree.size, tree.depth = 1, 0
    tree.lowest, tree.highest = math.inf, -math.inf
    tree.scale, tree.offset = 0.0, 0.5
    branch(tree, tree.nodes[ROOT])


@inline
def branch(tree: SearchTree, node: TreeNode) -> bool:
    """Make sure that `node` has children. False if it has none and the tree is full."""
    if node.children != NO_CHILDREN:
        return True
    if tree.size + tree.actions > len(tree.nodes):
        return False
    clear(part(tree.nodes, tree.size, tree.actions))
    node.children, node.untried = tree.size, tree.actions
    tree.size += tree.actions
    return True


@inline
def expand(tree: SearchTree, node: TreeNode, rng: Rng) -> int:
    """Take one of the untried children at random."""
    skip = random_below(rng, node.untried)
    node.untried -= 1
    chosen = 0
    for choice in range(tree.actions):
        skip -= tree.nodes[node.children + choice].visits == 0
        chosen += skip >= 0
    return chosen


@inline
def select(tree: SearchTree, node: TreeNode, rng: Rng) -> int:
    """The child with the largest Q + C·√(ln N / n). A trace of noise breaks ties.

    This is UCB1 (Auer, Cesa-Bianchi and Fischer, 2002), as UCT applies it to a tree (Kocsis and Szepesvári, 2006).
    """
    visits = node.visits
    sqrt_log = tree.terms[visits].sqrt_log if visits < TABULATED_VISITS else math.sqrt(math.log(visits))
    bonus = tree.exploration * sqrt_log
    noise = random_bits(rng)
    chosen, largest = 0, -math.inf
    for choice in range(tree.actions):
        child = tree.nodes[node.children + choice]
        bound = value_of(tree, child) + bonus * child.inverse_sqrt_visits + (noise & (1 << NOISE_BITS) - 1) * NOISE_STEP
        noise = shift_right(noise, NOISE_BITS) | noise << 64 - NOISE_BITS
        chosen = pick(bound > largest, choice, chosen)
        largest = max(largest, bound)
    for choice in range(0, tree.actions + 1, 2):  # they arrive while the move is played
        prefetch(tree.nodes, tree.nodes[node.children + chosen].children + choice)
    return chosen


@kernel
def select_by_prior(tree: SearchTree, node: TreeNode) -> int:
    """The child with the largest Q + C·P·√N / (1 + n), where an unvisited one has its parent's Q.

    This is PUCT, in the form of Silver et al. (2017).
    """
    bonus = tree.exploration * math.sqrt(max(node.visits, 1))
    chosen, largest = 0, -math.inf
    for choice in range(tree.actions):
        child = tree.nodes[node.children + choice]
        prior = tree.priors[node.children + choice]
        bound = value_of(tree, child if child.visits else node) + bonus * prior / (1 + child.visits)
        chosen = choice if bound > largest else chosen
        largest = max(largest, bound)
    return chosen


@inline
def value_of(tree: SearchTree, node: TreeNode) -> float:
    """Q: the mean of a visited node's scaled rewards, with each win and loss counted on top."""
    inverse_visits = node.inverse_sqrt_visits * node.inverse_sqrt_visits
    return (node.total * tree.scale + node.endings * tree.ending_weight) * inverse_visits + tree.offset


@inline
def back_up(tree: SearchTree, path: Span[i32], reward: float, ending: int) -> None:
    """Credit a play-out to the nodes that it passed. `ending` is 1 for a win, −1 for a loss and otherwise 0."""
    if not tree.lowest <= reward <= tree.highest:
        extend_scale(tree, reward, reward)
    tree.depth = max(tree.depth, len(path) - 1)
    for index in range(len(path)):
        credit(tree, tree.nodes[path[index]], 1, reward, ending)


@inline
def credit(tree: SearchTree, node: TreeNode, visits: int, total: float, endings: int) -> None:
    node.visits += visits
    node.total += total
    node.endings += endings
    prefetch(tree.terms, node.visits + TERMS_AHEAD)
    is_tabulated = node.visits < TABULATED_VISITS
    node.inverse_sqrt_visits = tree.terms[node.visits].inverse_sqrt if is_tabulated else 1.0 / math.sqrt(node.visits)


@kernel
def extend_scale(tree: SearchTree, lowest: float, highest: float) -> None:
    """Stretch the scale over these rewards too."""
    tree.lowest, tree.highest = min(tree.lowest, lowest), max(tree.highest, highest)
    if tree.highest > tree.lowest:
        tree.scale = 1.0 / (tree.highest - tree.lowest)
        tree.offset = -tree.lowest * tree.scale


@kernel
def most_visited(tree: SearchTree, node: TreeNode, first: int) -> int:
    """The most visited child and, of equals, the most valuable. Full ties go to the nearest from `first` on."""
    chosen = first
    for step in range(1, tree.actions):
        choice = (first + step) % tree.actions
        child, best = tree.nodes[node.children + choice], tree.nodes[node.children + chosen]
        if child.visits > best.visits or (child.visits == best.visits and value_of(tree, child) > value_of(tree, best)):
            chosen = choice
    return chosen
