"""A plan is a list of moves. Its value is the mean, over several seeds, of what playing it open loop brings."""

import math

import numpy as np

from ...engine.actions import NIL, USE
from ...engine.kernels import Span, Struct, f64, flag, i32, i64, inline, kernel, u8
from ...engine.kernels.rng import random_below
from ...engine.model import LOSS, RUNNING, WIN
from ...learners.mapping.cells import avatar_cell
from ...learners.mapping.cost_map import FAR
from . import tuning
from .routes import steer
from .simulator import Simulator, out_of_budget, restore, step
from .targets import TargetSelector, touched


class PlanOutcome(Struct):
    """One playing of a plan."""

    value: f64
    status: i32
    ticks: i32
    useful: i32  # moves up to its win, or to its last gain that counted
    setback: i32  # the move at which it lost, or first lost points; -1 if it did neither


class MovePlan(Struct):
    moves: Span[u8]  # [MAX_PLAN]
    length: i32
    outcomes: Span[PlanOutcome]  # [MAX_SAMPLES]

    # A candidate may leave a stretch of moves open. Its first playing fills them in by following a shortest path.
    steer_from: i32
    steer_until: i32
    to_detour: flag  # or else to the target
    shoots: flag  # now and then on the way

    def __init__(self) -> None:
        super().__init__(moves=np.zeros(tuning.MAX_PLAN, np.uint8), outcomes=PlanOutcome.array(tuning.MAX_SAMPLES))


class PlanEvaluator(Struct):
    """What plans are evaluated with: the horizon, the seeds and the weights of this move."""

    sim: Simulator
    targets: TargetSelector
    trial: PlanOutcome  # scratch
    detour: Span[i32]  # [cells] distances to some place other than the target
    horizon: i32  # the least length of a plan; a loss beyond it is not counted
    caution: f64  # scales the cost of a far loss
    approach_discount: f64  # per tick
    allowed: i64  # a bit for each action code that may come first
    samples: i32
    seeds: Span[i64]  # [MAX_SAMPLES]

    def __init__(self, sim: Simulator, targets: TargetSelector) -> None:
        super().__init__(sim=sim, targets=targets, trial=PlanOutcome())
        self.set(detour=np.zeros(len(targets.to_target), np.int32), seeds=np.zeros(tuning.MAX_SAMPLES, np.int64))


@kernel
def play(evaluator: PlanEvaluator, plan: MovePlan, sample: int) -> bool:
    """Play `plan` on the seed of `sample` and note the outcome. Return False if the budget ran out first."""
    outcome = evaluator.trial
    if not _run(evaluator, plan, evaluator.seeds[sample]):
        return False
    if outcome.status == WIN:
        outcome.value += tuning.WIN_VALUE * tuning.WIN_DISCOUNT ** float(outcome.ticks)
    elif outcome.status == LOSS and outcome.ticks <= evaluator.horizon:
        outcome.value -= tuning.NEAR_LOSS * tuning.NEAR_DISCOUNT ** (outcome.ticks - 1.0)
        outcome.value -= evaluator.caution * tuning.FAR_LOSS * _fading(evaluator, outcome.ticks)
    plan.outcomes[sample] = outcome
    return True


@kernel
def _fading(evaluator: PlanEvaluator, ticks: int) -> float:
    return math.exp(-tuning.HARM_FADING * ticks / evaluator.horizon)


@kernel
def _run(evaluator: PlanEvaluator, plan: MovePlan, seed: int) -> bool:
    """Play the moves, to which steering may add, and put what they earn on the way in `evaluator.trial`."""
    sim, targets, model, outcome = evaluator.sim, evaluator.targets, evaluator.sim.model, evaluator.trial
    restore(sim, sim.root)
    gains = approach = 0.0
    gain_weight = approach_weight = 1.0
    approaching, distance = targets.has_target, targets.to_target[avatar_cell(model)]
    status, tick, stuck = RUNNING, 0, 0
    outcome.setback, outcome.useful = -1, 0
    while status == RUNNING and tick < plan.length:
        if out_of_budget(sim):
            return False
        if plan.steer_from <= tick < plan.steer_until:
            _fill_in(evaluator, plan, tick, stuck)
        x, y = model.state.avatar_x, model.state.avatar_y
        status = step(sim, plan.moves[tick], seed)
        moved = x != model.state.avatar_x or y != model.state.avatar_y
        stuck = 0 if moved or tick < plan.steer_from else stuck + 1
        if sim.gain > 0 and (tick < evaluator.horizon or gains < tuning.FAR_GAINS):
            gains += gain_weight * sim.gain
            outcome.useful = tick + 1
        elif sim.gain < 0:
            gains += _fading(evaluator, tick) * sim.gain
        if tick < evaluator.horizon and (status == LOSS or (sim.gain < 0 and outcome.setback < 0)):
            outcome.setback = tick
        if approaching and status != LOSS and (moved or model.state.event_count):
            now = 0 if touched(targets, model) else targets.to_target[avatar_cell(model)]
            if now < FAR:
                approach += approach_weight * (distance - now + tuning.ARRIVAL_BONUS * (now == 0)) * (distance < FAR)
                distance, approaching = now, now > 0
        gain_weight *= tuning.GAIN_DISCOUNT
        approach_weight *= evaluator.approach_discount
        tick += 1
    plan.steer_until = 0
    outcome.status, outcome.ticks = status, tick
    if status == WIN:
        outcome.useful = tick
    outcome.value = _compressed(gains) + tuning.APPROACH_VALUE * min(1.0, targets.target_worth) * approach
    return True


@inline
def _compressed(gains: float) -> float:
    return tuning.GAIN_KNEE * math.log1p(gains / tuning.GAIN_KNEE) if gains > 0 else gains


@kernel
def _fill_in(evaluator: PlanEvaluator, plan: MovePlan, tick: int, stuck: int) -> None:
    """Choose the move at `tick` by steering. An avatar that has not moved for a while tries USE, and then gives up."""
    sim, model = evaluator.sim, evaluator.sim.model
    distances = evaluator.detour if plan.to_detour else evaluator.targets.to_target
    met_target = not plan.to_detour and tick > 0 and touched(evaluator.targets, model)
    if met_target or distances[avatar_cell(model)] == 0 or stuck > tuning.MAX_STUCK:
        plan.steer_until = 0
        return
    straight_on = model.state.last_action if random_below(sim.rng, tuning.TURN_ODDS) else random_below(sim.rng, 4)
    phase = stuck % tuning.STUCK_CYCLE
    action = steer(evaluator.targets.cost_map, model, distances, straight_on, phase == 1)
    shoots = plan.shoots and offered(sim, USE) and random_below(sim.rng, tuning.SHOT_ODDS) == 0
    if phase == tuning.STUCK_CYCLE - 1 or shoots:
        action = USE
    if not offered(sim, action):
        action = NIL
    if tick > 0 or evaluator.allowed >> action & 1:
        plan.moves[tick] = action
    if tick + 2 >= plan.length and plan.length < plan.steer_until:
        plan.moves[plan.length] = NIL
        plan.length += 1


@kernel
def offered(sim: Simulator, action: int) -> bool:
    found = False
    for index in range(len(sim.actions)):
        found |= sim.actions[index] == action
    return found
