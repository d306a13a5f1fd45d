"""Turns the planner's state after a move into a Decision."""

import math

import numpy as np

from ...engine import Decision, State
from ...engine.actions import NIL
from ...engine.decision import ActionValues, Table, Trails
from ...engine.kernels import array_of
from ...engine.model import RUNNING
from . import tuning
from .planning import PlannerState
from .targets import NO_TYPE

MAX_LINE = 100  # moves shown
COLUMNS = ("worth", "touch gains", "shot gains", "wins", "kills", "blocks")


def explain(planner: PlannerState, state: State, action: int, in_full: bool) -> Decision:
    """The decision for the move that `planner` has just chosen. `in_full` adds what costs time to collect."""
    targets, sim = planner.targets, planner.sim
    line = _line(planner)
    shape = (planner.game.height, planner.game.width)
    visits, deaths = array_of(sim.visits).reshape(shape), array_of(sim.deaths).reshape(shape)
    waiting = planner.deliberation.search_root is not None
    return Decision(
        planner.game.all_actions[action],
        iterations=math.ceil(sim.work / tuning.TICKS_PER_ITERATION),
        simulated_ticks=sim.ticks,
        depth=planner.tree.deepest if waiting else planner.race.best.length,
        values=_values(planner, action),
        knowledge=_knowledge(planner, state),
        line=line,
        path=_path(state, line) if in_full else None,
        target=(targets.target_x, targets.target_y) if _has_target(planner) else None,
        trails=Trails(visits.copy(), deaths.copy()) if in_full else None,
        notes=_notes(planner),
        elapsed_ms=planner.budget.elapsed_ms,
    )


def _has_target(planner: PlannerState) -> bool:
    return planner.targets.has_target and planner.race.checked and not planner.race.wins and not planner.committed


def _line(planner: PlannerState) -> tuple[str, ...]:
    """The plan up to the end of the game, less the waiting that it is padded with."""
    plan = planner.race.best
    outcome = array_of(plan.outcomes)[0]
    length = outcome["ticks"] if planner.race.checked and outcome["status"] != RUNNING else plan.length
    moves = array_of(plan.moves)[: min(length, MAX_LINE)].tobytes().rstrip(bytes([NIL]))
    return tuple(planner.game.all_actions[move] for move in moves or [NIL])


def _path(state: State, line: tuple[str, ...]) -> np.ndarray:
    future, corners = state.fork(0), [state.avatar[1:3]]
    for action in line:
        future.step(action)
        if future.status == "loss":
            break
        corners.append(future.avatar[1:3])
    return np.array(corners) + state.game.block // 2


def _values(planner: PlannerState, chosen: int) -> ActionValues:
    """For each first move, the value of the best plan that was tried with it, and how many were."""
    race, codes, names = planner.race, array_of(planner.sim.actions), planner.game.all_actions
    values, candidates = np.full(len(names), np.nan), np.zeros(len(names), int)
    if race.checked:
        candidates[:] = array_of(race.candidates)
        values[candidates > 0] = race.value - array_of(race.shortfalls)[candidates > 0]
        values[chosen] = race.value
        candidates[chosen] += 1
    unsafe = tuple(names[code] for code in planner.safety.unsafe)
    return ActionValues(tuple(names[code] for code in codes), values[codes], candidates[codes], unsafe)


def _knowledge(planner: PlannerState, state: State) -> Table:
    """A row for each type that the avatar, as its present type, or one of its shots has met in simulation."""
    types = planner.game.types
    stats = array_of(planner.sim.knowledge.stats).reshape(-1, len(types))
    touch, shot = stats[[kind.name for kind in types].index(state.avatar.type)], stats[-1]
    columns = (planner.targets.worths, touch["gain"], shot["gain"], touch["wins"], touch["deaths"], touch["blocks"])
    values = np.array(columns, float).T
    values[touch["contacts"] == 0, 1] = values[touch["contacts"] == 0, 3:] = values[shot["contacts"] == 0, 2] = np.nan
    met = np.flatnonzero(touch["contacts"] | shot["contacts"])
    return Table(tuple(types[kind].name for kind in met), COLUMNS, values[met].round(2) + 0.0)


def _notes(planner: PlannerState) -> dict[str, str]:
    race, kind = planner.race, planner.targets.target_type
    notes = {"mode": planner.mode, "world": "has chance in it" if planner.stochastic else "deterministic"}
    if _has_target(planner):
        notes["target"] = "a place it has seldom been" if kind == NO_TYPE else planner.game.types[kind].name
    if planner.deliberation.search_root is not None:
        notes["search"] = f"{planner.tree.node_count:,} states"
    elif race.checked:
        notes["plan"] = f"wins {race.wins} and loses {race.losses} of {race.evaluator.samples} tries"
    if unsafe := planner.safety.unsafe:
        names, risks = planner.game.all_actions, planner.safety.risks
        notes["unsafe"] = ", ".join(f"{names[code]} (risk {risks[code]:.0%})" for code in unsafe)
    return notes
