"""Drafting a plan from the best one so far: small edits, new tails, and routes to the target or to somewhere else."""

from ...engine.actions import NIL, USE
from ...engine.kernels import copy, inline, kernel, part
from ...engine.kernels.rng import random_below, random_unit
from .plans import LONGEST_PLAN, Judge, Plan, offered
from .simulator import Simulator
from .terrain import FAR, flood

INSERT, DELETE, REPLACE, SHOOT, WANDER, REST, ROUTE, DODGE, DETOUR = range(9)
LONGEST_ROUTE = 3  # in horizons


@kernel
def vary(judge: Judge, best: Plan, draft: Plan, setback: int) -> None:
    """Make `draft` a variation of `best`, most often shortly before the move `setback` if that is not -1."""
    sim, rng = judge.sim, judge.sim.rng
    adopt(draft, best)
    at = _cut(judge, best, setback)
    run = 1 + int(random_unit(rng) ** 3 * 8)
    kind = min(random_below(rng, DETOUR + 2), DETOUR)
    if kind in (ROUTE, DODGE) and not judge.compass.aiming:
        kind = DETOUR
    if kind == SHOOT and not offered(sim, USE):
        kind = INSERT

    if kind in (INSERT, DODGE):
        insert(draft, at, run, _any_action(sim) if random_below(rng, 3) else NIL)
    elif kind == DELETE:
        run = min(run, draft.length - at)
        copy(part(draft.moves, at, draft.length - at), part(draft.moves, at + run, draft.length - at - run))
        _fill(draft, draft.length - run, run, NIL)
    elif kind == REPLACE:
        _fill(draft, at, run, _any_action(sim))
    elif kind == SHOOT:
        insert(draft, at, 1, USE)
        insert(draft, at, random_below(rng, 2), _any_action(sim))

    if kind >= WANDER:
        start = at + run if kind == DODGE else at
        draft.length = min(max(judge.horizon, start + 4), LONGEST_PLAN)
        _fill(draft, start, LONGEST_PLAN, NIL)
        if kind == WANDER or (kind > REST and random_below(rng, 4) == 0):
            _wander(sim, draft, start)
        if kind > REST:
            draft.steer_from, draft.steer_until = start, min(start + LONGEST_ROUTE * judge.horizon, LONGEST_PLAN)
            draft.to_detour = kind == DETOUR
            if kind == DETOUR and random_below(rng, 2):
                choose_detour(judge)
    make_lawful(judge, draft)


@kernel
def adopt(plan: Plan, source: Plan) -> None:
    copy(plan.moves, part(source.moves, 0, source.length))
    copy(plan.outcomes, source.outcomes)
    plan.length, plan.steer_until = source.length, 0


@kernel
def make_lawful(judge: Judge, plan: Plan) -> None:
    """Pad `plan` to the horizon, and put an allowed move before a first one that is ruled out."""
    while plan.length < judge.horizon:
        plan.moves[plan.length] = NIL
        plan.length += 1
    if not judge.allowed >> plan.moves[0] & 1:
        action = _any_action(judge.sim)
        while not judge.allowed >> action & 1:
            action = _any_action(judge.sim)
        insert(plan, 0, 1, action)


@kernel
def insert(plan: Plan, at: int, run: int, action: int) -> None:
    """Put in `run` of `action`. A plan keeps its length if that only drops waiting from its end."""
    for _ in range(run):
        if plan.moves[plan.length - 1] != NIL and plan.length < LONGEST_PLAN:
            plan.length += 1
        copy(part(plan.moves, at + 1, plan.length - at - 1), part(plan.moves, at, plan.length - at - 1))
        plan.moves[at] = action


@kernel
def choose_detour(judge: Judge) -> None:
    """Lead `judge.detour` to the nearest sprite of a random type, or to a random cell that can be reached."""
    compass, rng = judge.compass, judge.sim.rng
    by_type = random_below(rng, 2)
    cell = 0
    for _ in range(16):
        if by_type:
            cell = compass.nearest[random_below(rng, len(compass.nearest))]
            if cell >= 0 and compass.reach[cell] > 0:
                break
        else:
            cell = random_below(rng, len(compass.reach))
            if compass.reach[cell] < FAR and compass.terrain.costs[cell] == 1:
                break
    flood(compass.terrain, judge.sim, max(cell, 0), False, judge.detour)


@kernel
def _cut(judge: Judge, best: Plan, setback: int) -> int:
    rng = judge.sim.rng
    if setback >= 0 and random_below(rng, 3):
        return min(max(0, setback - int(random_unit(rng) ** 3 * (setback + 4))), best.length - 1)
    if random_below(rng, 4) == 0:
        return 0
    return int(random_unit(rng) ** 2 * min(best.length, max(best.outcomes[0].ticks, 1)))


@kernel
def _wander(sim: Simulator, plan: Plan, at: int) -> None:
    longest = 1 << random_below(sim.rng, 4)
    while at < plan.length:
        run = 1 + random_below(sim.rng, longest)
        _fill(plan, at, run, _any_action(sim))
        at += run


@kernel
def _fill(plan: Plan, at: int, run: int, action: int) -> None:
    for index in range(at, min(at + run, plan.length)):
        plan.moves[index] = action


@inline
def _any_action(sim: Simulator) -> int:
    return sim.actions[random_below(sim.rng, len(sim.actions))]
