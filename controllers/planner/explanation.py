"""Turns what the planner has in mind into a Decision."""

import math

import numpy as np

from ...engine import Decision, State
from ...engine.actions import ACTIONS, NIL, Action
from ...engine.decision import ActionValues, Table, Trails
from ...engine.kernels import array_of
from ...engine.model import RUNNING
from .mind import Mind
from .settings import TICKS_IN_AN_ITERATION
from .targets import NOTHING

LONGEST_LINE = 100  # moves shown
COLUMNS = ("worth", "touch gains", "shot gains", "wins", "kills", "blocks")


def explain(mind: Mind, state: State, action: int, in_full: bool) -> Decision:
    """The decision for the move that `mind` has just thought of. `in_full` adds what costs time to collect."""
    compass, sim = mind.compass, mind.sim
    line = _line(mind)
    shape = (mind.game.height, mind.game.width)
    visits, deaths = array_of(sim.visits).reshape(shape), array_of(sim.deaths).reshape(shape)
    waiting = mind.deliberation.anchor is not None
    return Decision(
        ACTIONS[action],
        iterations=math.ceil(sim.work / TICKS_IN_AN_ITERATION),
        simulated_ticks=sim.ticks,
        depth=mind.explorer.deepest if waiting else mind.contest.best.length,
        values=_values(mind, action),
        knowledge=_knowledge(mind, state),
        line=line,
        path=_path(state, line) if in_full else None,
        target=(compass.target_x, compass.target_y) if _has_target(mind) else None,
        trails=Trails(visits.copy(), deaths.copy()) if in_full else None,
        notes=_notes(mind),
        elapsed_ms=mind.allowance.elapsed_ms,
    )


def _has_target(mind: Mind) -> bool:
    return mind.compass.aiming and mind.contest.checked and not mind.contest.wins and not mind.committed


def _line(mind: Mind) -> tuple[Action, ...]:
    """The plan up to the end of the game, less the waiting that it is padded with."""
    plan = mind.contest.best
    outcome = array_of(plan.outcomes)[0]
    length = outcome["ticks"] if mind.contest.checked and outcome["status"] != RUNNING else plan.length
    moves = array_of(plan.moves)[: min(length, LONGEST_LINE)].tobytes().rstrip(bytes([NIL]))
    return tuple(ACTIONS[move] for move in moves or [NIL])


def _path(state: State, line: tuple[Action, ...]) -> np.ndarray:
    future, corners = state.fork(0), [state.avatar[1:3]]
    for action in line:
        future.step(action)
        if future.status == "loss":
            break
        corners.append(future.avatar[1:3])
    return np.array(corners) + state.game.block // 2


def _values(mind: Mind, chosen: int) -> ActionValues:
    """For each first move, the value of the best plan that was tried with it, and how many were."""
    contest, codes = mind.contest, array_of(mind.sim.actions)
    values, drafts = np.full(len(ACTIONS), np.nan), np.zeros(len(ACTIONS), int)
    if contest.checked:
        drafts[:] = array_of(contest.drafts)
        values[drafts > 0] = contest.value - array_of(contest.shortfalls)[drafts > 0]
        values[chosen] = contest.value
        drafts[chosen] += 1
    actions = tuple(ACTIONS[code] for code in codes)
    return ActionValues(actions, values[codes], drafts[codes], tuple(ACTIONS[code] for code in mind.safety.unsafe))


def _knowledge(mind: Mind, state: State) -> Table:
    """A row for each type that the avatar, in its present form, or one of its shots has met in simulation."""
    types = mind.game.types
    lessons = array_of(mind.sim.knowledge.lessons).reshape(-1, len(types))
    touch, shot = lessons[[kind.name for kind in types].index(state.avatar.type)], lessons[-1]
    columns = (mind.compass.worths, touch["gain"], shot["gain"], touch["wins"], touch["deaths"], touch["blocks"])
    values = np.array(columns, float).T
    values[touch["contacts"] == 0, 1] = values[touch["contacts"] == 0, 3:] = values[shot["contacts"] == 0, 2] = np.nan
    met = np.flatnonzero(touch["contacts"] | shot["contacts"])
    return Table(tuple(types[kind].name for kind in met), COLUMNS, values[met].round(2) + 0.0)


def _notes(mind: Mind) -> dict[str, str]:
    contest, kind = mind.contest, mind.compass.target_type
    notes = {"mode": mind.mode, "world": "has chance in it" if mind.chancy else "deterministic"}
    if _has_target(mind):
        notes["target"] = "a place it has seldom been" if kind == NOTHING else mind.game.types[kind].name
    if mind.deliberation.anchor is not None:
        notes["search"] = f"{mind.explorer.node_count:,} states"
    elif contest.checked:
        notes["plan"] = f"wins {contest.wins} and loses {contest.losses} of {contest.judge.samples} tries"
    if mind.safety.unsafe:
        notes["unsafe"] = ", ".join(
            f"{ACTIONS[code]} (risk {mind.safety.risks[code]:.0%})" for code in mind.safety.unsafe
        )
    return notes
