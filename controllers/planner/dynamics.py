"""Probing a game's dynamics: whether it is stochastic, which types move by themselves, and how long one may wait."""

import numpy as np

from ...engine.actions import NIL
from ...engine.kernels import Span, Struct, clear, entry, f64, flag, i32, i64, kernel, part
from ...engine.kernels.rng import mix, random_bits
from ...engine.model import NO_HIDDEN, NO_PERMANENT, NPC, RUNNING, Model, look
from ...engine.observation import fingerprint
from . import tuning
from .simulator import Simulator, out_of_budget, restore, step


class DynamicsProbe(Struct):
    self_moving: Span[flag]  # [types] whether its sprites move, appear or vanish while the avatar does nothing
    before: Span[i64]  # [types] scratch: hashes of where each type's sprites are
    after: Span[i64]
    stochastic: flag  # whether the same moves led to different states
    static: flag  # whether nothing at all changes while the avatar does nothing

    fingerprints: Span[i64]  # [MAX_TRANSIENT] scratch
    idle_ticks: i32  # the results of `idle`
    idle_gain: f64
    idle_status: i32

    def __init__(self, types: int) -> None:
        super().__init__(
            self_moving=np.zeros(types, bool), before=np.zeros(types, np.int64), after=np.zeros(types, np.int64)
        )
        self.set(fingerprints=np.zeros(tuning.MAX_TRANSIENT, np.int64))


@entry
def probe_dynamics(probe: DynamicsProbe, sim: Simulator, length: int) -> None:
    """Watch the world for `length` ticks, and play a few random walks of that length twice each.

    Repeating random walks is the determinism test of Soemers et al. (2016).
    """
    model = sim.model
    restore(sim, sim.root)
    clear(probe.self_moving)
    _hash_positions(model, probe.before)
    seed = random_bits(sim.rng)
    probe.static = True
    for tick in range(1, length + 1):
        if out_of_budget(sim) or step(sim, NIL, seed) != RUNNING:
            probe.static = False
            break
        if tick & (tick - 1) == 0 or tick == length:
            _hash_positions(model, probe.after)
            for kind in range(len(probe.self_moving)):
                probe.self_moving[kind] |= probe.after[kind] != probe.before[kind] or model.categories[kind] == NPC
                probe.static &= probe.after[kind] == probe.before[kind]
    probe.stochastic = False
    for _ in range(tuning.PROBE_WALKS):
        moves = random_bits(sim.rng)
        first_end = _walk(sim, moves, length)
        if _walk(sim, moves, length) != first_end and not out_of_budget(sim):
            probe.stochastic = True
            return


@kernel
def _hash_positions(model: Model, hashes: Span[i64]) -> None:
    clear(hashes)
    sprites = look(model, NO_HIDDEN | NO_PERMANENT)
    for index in range(len(sprites)):
        sprite = sprites[index]
        hashes[sprite.type] = mix(hashes[sprite.type], sprite.x * 65536 + sprite.y + 1)


@kernel
def _walk(sim: Simulator, moves: int, length: int) -> int:
    """Play the walk that `moves` stands for with a fresh seed, and return a hash of where it ends."""
    restore(sim, sim.root)
    seed = random_bits(sim.rng)
    for tick in range(length):
        action = sim.actions[(mix(moves, tick // tuning.WALK_RUN) & 0xFFFF) % len(sim.actions)]
        if out_of_budget(sim) or step(sim, action, seed) != RUNNING:
            break
    return fingerprint(sim.model)


@entry
def idle(probe: DynamicsProbe, sim: Simulator, seed: int, length: int) -> None:
    """Do nothing for `length` ticks, or until the game or the budget ends. The model is left in that state."""
    restore(sim, sim.root)
    probe.idle_ticks, probe.idle_gain, probe.idle_status = 0, 0.0, RUNNING
    while probe.idle_ticks < length and probe.idle_status == RUNNING and not out_of_budget(sim):
        probe.idle_status = step(sim, NIL, seed)
        probe.idle_ticks += 1
        probe.idle_gain += sim.gain


@entry
def find_period(probe: DynamicsProbe, sim: Simulator, seed: int) -> int:
    """Do nothing until the world repeats, and return its period, or 0. The model is left in that state."""
    restore(sim, sim.root)
    seen = probe.fingerprints
    for tick in range(len(seen)):
        if out_of_budget(sim) or step(sim, NIL, seed) != RUNNING:
            return 0
        seen[tick] = fingerprint(sim.model)
        if (tick + 1) % tuning.MAX_PERIOD == 0:
            for period in range(1, tuning.MAX_PERIOD + 1):
                if _repeats(part(seen, 0, tick + 1), period):
                    return period
    return 0


@kernel
def _repeats(seen: Span[i64], period: int) -> bool:
    """Whether the last MAX_PERIOD items equal those a period earlier. Half as many will do if there are no more."""
    first = max(period, len(seen) - tuning.MAX_PERIOD)
    for index in range(first, len(seen)):
        if seen[index] != seen[index - period]:
            return False
    return 2 * (len(seen) - first) >= tuning.MAX_PERIOD
