"""A plan is a list of moves. Its value is the mean, over several rng, of what playing it blindly brings."""

import math

from ...engine.actions import NIL, USE
from ...engine.kernels import Span, Struct, f64, flag, i32, i64, inline, kernel, u8
from ...engine.kernels.rng import random_below
from ...engine.model import LOSS, RUNNING, WIN
from .simulator import Simulator, avatar_cell, restore, spent, step
from .targets import Compass, touched
from .terrain import FAR, steer

LONGEST_PLAN = 2048
MOST_SAMPLES = 8

WIN_VALUE, WIN_DISCOUNT = 40.0, 0.997
GAIN_DISCOUNT = 0.98
FAR_GAINS = 0.1  # a plan's gains count beyond the horizon only until it has this much
GAIN_KNEE = 3.0  # gains beyond this count logarithmically, so that no hoard of points outweighs a life
# A loss counts twice: heavily if it is too near to react to, and less but for long if there is time to think again.
NEAR_LOSS, NEAR_DISCOUNT = 40.0, 0.6
FAR_LOSS = 15.0
HARM_FADING = 1.2  # the weight of far harm falls by e to this power over the horizon
PULL, PULL_DISCOUNT = 0.08, 0.95  # for each step towards a target that is worth a point or more
ARRIVAL = 3.0  # in such steps


class Outcome(Struct):
    """One playing of a plan."""

    value: f64
    status: i32
    ticks: i32
    useful: i32  # moves up to its win, or to its last gain that counted
    setback: i32  # the move at which it lost, or first lost points; -1 if it did neither


class Plan(Struct):
    moves: Span[u8]  # [LONGEST_PLAN]
    length: i32
    outcomes: Span[Outcome]  # [MOST_SAMPLES]

    # A draft may leave a stretch of its moves to be filled in, when it is first played, by steering down distances.
    steer_from: i32
    steer_until: i32
    to_detour: flag  # or else to the target


class Judge(Struct):
    """The terms on which plans are compared."""

    sim: Simulator
    compass: Compass
    trial: Outcome  # scratch
    detour: Span[i32]  # [cells] distances to some place other than the target
    horizon: i32  # the least length of a plan; a loss beyond it is not counted
    caution: f64  # scales the cost of a far loss
    allowed: i32  # a bit for each action code that may come first
    samples: i32
    seeds: Span[i64]  # [MOST_SAMPLES]


@kernel
def play(judge: Judge, plan: Plan, sample: int) -> bool:
    """Play `plan` on the dice of `sample` and note the outcome. Return False if the budget ran out first."""
    outcome = judge.trial
    if not _run(judge, plan, judge.seeds[sample]):
        return False
    if outcome.status == WIN:
        outcome.value += WIN_VALUE * WIN_DISCOUNT ** float(outcome.ticks)
    elif outcome.status == LOSS and outcome.ticks <= judge.horizon:
        outcome.value -= NEAR_LOSS * NEAR_DISCOUNT ** (outcome.ticks - 1.0)
        outcome.value -= judge.caution * FAR_LOSS * _fading(judge, outcome.ticks)
    plan.outcomes[sample] = outcome
    return True


@kernel
def _fading(judge: Judge, ticks: int) -> float:
    return math.exp(-HARM_FADING * ticks / judge.horizon)


@kernel
def _run(judge: Judge, plan: Plan, seed: int) -> bool:
    """Play the moves, to which steering may add, and put what they earn on the way in `judge.trial`."""
    sim, compass, model, outcome = judge.sim, judge.compass, judge.sim.model, judge.trial
    restore(sim, sim.root)
    gains = approach = 0.0
    gain_weight = pull_weight = 1.0
    pulled, distance = compass.aiming, compass.field[avatar_cell(model)]
    status, tick, stuck = RUNNING, 0, 0
    outcome.setback, outcome.useful = -1, 0
    while status == RUNNING and tick < plan.length:
        if spent(sim):
            return False
        if plan.steer_from <= tick < plan.steer_until:
            _fill_in(judge, plan, tick, stuck)
        x, y = model.state.avatar_x, model.state.avatar_y
        status = step(sim, plan.moves[tick], seed)
        moved = x != model.state.avatar_x or y != model.state.avatar_y
        stuck = 0 if moved or tick < plan.steer_from else stuck + 1
        if sim.gain > 0 and (tick < judge.horizon or gains < FAR_GAINS):
            gains += gain_weight * sim.gain
            outcome.useful = tick + 1
        elif sim.gain < 0:
            gains += _fading(judge, tick) * sim.gain
        if tick < judge.horizon and (status == LOSS or (sim.gain < 0 and outcome.setback < 0)):
            outcome.setback = tick
        if pulled and status != LOSS and (moved or model.state.event_count):
            now = 0 if touched(compass, model) else compass.field[avatar_cell(model)]
            if now < FAR:
                approach += pull_weight * (distance - now + ARRIVAL * (now == 0)) * (distance < FAR)
                distance, pulled = now, now > 0
        gain_weight *= GAIN_DISCOUNT
        pull_weight *= PULL_DISCOUNT
        tick += 1
    plan.steer_until = 0
    outcome.status, outcome.ticks = status, tick
    if status == WIN:
        outcome.useful = tick
    outcome.value = _compressed(gains) + PULL * min(1.0, compass.target_worth) * approach
    return True


@inline
def _compressed(gains: float) -> float:
    return GAIN_KNEE * math.log1p(gains / GAIN_KNEE) if gains > 0 else gains


@kernel
def _fill_in(judge: Judge, plan: Plan, tick: int, stuck: int) -> None:
    """Choose the move at `tick` by steering. An avatar that has not moved for a while tries USE, and then gives up."""
    sim, model = judge.sim, judge.sim.model
    distances = judge.detour if plan.to_detour else judge.compass.field
    arrived = distances[avatar_cell(model)] == 0 or (not plan.to_detour and tick > 0 and touched(judge.compass, model))
    if arrived or stuck > 12:
        plan.steer_until = 0
        return
    straight_on = model.state.last_action if random_below(sim.rng, 4) else random_below(sim.rng, 4)
    action = USE if stuck % 4 == 3 else steer(judge.compass.terrain, model, distances, straight_on, stuck % 4 == 1)
    if not offered(sim, action):
        action = NIL
    if tick > 0 or judge.allowed >> action & 1:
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
