"""The risk of each first move: how often it kills at once, or leaves no way on that is safe on several dice."""

from ...engine.actions import USE
from ...engine.kernels import Span, Struct, entry, f64, i32, i64, kernel, part, u8
from ...engine.kernels.rng import mix, random_bits
from ...engine.model import LOSS, RUNNING, WIN, save
from .simulator import Simulator, pose, restore, spent, step

MOST_DEPTH = 20
STEPS_FOR_A_LEVEL = 40  # a search for an escape may take this many ticks for each that it must last
TRAPPED = 0.5  # the risk of having no safe way on, where dying at once is 1
CERTAIN_ROUNDS = 5  # a move that was fatal in all of these is not sampled again
SECOND_TICK_DICE, LATER_DICE = 4, 2


class Rung(Struct):
    """One level of the search for an escape."""

    start: i64  # of its state in the stack
    size: i32
    tried: i32
    key: i64


class Guard(Struct):
    depth: i32  # ticks that an escape must last
    harm: Span[f64]  # [action codes] summed over samples
    deaths: Span[i32]  # [action codes]
    samples: Span[i32]  # [action codes]
    escapes: Span[u8]  # [action codes, MOST_DEPTH] the last way on that worked, as indices of actions
    rungs: Span[Rung]  # [MOST_DEPTH]
    stack: Span[u8]
    dead_ends: Span[i64]  # a hash set of (search, level, pose); its length is a power of two


@entry
def assess(guard: Guard, sim: Simulator, moves: int, rounds: int, chancy: bool) -> None:
    """Sample the first moves whose bits are set in `moves`, until each has been sampled `rounds` times."""
    sampled = True
    while sampled:
        sampled, seed = False, random_bits(sim.rng)
        for index in range(len(sim.actions)):
            action = sim.actions[index]
            samples = guard.samples[action]
            if not moves >> action & 1 or samples >= rounds or guard.deaths[action] == samples >= CERTAIN_ROUNDS:
                continue
            if samples and spent(sim):
                return
            restore(sim, sim.root)
            status = step(sim, action, seed)
            guard.harm[action] += (
                _peril(guard, sim, action, seed, chancy) if status == RUNNING else 1.0 * (status == LOSS)
            )
            guard.deaths[action] += status == LOSS
            guard.samples[action] += 1
            sampled = True


@kernel
def _peril(guard: Guard, sim: Simulator, first: int, seed: int, chancy: bool) -> float:
    """Search depth first from the model's state for an escape. Return 0 if there is one, and more the sooner it ends.

    A search that runs out of budget or room has shown no danger, and also returns 0.
    """
    model, count, escape = sim.model, len(sim.actions), part(guard.escapes, first * MOST_DEPTH, MOST_DEPTH)
    salt, limit = random_bits(sim.rng), sim.work + STEPS_FOR_A_LEVEL * guard.depth
    if not _climb(guard, sim, 0, 0):
        return 0.0
    level = deepest = 0
    while level >= 0 and sim.work < limit:
        rung = guard.rungs[level]
        if rung.tried == count:
            guard.dead_ends[rung.key & (len(guard.dead_ends) - 1)] = rung.key
            level -= 1
            continue
        if spent(sim):
            return 0.0
        action = sim.actions[(escape[level] + rung.tried) % count]
        rung.tried += 1
        status, key = RUNNING, 0
        for throw in range((SECOND_TICK_DICE if level == 0 else LATER_DICE) if chancy else 1):
            restore(sim, part(guard.stack, rung.start, rung.size))
            status = step(sim, action, mix(seed, throw))
            key = mix(pose(model, 1), salt ^ (2 * level + (action == USE)))
            if status == LOSS or guard.dead_ends[key & (len(guard.dead_ends) - 1)] == key:
                status = LOSS
                break
        if status == LOSS:
            continue
        if status == WIN or level + 1 == guard.depth or not _climb(guard, sim, level + 1, key):
            for below in range(level + 1):
                escape[below] = (escape[below] + guard.rungs[below].tried - 1) % count
            return 0.0
        level += 1
        deepest = max(deepest, level)
    return TRAPPED * (1.0 - deepest / guard.depth)


@kernel
def _climb(guard: Guard, sim: Simulator, level: int, key: int) -> bool:
    """Keep the model's state as this level's, if there is room."""
    rung = guard.rungs[level]
    rung.start = guard.rungs[level - 1].start + guard.rungs[level - 1].size if level else 0
    rung.size, rung.tried, rung.key = sim.model.state.size, 0, key
    if rung.start + rung.size > len(guard.stack):
        return False
    save(sim.model, part(guard.stack, rung.start, rung.size))
    return True
