"""A plan is a list of moves. Its value is the mean, over several dice, of what playing it blindly brings."""

import math

from ...engine.actions import NIL, USE
from ...engine.kernels import Span, Struct, f64, flag, i32, i64, inline, kernel, u8
from ...engine.kernels.dice import random_below
from ...engine.model import LOSS, RUNNING, WIN
from .guard import RESCUE, Guard, peril
from .room import AMPLE, Room, confinement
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
# A blind plan walks into dangers that a player would see coming. Its loss is only a scare if, this many ticks
# earlier and after its last gain, there was still an escape.
REACTION, SCARE = 3, 1.5
WORTH_A_RESCUE = 0.15  # what a plan must have earned for that to be looked into
CONFINEMENT = 0.8  # the cost of ending with 1/e of the room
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
    guard: Guard
    second_thoughts: flag  # whether to look for escapes from losses
    room: Room
    minds_room: flag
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
    seed, outcome = judge.seeds[sample], judge.trial
    if not _run(judge, plan, seed, plan.length):
        return False
    status, ticks, setback = outcome.status, outcome.ticks, outcome.setback
    if status == WIN:
        outcome.value += WIN_VALUE * WIN_DISCOUNT ** float(ticks)
    elif status == LOSS and ticks <= judge.horizon:
        worthwhile = judge.second_thoughts and ticks > REACTION and outcome.value > WORTH_A_RESCUE
        value = outcome.value - NEAR_LOSS * NEAR_DISCOUNT ** (ticks - 1.0) - _far(judge, FAR_LOSS, ticks)
        value -= CONFINEMENT * math.log(AMPLE) * judge.minds_room  # nothing is more confined
        if worthwhile:
            _run(judge, plan, seed, min(max(ticks - REACTION, outcome.useful), ticks - 1))
            if peril(judge.guard, judge.sim, RESCUE, seed, True) == 0:
                value = outcome.value - _far(judge, SCARE, ticks)
            if spent(judge.sim):
                return False
        outcome.value, outcome.status, outcome.ticks, outcome.setback = value, status, ticks, setback
    elif status == RUNNING and judge.minds_room:
        outcome.value -= CONFINEMENT * confinement(judge.room, judge.sim)
    plan.outcomes[sample] = outcome
    return True


@kernel
def _fading(judge: Judge, ticks: int) -> float:
    return math.exp(-HARM_FADING * ticks / judge.horizon)


@kernel
def _far(judge: Judge, cost: float, ticks: int) -> float:
    return judge.caution * cost * _fading(judge, ticks)


@kernel
def _run(judge: Judge, plan: Plan, seed: int, length: int) -> bool:
    """Play up to `length` moves, or more if steering adds them, and put what they earn on the way in `judge.trial`."""
    sim, compass, model, outcome = judge.sim, judge.compass, judge.sim.model, judge.trial
    restore(sim, sim.root)
    gains = approach = 0.0
    gain_weight = pull_weight = 1.0
    pulled, distance = compass.aiming, compass.field[avatar_cell(model)]
    status, tick, stuck, left_out = RUNNING, 0, 0, plan.length - length
    outcome.setback, outcome.useful = -1, 0
    while status == RUNNING and tick < plan.length - left_out:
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
    straight_on = model.state.last_action if random_below(sim.dice, 4) else random_below(sim.dice, 4)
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
