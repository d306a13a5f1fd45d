"""What the world does by itself: whether it throws rng, which types move unbidden, and how long one may wait."""

from ...engine.actions import NIL
from ...engine.kernels import Span, Struct, clear, entry, f64, flag, i32, i64, kernel
from ...engine.kernels.rng import mix, random_bits
from ...engine.model import NO_HIDDEN, NO_PERMANENT, NPC, RUNNING, Model, look
from ...engine.observation import fingerprint
from .simulator import Simulator, restore, spent, step

WALKS = 3


class Climate(Struct):
    restless: Span[flag]  # [types] whether its sprites move, appear or vanish while the avatar does nothing
    before: Span[i64]  # [types] scratch: hashes of where each type's sprites are
    after: Span[i64]
    chance: flag  # whether the same moves led to different states
    still: flag  # whether nothing at all changes while the avatar does nothing

    idle_ticks: i32  # the results of `idle`
    idle_gain: f64
    idle_status: i32


@entry
def sense(climate: Climate, sim: Simulator, length: int) -> None:
    """Watch the world for `length` ticks, and play a few random walks of that length twice each."""
    model = sim.model
    restore(sim, sim.root)
    clear(climate.restless)
    _census(model, climate.before)
    seed = random_bits(sim.rng)
    climate.still = True
    for tick in range(1, length + 1):
        if spent(sim) or step(sim, NIL, seed) != RUNNING:
            climate.still = False
            break
        if tick & (tick - 1) == 0 or tick == length:
            _census(model, climate.after)
            for kind in range(len(climate.restless)):
                climate.restless[kind] |= climate.after[kind] != climate.before[kind] or model.categories[kind] == NPC
                climate.still &= climate.after[kind] == climate.before[kind]
    climate.chance = False
    for _ in range(WALKS):
        moves = random_bits(sim.rng)
        settled = _walk(sim, moves, length)
        if _walk(sim, moves, length) != settled and not spent(sim):
            climate.chance = True
            return


@kernel
def _census(model: Model, hashes: Span[i64]) -> None:
    clear(hashes)
    sprites = look(model, NO_HIDDEN | NO_PERMANENT)
    for index in range(len(sprites)):
        sprite = sprites[index]
        hashes[sprite.type] = mix(hashes[sprite.type], sprite.x * 65536 + sprite.y + 1)


@kernel
def _walk(sim: Simulator, moves: int, length: int) -> int:
    """Play the walk that `moves` stands for on fresh rng, and return a hash of where it ends."""
    restore(sim, sim.root)
    seed = random_bits(sim.rng)
    for tick in range(length):
        action = sim.actions[(mix(moves, tick // 3) & 0xFFFF) % len(sim.actions)]
        if spent(sim) or step(sim, action, seed) != RUNNING:
            break
    return fingerprint(sim.model)


@entry
def idle(climate: Climate, sim: Simulator, seed: int, length: int) -> None:
    """Do nothing for `length` ticks, or until the game or the budget ends. The model is left in that state."""
    restore(sim, sim.root)
    climate.idle_ticks, climate.idle_gain, climate.idle_status = 0, 0.0, RUNNING
    while climate.idle_ticks < length and climate.idle_status == RUNNING and not spent(sim):
        climate.idle_status = step(sim, NIL, seed)
        climate.idle_ticks += 1
        climate.idle_gain += sim.gain
