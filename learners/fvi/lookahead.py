"""The compiled part of FVI: one step of the model for each action, and games played on that."""

from ...engine.kernels import Span, Struct, clear, copy, entry, f64, kernel, part, u8
from ...engine.kernels.rng import Rng, random_below, random_bits, random_unit
from ...engine.model import LOSS, RUNNING, advance, load, reseed, save
from ...engine.rapid_roll.rules import begin
from ...engine.rapid_roll.world import RapidRollWorld
from .features import FEATURE_COUNT, describe

SAMPLING_TICKS = 300  # the most that are taken from one game
LONGEST_SLIP = 12  # ticks; a *slip* is an exploring move: a random action that is held


class OneStepLookahead(Struct):
    world: RapidRollWorld
    saved: Span[u8]
    theta: Span[f64]  # [features]
    discount: f64
    # Filled by `choose`:
    rewards: Span[f64]  # [actions]
    successors: Span[f64]  # [actions, features] φ(next(s, a)), or zeros after a death
    values: Span[f64]  # [actions] r + γ·θᵀφ(next(s, a))


class Samples(Struct):
    features: Span[f64]  # [states, features]
    rewards: Span[f64]  # [states, actions]
    successors: Span[f64]  # [states, actions, features]
    rng: Rng


@kernel
def choose(ahead: OneStepLookahead) -> int:
    """The index of the best action in the current state, which is left as it is. A tie goes to the last: NIL."""
    world = ahead.world
    now = save(world, ahead.saved)
    best = 0
    for index in range(len(world.actions)):
        reseed(world, 0)
        features = part(ahead.successors, index * FEATURE_COUNT, FEATURE_COUNT)
        if advance(world, world.actions[index]) == LOSS:
            clear(features)
        else:
            describe(world, features)
        value = 0.0
        for feature in range(FEATURE_COUNT):
            value += ahead.theta[feature] * features[feature]
        ahead.rewards[index] = world.state.reward
        ahead.values[index] = world.state.reward + ahead.discount * value
        if ahead.values[index] >= ahead.values[best]:
            best = index
        load(world, now)
    return best


@entry
def choose_action(ahead: OneStepLookahead, features: Span[f64]) -> int:
    describe(ahead.world, features)
    return choose(ahead)


@entry
def play_greedily(ahead: OneStepLookahead, seed: int) -> None:
    """Play a whole game, and leave its last state in the model."""
    world = ahead.world
    begin(world, seed)
    while world.state.status == RUNNING:
        advance(world, world.actions[choose(ahead)])


@entry
def sample_states(ahead: OneStepLookahead, samples: Samples, exploration: float) -> None:
    """Fill `samples` from greedy games with slips: held random actions, whose rate differs from game to game."""
    world, rng, actions = ahead.world, samples.rng, len(ahead.rewards)
    slip_chance, slip_ticks, slip = 0.0, 0, 0
    for index in range(len(samples.rewards) // actions):
        if index == 0 or world.state.status != RUNNING or world.state.tick >= SAMPLING_TICKS:
            begin(world, random_bits(rng))
            slip_chance, slip_ticks = exploration * random_unit(rng), 0
        describe(world, part(samples.features, index * FEATURE_COUNT, FEATURE_COUNT))
        action = choose(ahead)
        copy(part(samples.rewards, index * actions, actions), ahead.rewards)
        copy(part(samples.successors, index * len(ahead.successors), len(ahead.successors)), ahead.successors)
        if slip_ticks == 0 and random_unit(rng) < slip_chance:
            slip_ticks, slip = 1 + random_below(rng, LONGEST_SLIP), random_below(rng, actions)
        if slip_ticks > 0:
            slip_ticks, action = slip_ticks - 1, slip
        advance(world, world.actions[action])
