"""Mutating the best plan into a candidate: small edits, new tails, and routes to the target or to somewhere else.

With the shift of the plan by a move in every tick, this is rolling horizon evolution (Perez et al., 2013) with one
parent and one child.
"""

from ...engine.actions import NIL, USE
from ...engine.kernels import copy, inline, kernel, part
from ...engine.kernels.rng import Rng, random_below, random_unit
from ...learners.mapping.cost_map import FAR
from . import tuning
from .plans import MovePlan, PlanEvaluator, offered
from .routes import find_distances
from .simulator import Simulator
from .targets import TargetSelector

# The first four edit a few moves. The rest replace the plan's end: with random moves, with waiting, with a route to the
# target, with a few inserted moves and then that route, or with a route to another place.
INSERT, DELETE, REPLACE, SHOOT, RANDOM_TAIL, WAIT_TAIL, ROUTE, DODGE, DETOUR = range(9)


@kernel
def mutate(evaluator: PlanEvaluator, best: MovePlan, candidate: MovePlan, setback: int) -> None:
    """Make `candidate` a mutation of `best`, most often shortly before the move `setback` if that is not -1."""
    sim, rng = evaluator.sim, evaluator.sim.rng
    copy_plan(candidate, best)
    at = _mutation_point(evaluator, best, setback)
    run = 1 + int(random_unit(rng) ** tuning.RUN_SKEW * tuning.MAX_RUN)
    kind = min(random_below(rng, DETOUR + 1 + tuning.EXTRA_DETOURS), DETOUR)
    if kind in (ROUTE, DODGE) and not evaluator.targets.has_target:
        kind = DETOUR
    if kind == SHOOT and not offered(sim, USE):
        kind = INSERT

    if kind in (INSERT, DODGE):
        insert(candidate, at, run, _any_action(sim) if random_below(rng, tuning.INSERT_WAIT_ODDS) else NIL)
    elif kind == DELETE:
        run = min(run, candidate.length - at)
        kept = candidate.length - at - run
        copy(part(candidate.moves, at, kept), part(candidate.moves, at + run, kept))
        _fill(candidate, candidate.length - run, run, NIL)
    elif kind == REPLACE:
        _fill(candidate, at, run, _any_action(sim))
    elif kind == SHOOT:
        insert(candidate, at, 1, USE)
        insert(candidate, at, random_below(rng, 2), _any_action(sim))

    if kind >= RANDOM_TAIL:
        start = at + run if kind == DODGE else at
        candidate.length = min(max(evaluator.horizon, start + tuning.MIN_TAIL), tuning.MAX_PLAN)
        _fill(candidate, start, tuning.MAX_PLAN, NIL)
        if kind == RANDOM_TAIL or (kind > WAIT_TAIL and random_below(rng, tuning.RANDOM_TAIL_ODDS) == 0):
            _fill_randomly(sim, candidate, start)
        if kind > WAIT_TAIL:
            candidate.steer_from = start
            candidate.steer_until = min(start + tuning.MAX_ROUTE * evaluator.horizon, tuning.MAX_PLAN)
            candidate.to_detour = kind == DETOUR
            candidate.shoots = evaluator.targets.is_goal and random_below(rng, 2) == 0
            if kind == DETOUR and random_below(rng, tuning.NEW_DETOUR_ODDS) == tuning.NEW_DETOUR_ODDS - 1:
                choose_detour(evaluator)
    repair(evaluator, candidate)


@kernel
def copy_plan(plan: MovePlan, source: MovePlan) -> None:
    copy(plan.moves, part(source.moves, 0, source.length))
    copy(plan.outcomes, source.outcomes)
    plan.length, plan.steer_until = source.length, 0


@kernel
def repair(evaluator: PlanEvaluator, plan: MovePlan) -> None:
    """Pad `plan` to the horizon, and put an allowed move before a first one that is ruled out."""
    while plan.length < evaluator.horizon:
        plan.moves[plan.length] = NIL
        plan.length += 1
    if not evaluator.allowed >> plan.moves[0] & 1:
        action = _any_action(evaluator.sim)
        while not evaluator.allowed >> action & 1:
            action = _any_action(evaluator.sim)
        insert(plan, 0, 1, action)


@kernel
def insert(plan: MovePlan, at: int, run: int, action: int) -> None:
    """Put in `run` of `action`. A plan keeps its length if that only drops waiting from its end."""
    for _ in range(run):
        if plan.moves[plan.length - 1] != NIL and plan.length < tuning.MAX_PLAN:
            plan.length += 1
        copy(part(plan.moves, at + 1, plan.length - at - 1), part(plan.moves, at, plan.length - at - 1))
        plan.moves[at] = action


@kernel
def choose_detour(evaluator: PlanEvaluator) -> None:
    """Lead `evaluator.detour` to the nearest sprite of a random type, or to a random cell that can be reached."""
    targets, rng = evaluator.targets, evaluator.sim.rng
    by_type = random_below(rng, 2)
    cell = _shelter_on_the_way(targets, rng) if targets.has_target and targets.is_goal and random_below(rng, 2) else -1
    for _ in range(tuning.DETOUR_TRIES if cell < 0 else 0):
        if by_type:
            cell = targets.nearest[random_below(rng, len(targets.nearest))]
            if cell >= 0 and targets.from_avatar[cell] > 0:
                break
        else:
            cell = random_below(rng, len(targets.from_avatar))
            if targets.from_avatar[cell] < FAR and targets.cost_map.costs[cell] == 1:
                break
    find_distances(targets.cost_map, evaluator.sim, max(cell, 0), False, evaluator.detour)


@kernel
def _shelter_on_the_way(targets: TargetSelector, rng: Rng) -> int:
    """A dead end that is nearer to the target than the avatar is, more likely a close one, or -1."""
    costs, width, chosen, least = targets.cost_map.costs, targets.cost_map.width, -1, float(FAR)
    whole_way = targets.to_target[targets.avatar_cell]
    for cell in range(width, len(costs) - width):
        if costs[cell] == 1 and targets.to_target[cell] < whole_way and targets.from_avatar[cell] < FAR:
            walls = (costs[cell - 1] == FAR) + (costs[cell + 1] == FAR)
            walls += (costs[cell - width] == FAR) + (costs[cell + width] == FAR)
            if walls == 3:
                distance = targets.from_avatar[cell] * random_unit(rng)
                if distance < least:
                    chosen, least = cell, distance
    return chosen


@kernel
def _mutation_point(evaluator: PlanEvaluator, best: MovePlan, setback: int) -> int:
    rng = evaluator.sim.rng
    if setback >= 0 and random_below(rng, tuning.IGNORE_SETBACK_ODDS):
        before = int(random_unit(rng) ** tuning.SETBACK_SKEW * (setback + tuning.SETBACK_REACH))
        return min(max(0, setback - before), best.length - 1)
    if random_below(rng, tuning.AT_START_ODDS) == 0:
        return 0
    return int(random_unit(rng) ** tuning.POSITION_SKEW * min(best.length, max(best.outcomes[0].ticks, 1)))


@kernel
def _fill_randomly(sim: Simulator, plan: MovePlan, at: int) -> None:
    longest = 1 << random_below(sim.rng, tuning.RANDOM_RUN_SCALES)
    while at < plan.length:
        run = 1 + random_below(sim.rng, longest)
        _fill(plan, at, run, _any_action(sim))
        at += run


@kernel
def _fill(plan: MovePlan, at: int, run: int, action: int) -> None:
    for index in range(at, min(at + run, plan.length)):
        plan.moves[index] = action


@inline
def _any_action(sim: Simulator) -> int:
    return sim.actions[random_below(sim.rng, len(sim.actions))]
