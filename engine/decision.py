"""A move and what explains it, as plain data. Panels and recordings read these and know no controller."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class ActionValues:
    """What the controller thinks of each action."""

    actions: tuple[str, ...]
    values: np.ndarray  # [actions] float; larger is better; NaN where unknown
    visits: np.ndarray | None = None  # [actions] int, for a search
    unsafe: tuple[str, ...] = ()  # ruled out before choosing
    priors: np.ndarray | None = None  # [actions] the probability that a search gave each before it began


@dataclass(frozen=True)
class Tree:
    """The most visited nodes of a search tree. Node 0 is the root, and a parent comes before its children."""

    parent: np.ndarray  # [nodes] int; -1 for the root
    action: np.ndarray  # [nodes] the code of the action that leads to the node
    visits: np.ndarray  # [nodes] int
    value: np.ndarray  # [nodes] float


@dataclass(frozen=True)
class Table:
    """Numbers with named rows and columns."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: np.ndarray  # [rows, columns] float; NaN where there is none


@dataclass(frozen=True)
class Trails:
    """Where the avatar went in simulation."""

    visits: np.ndarray  # [height, width] int: simulated ticks that ended in each cell
    deaths: np.ndarray  # [height, width] int: simulations that were lost there


@dataclass(frozen=True)
class RolloutMap:
    """What a rollout policy would do in the avatar's cell, which comes first, and in the cells around it."""

    actions: np.ndarray  # [actions] codes
    cells: np.ndarray  # [cells, 2] int: the column and the row
    probabilities: np.ndarray  # [cells, actions] float
    samples: np.ndarray  # [rollouts, points, 2] int: the avatar's centre along a few rollouts, in pixels


@dataclass(frozen=True)
class Decision:
    """One move. It shares no live array with the controller. Whatever a controller has nothing to say on is empty."""

    action: str
    iterations: int = 0
    simulated_ticks: int = 0
    depth: int = 0  # of the deepest node
    elapsed_ms: float = 0.0
    values: ActionValues | None = None
    tree: Tree | None = None
    weights: Table | None = None  # features by actions
    knowledge: Table | None = None  # sprite types by what has been learned of them
    line: tuple[str, ...] = ()  # the moves that the controller expects, this one first
    path: np.ndarray | None = None  # [points, 2] the avatar's centre along `line` or a plan, in pixels
    target: tuple[int, int] | None = None  # the centre of what it is heading for, in pixels
    trails: Trails | None = None
    view: np.ndarray | None = None  # [height, width] or [height, width, 3] bytes: what a network was shown
    saliency: np.ndarray | None = None  # [rows, columns] in [0, 1], to be stretched over the whole screen
    notes: Mapping[str, str] = field(default_factory=dict)  # short labelled facts, such as a planner's mode
    gauges: Mapping[str, float] = field(default_factory=dict)  # how learning goes, such as an error; NaN if unknown
    weights_note: str = ""  # how to read `weights`, where they could mislead
    rollout_map: RolloutMap | None = None
