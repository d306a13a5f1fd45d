"""What each stage of an iteration did, in sentences."""

import math

from ....engine.iteration import Child, Playout, TreeChoice
from ...problems import counted
from ...session import Stage
from .basics import number
from .trees import spell

_MOST_MOVES_NAMED = 8


def figure(value: float, decimals: int = 2) -> str:
    """With a fixed number of decimals, so that a sum can be checked by eye."""
    return f"{value:z.{decimals}f}" if abs(value) < 1000 else number(value)


def decimals_for(selection: TreeChoice) -> int:
    """Enough to show that the chosen child's sum is the largest, since UCB1 keeps the sums close."""
    best = selection.chosen.bound
    lower = [child.bound for child in selection.children if child.bound < best - 1e-9]
    return next((count for count in (2, 3) if figure(best, count) not in (figure(each, count) for each in lower)), 4)


def selected_moves(playout: Playout) -> int:
    """How many of the moves down the tree led to nodes that were there before."""
    return len(playout.selections) - playout.expanded


def formula(playout: Playout) -> str:
    if not playout.selections:
        return ""
    rule = "Q + C·√(ln N / n)" if playout.selections[0].chosen.prior is None else "Q + C·P·√N / (1 + n)"
    root = playout.selections[0]
    if math.isinf(root.chosen.bonus):
        return f"{rule}, with C = {number(playout.exploration)}"
    return f"{rule}.  For {root.action.capitalize()}: {worked(playout, root, root.chosen)}"


def worked(playout: Playout, selection: TreeChoice, child: Child) -> str:
    """The formula with one child's numbers in it."""
    if math.isinf(child.bonus):
        return "untried, so it comes before any that has been tried"
    if child.prior is None:
        term = f"√(ln {selection.visits} / {child.visits})"
    else:
        term = f"{figure(child.prior)}·√{max(selection.visits, 1)} / (1 + {child.visits})"
    value, weight, bound = (figure(x, decimals_for(selection)) for x in (child.value, playout.exploration, child.bound))
    return f"{value} + {weight}·{term} = {bound}"


def describe(playout: Playout, stage: Stage) -> str:
    if not playout.selections:
        return f"This search has no tree. {_rollout(playout)}"
    return (_selection, _expansion, _rollout, _backup)[stage](playout)


def _selection(playout: Playout) -> str:
    moves = playout.moves[: selected_moves(playout)]
    if moves:
        named = spell(moves) if len(moves) <= _MOST_MOVES_NAMED else counted(len(moves), "move")
        return f"From the root, keep taking the child with the largest sum: {named}."
    if playout.selections[0].chosen.prior is None:
        return "The root has an action that has not been tried, so selection stops there."
    return "The root's child with the largest sum has had no visit, so selection stops at the root."


def _expansion(playout: Playout) -> str:
    last = playout.selections[-1]
    if not playout.expanded:
        has_ended = playout.ending and not playout.rollout
        reason = (
            "the game has ended" if has_ended else "the tree is full" if playout.rollout else "the depth is reached"
        )
        return f"No node is added, since {reason}."
    if last.chosen.prior is None:
        return f"{last.action.capitalize()} is drawn from the untried actions there, and becomes a new node."
    return f"{last.action.capitalize()} has the largest sum there, with its parent's Q, and becomes a new node."


def _rollout(playout: Playout) -> str:
    played = f"The rollout plays {counted(len(playout.rollout), 'move')}" if playout.rollout else "No rollout follows"
    ending = f", and the game is {'won' if playout.ending > 0 else 'lost'}" if playout.ending else ""
    return f"{played}{ending}. The reward is {number(playout.reward)}."


def _backup(playout: Playout) -> str:
    lowest, highest = map(number, playout.reward_range)
    scale = f"rewards so far run from {lowest} to {highest}"
    if playout.reward_range[0] == playout.reward_range[1]:
        scale = "all rewards so far are equal"
    ending = f" and the game is {'won' if playout.ending > 0 else 'lost'}" if playout.ending else ""
    worth = f"The reward is {number(playout.reward)}{ending}. As {scale}, that counts {figure(playout.value)}."
    return f"{worth} Each node on the path averages it into Q."
