"""The planner's forward model: every tick is reseeded, counted against the budget and learned from."""

from typing import cast

import numpy as np

from ...engine import Game, State
from ...engine.actions import NIL, USE
from ...engine.kernels import Span, Struct, clock_ns, f64, flag, i32, i64, inline, kernel, u8
from ...engine.kernels.rng import Rng, mix
from ...engine.model import LOSS, RESOURCE, RUNNING, WIN, Model, advance, events, load, other_points, reseed
from ...learners.mapping.cells import avatar_cell, cell_at
from ...learners.mapping.contacts import TypeKnowledge, learn_from_tick
from ...learners.mapping.gains import gain_of_tick, resources_held, weigh
from . import tuning


class Simulator(Struct):
    model: Model
    rng: Rng
    knowledge: TypeKnowledge
    actions: Span[u8]  # the game's, and NIL
    root: Span[u8]  # the state to be decided

    work: i64  # ticks simulated for this move, plus other effort in the same unit
    ticks: i64
    counts_effort: flag  # False under a budget of ticks alone, where other effort is free
    work_limit: i64
    tick_limit: i64  # for the whole move; no long run of ticks is begun that would pass it
    deadline_ns: i64
    next_clock: i64  # the amount of work at which to read the clock again
    interrupted: flag

    loss_weight: f64  # what a lost point costs
    gain_scale: f64  # what a gain counts for, once it has been learned from
    ammunition_cost: f64  # for each USE that spends a resource
    new_cell_gain: f64  # for each step into a cell that the real avatar has not been in
    real_visits: Span[i32]  # [cells]
    gain: f64  # of the last step: score, resources, health and new avatar types, in points
    held: i64  # the avatar's resources, added up

    tracing: flag
    visits: Span[i32]  # [cells]
    deaths: Span[i32]  # [cells]

    def __init__(self, game: Game) -> None:
        super().__init__(model=game.new_model(), rng=Rng(), knowledge=TypeKnowledge(len(game.types)))
        codes, cells = sorted({NIL, *(game.codes[action] for action in game.actions)}), game.width * game.height
        self.set(gain_scale=1.0, real_visits=np.zeros(cells, np.int32))
        self.set(actions=np.array(codes, np.uint8), visits=np.zeros(cells, np.int32), deaths=np.zeros(cells, np.int32))


def bytes_of(state: State) -> Span[u8]:
    """A state as a span that kernels only read."""
    return cast(Span[u8], np.frombuffer(state.data, np.uint8))


@kernel
def out_of_budget(sim: Simulator) -> bool:
    """Whether the present share of the budget is used up."""
    if sim.work >= sim.next_clock:
        sim.next_clock = sim.work + tuning.CLOCK_INTERVAL
        if sim.interrupted or clock_ns() >= sim.deadline_ns:
            sim.work_limit = 0
    return sim.work >= sim.work_limit


@inline
def out_of_time(sim: Simulator) -> bool:
    """Whether the clock, or an interruption, has ended the present share. Work alone does not."""
    return out_of_budget(sim) and sim.work_limit == 0


@kernel
def pose(model: Model, grain: int) -> int:
    """A hash of the avatar's type, facing and position, which is rounded down to `grain` pixels."""
    state = model.state
    facing = int(state.avatar_dx * 2.0) * 64 + int(state.avatar_dy * 2.0)
    return mix(mix((state.avatar_x // grain) * 65536 + state.avatar_y // grain, facing), state.avatar_type)


@kernel
def restore(sim: Simulator, saved: Span[u8]) -> None:
    load(sim.model, saved)
    sim.held = resources_held(sim.model)


@kernel
def step(sim: Simulator, action: int, seed: int) -> int:
    """Play one tick and return its status, in which a dead avatar has lost.

    The generator is reseeded from `seed` and the tick, so the real game's random numbers are never used. Two plans
    that are played with one seed also meet nearly the same luck (common random numbers), however many draws each makes.
    """
    model, state = sim.model, sim.model.state
    score, health, avatar_type, x, y = state.score, state.health, state.avatar_type, state.avatar_x, state.avatar_y
    points = other_points(model)
    reseed(model, mix(seed, state.tick))
    status = advance(model, action)
    if status == RUNNING and not state.avatar_alive:
        status = LOSS
    sim.work += 1
    sim.ticks += 1
    sim.gain = 0.0
    if state.event_count or sim.held or state.score != score or state.health != health:
        _reward_and_learn(sim, status, action, score, health, avatar_type, x, y)
    if other_points(model) != points:  # after the learning, since the avatar's own contacts did not cause it
        sim.gain += weigh(other_points(model) - points, 1.0, 1.0)
    if status == LOSS and model.other.status == WIN:
        sim.gain -= tuning.DEFEAT_COST
    if sim.new_cell_gain and sim.real_visits[avatar_cell(model)] == 0 and avatar_cell(model) != cell_at(model, x, y):
        sim.gain += sim.new_cell_gain
    if sim.tracing:
        sim.visits[avatar_cell(model)] += 1
        sim.deaths[avatar_cell(model)] += status == LOSS
    return status


@kernel
def _reward_and_learn(
    sim: Simulator, status: int, action: int, score: int, health: int, avatar_type: int, x: int, y: int
) -> None:
    """Set the gain of a tick that began with these values, and learn from its events."""
    held = sim.held if status == LOSS else resources_held(sim.model)
    sim.gain = gain_of_tick(
        sim.knowledge, sim.model, status, score, health, avatar_type, held - sim.held, sim.loss_weight
    )
    if sim.gain > 0 and held <= sim.held and _shot_a_resource(sim.model):  # it may have been needed for the win
        sim.gain *= 1.0 - 2.0 * sim.loss_weight
    learn_from_tick(sim.knowledge, sim.model, sim.gain, status, action, x, y)
    sim.gain -= sim.ammunition_cost * (action == USE and held < sim.held)
    sim.gain *= sim.gain_scale if sim.gain > 0 else 1.0
    sim.held = held


@kernel
def _shot_a_resource(model: Model) -> bool:
    happened, found = events(model), False
    for index in range(len(happened)):
        found |= happened[index].from_avatar != 0 and model.categories[happened[index].passive_type] == RESOURCE
    return found
