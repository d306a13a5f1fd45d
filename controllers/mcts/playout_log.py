"""A record of one iteration, for stepping through a search."""

import math
from collections.abc import Sequence

import numpy as np

from ...engine.iteration import Child, Playout, TreeChoice
from ...engine.kernels import Const, Span, Struct, apart, array_of, entry, f64, flag, i32, i64
from .tree import ROOT, SearchTree, value_of


class PlayoutLog(Struct):
    seed: i64  # these two are the latest play-out's, whether the log is open or not
    reward: f64
    is_open: Const[flag]
    length: i64
    choices: Span[i32]  # [depth]
    visits: Span[i32]  # [depth, actions] of the children at each level, before the reward is backed up
    values: Span[f64]  # [depth, actions]

    def __init__(self, depth: int, actions: int) -> None:
        visits, values = np.zeros((depth, actions), np.int32), np.zeros((depth, actions))
        super().__init__(choices=np.zeros(depth, np.int32), visits=visits, values=values)


@apart
def log_move(log: PlayoutLog, tree: SearchTree, path: Span[i32], choice: int) -> None:
    """`path` must have been cleared for this iteration: below the tree it then holds ROOT, which is nobody's child."""
    level = log.length
    log.length += 1
    log.choices[level] = choice
    if path[level + 1] != ROOT:
        node = tree.nodes[path[level]]
        for index in range(tree.actions):
            child = tree.nodes[node.children + index]
            log.visits[level * tree.actions + index] = child.visits
            log.values[level * tree.actions + index] = value_of(tree, child if child.visits else node)


@entry
def value_at(tree: SearchTree, node: int) -> float:
    return value_of(tree, tree.nodes[node])


def read_playout(log: PlayoutLog, tree: SearchTree, path: np.ndarray, actions: Sequence[str], ending: int) -> Playout:
    """The iteration that has just been logged and backed up."""
    moves = [str(actions[choice]) for choice in array_of(log.choices)[: log.length]]
    nodes = [ROOT, *path[path != ROOT].tolist()]
    selections = []
    for level, move in enumerate(moves[: len(nodes) - 1]):
        parent = array_of(tree.nodes)[nodes[level]]
        visits, first = int(parent["visits"]) - 1, int(parent["children"])
        priors = array_of(tree.priors)[first : first + len(actions)].tolist() or [None] * len(actions)
        numbers = zip(actions, array_of(log.visits)[level].tolist(), array_of(log.values)[level], priors, strict=True)
        children = tuple(_child(tree.exploration, visits, *each) for each in numbers)
        selections.append(TreeChoice(visits, children, move, value_at(tree, nodes[level + 1])))
    value = log.reward * tree.scale + tree.offset + ending * tree.ending_weight
    rollout, reward_range = tuple(moves[len(selections) :]), (tree.lowest, tree.highest)
    return Playout(tree.exploration, tuple(selections), rollout, log.seed, log.reward, ending, value, reward_range)


def _child(exploration: float, total: int, action: str, visits: int, value: float, prior: float | None) -> Child:
    """With the terms of `tree.select`, or of `tree.select_by_prior`."""
    if prior is not None:
        bonus = exploration * prior * math.sqrt(max(total, 1)) / (1 + visits)
    elif visits:
        bonus = exploration * math.sqrt(math.log(total) / visits)
    else:
        value, bonus = math.nan, math.inf
    return Child(str(action), visits, float(value), bonus, prior)
