"""The risk of each first move: how often it kills at once, or leaves no way on that is safe on several seeds."""

import numpy as np

from ...engine.actions import USE
from ...engine.kernels import Span, Struct, entry, f64, i32, i64, kernel, part, u8
from ...engine.kernels.rng import mix, random_bits
from ...engine.model import LOSS, RUNNING, WIN, save
from ...engine.pages import untouched_zeros
from . import tuning
from .simulator import Simulator, out_of_budget, pose, restore, step


class EscapeFrame(Struct):
    """One level of the search for an escape."""

    start: i64  # of its state in the stack
    size: i32
    tried: i32
    key: i64


class RiskEstimator(Struct):
    depth: i32  # ticks that an escape must last
    harm: Span[f64]  # [action codes] summed over samples
    deaths: Span[i32]  # [action codes]
    samples: Span[i32]  # [action codes]
    escapes: Span[u8]  # [action codes, MAX_ESCAPE] the last way on that worked, as indices of actions
    frames: Span[EscapeFrame]  # [MAX_ESCAPE]
    stack: Span[u8]
    dead_ends: Span[i64]  # a hash set of (search, level, pose); its length is a power of two

    def __init__(self, codes: int) -> None:
        super().__init__(harm=np.zeros(codes), deaths=np.zeros(codes, np.int32), samples=np.zeros(codes, np.int32))
        self.set(escapes=np.zeros((codes, tuning.MAX_ESCAPE), np.uint8), frames=EscapeFrame.array(tuning.MAX_ESCAPE))
        self.set(stack=untouched_zeros(tuning.STACK_BYTES, np.uint8))
        self.set(dead_ends=np.zeros(tuning.DEAD_END_SLOTS, np.int64))


@entry
def sample_risks(estimator: RiskEstimator, sim: Simulator, moves: int, rounds: int, stochastic: bool) -> None:
    """Sample the first moves whose bits are set in `moves`, until each has been sampled `rounds` times."""
    sampled = True
    while sampled:
        sampled, seed = False, random_bits(sim.rng)
        for index in range(len(sim.actions)):
            action = sim.actions[index]
            samples = estimator.samples[action]
            always_fatal = estimator.deaths[action] == samples >= tuning.FATAL_SAMPLES
            if not moves >> action & 1 or samples >= rounds or always_fatal:
                continue
            if samples and out_of_budget(sim):
                return
            restore(sim, sim.root)
            status = step(sim, action, seed)
            estimator.harm[action] += (
                _trap_risk(estimator, sim, action, seed, stochastic) if status == RUNNING else 1.0 * (status == LOSS)
            )
            estimator.deaths[action] += status == LOSS
            estimator.samples[action] += 1
            sampled = True


@kernel
def _trap_risk(estimator: RiskEstimator, sim: Simulator, first: int, seed: int, stochastic: bool) -> float:
    """Search depth first from the model's state for an escape. Return 0 if there is one, or else the risk.

    The sooner every way on dies, the higher the risk. A search that runs out of budget or room also returns 0.
    """
    model, count = sim.model, len(sim.actions)
    escape = part(estimator.escapes, first * tuning.MAX_ESCAPE, tuning.MAX_ESCAPE)
    salt, limit = random_bits(sim.rng), sim.work + tuning.ESCAPE_WORK * estimator.depth
    if not _push_frame(estimator, sim, 0, 0):
        return 0.0
    level = deepest = 0
    while level >= 0 and sim.work < limit:
        frame = estimator.frames[level]
        if frame.tried == count:
            estimator.dead_ends[frame.key & (len(estimator.dead_ends) - 1)] = frame.key
            level -= 1
            continue
        if out_of_budget(sim):
            return 0.0
        action = sim.actions[(escape[level] + frame.tried) % count]
        frame.tried += 1
        status, key = RUNNING, 0
        seeds = tuning.FIRST_ESCAPE_SEEDS if level == 0 else tuning.LATER_ESCAPE_SEEDS
        for repeat in range(seeds if stochastic else 1):
            restore(sim, part(estimator.stack, frame.start, frame.size))
            status = step(sim, action, mix(seed, repeat))
            key = mix(pose(model, 1), salt ^ (2 * level + (action == USE)))
            if status == LOSS or estimator.dead_ends[key & (len(estimator.dead_ends) - 1)] == key:
                status = LOSS
                break
        if status == LOSS:
            continue
        if status == WIN or level + 1 == estimator.depth or not _push_frame(estimator, sim, level + 1, key):
            for below in range(level + 1):
                escape[below] = (escape[below] + estimator.frames[below].tried - 1) % count
            return 0.0
        level += 1
        deepest = max(deepest, level)
    return tuning.TRAPPED_RISK * (1.0 - deepest / estimator.depth)


@kernel
def _push_frame(estimator: RiskEstimator, sim: Simulator, level: int, key: int) -> bool:
    """Keep the model's state as this level's, if there is room."""
    frame = estimator.frames[level]
    frame.start = estimator.frames[level - 1].start + estimator.frames[level - 1].size if level else 0
    frame.size, frame.tried, frame.key = sim.model.state.size, 0, key
    if frame.start + frame.size > len(estimator.stack):
        return False
    save(sim.model, part(estimator.stack, frame.start, frame.size))
    return True
