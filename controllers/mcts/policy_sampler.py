"""What a rollout policy would do around the avatar. It is found by sampling `choose`, so it works for any policy."""

import numpy as np

from ...engine.actions import DOWN, LEFT, RIGHT, UP
from ...engine.decision import RolloutMap
from ...engine.kernels import Span, Struct, array_of, clear, copy, entry, i32, i64, inline, kernel, part, u8
from ...engine.kernels.rng import Rng, random_below, random_bits
from ...engine.model import RUNNING, advance, load, save
from ...learners.bias import RolloutPolicy
from .search import Search, begin_playout, play_tick, rollout_choice
from .trails import cell_of

RADIUS = 3  # in steps from the avatar's cell
MAX_CELLS = 1 + 2 * RADIUS * (RADIUS + 1)
MAX_PRESSES = 4  # of one direction, to reach the next cell: an avatar may turn first, or be slow

PLAYOUTS = 16  # over which the draws are spread, since a policy may differ between play-outs, as the ES's does
DRAWS_HERE, DRAWS_AROUND = 1024, 64
SAMPLES, MAX_SAMPLE_TICKS = 4, 60
MAX_REGION_BYTES = 4096


class MemoryRegion(Struct):
    live: Span[u8]
    kept: Span[u8]


class PolicySampler(Struct):
    regions: Span[MemoryRegion]  # the policy's own small fields, put back after each draw, as `choose` may change them
    seeds: Span[i64]  # [DRAWS_HERE] random states whose first numbers lie evenly between 0 and 1
    states: Span[u8]  # room for MAX_CELLS of the largest. They lie end to end, so that most of it is never touched
    starts: Span[i64]  # [MAX_CELLS + 1] of each in `states`
    cells: Span[i32]  # [MAX_CELLS] row · width + column
    count: i64
    draws: Span[i32]  # [MAX_CELLS, actions]
    points: Span[i32]  # [SAMPLES, ticks + 1, 2]

    def __init__(self, search: Search) -> None:
        fields = _own_small_fields(search.policy)
        regions = MemoryRegion.array(len(fields))
        super().__init__(
            regions=regions,
            seeds=np.zeros(DRAWS_HERE, np.int64),
            states=np.empty((MAX_CELLS, len(search.root)), np.uint8),
            starts=np.zeros(MAX_CELLS + 1, np.int64),
            cells=np.zeros(MAX_CELLS, np.int32),
            draws=np.zeros((MAX_CELLS, search.tree.actions), np.int32),
            points=np.zeros((SAMPLES, min(search.depth, MAX_SAMPLE_TICKS) + 1, 2), np.int32),
        )
        self._regions = [MemoryRegion.over(regions[index : index + 1]) for index in range(len(fields))]
        for region, field in zip(self._regions, fields, strict=True):
            region.set(live=field, kept=field.copy())

    def rollout_map(self, search: Search) -> RolloutMap:
        """Around the root of the search that has just ended. Afterwards, put back what its parts had learned."""
        sample_policy(self, search)
        rows, columns = np.divmod(array_of(self.cells)[: self.count], search.simulation.model.width)
        draws = array_of(self.draws)[: self.count]
        probabilities = (draws / draws.sum(axis=1, keepdims=True)).astype(np.float32)
        codes = array_of(search.simulation.codes).copy()
        return RolloutMap(codes, np.stack([columns, rows], axis=1), probabilities, array_of(self.points).copy())


def _own_small_fields(policy: RolloutPolicy) -> list[np.ndarray]:
    held = (each for each in vars(policy).values() if isinstance(each, Struct))
    others = {array.ctypes.data for struct in held for array in struct.variables()}
    own = (array for array in policy.variables() if array.ctypes.data not in others)
    return [array.reshape(-1).view(np.uint8) for array in own if 0 < array.nbytes <= MAX_REGION_BYTES]


@entry
def sample_policy(sampler: PolicySampler, search: Search) -> None:
    _stratify(sampler.seeds, search.simulation.rng)
    _walk_around(sampler, search)
    clear(sampler.draws)
    for playout in range(PLAYOUTS):
        _begin(search)
        for index in range(len(sampler.regions)):
            copy(sampler.regions[index].kept, sampler.regions[index].live)
        for place in range(sampler.count):
            _draw_choices(sampler, search, place, playout)
    size = len(sampler.points) // SAMPLES
    for sample in range(SAMPLES):
        _roll_out(search, part(sampler.points, sample * size, size))


@kernel
def _stratify(seeds: Span[i64], rng: Rng) -> None:
    """Stratified sampling: a policy that chooses by one random number is then measured almost exactly."""
    for _ in range(16 * len(seeds)):
        seed = rng.state
        seeds[random_below(rng, len(seeds))] = seed


@kernel
def _begin(search: Search) -> None:
    begin_playout(search, random_bits(search.simulation.rng))


@kernel
def _walk_around(sampler: PolicySampler, search: Search) -> None:
    """Breadth first, keep one state for each cell nearby that the avatar can reach alive."""
    model, codes = search.simulation.model, search.simulation.codes
    _begin(search)
    sampler.count = place = 0
    _keep_state(sampler, search)
    while place < sampler.count:
        start = sampler.cells[place]
        for choice in range(len(codes)):
            code = codes[choice]
            step = (code == RIGHT) - (code == LEFT) + ((code == DOWN) - (code == UP)) * model.width
            if not _is_wanted(sampler, start + step, model.width):
                continue
            _load_state(sampler, search, place)
            for _ in range(MAX_PRESSES):
                if advance(model, code) != RUNNING or cell_of(search.tracker, model) != start:
                    break
            is_alive = model.state.status == RUNNING and model.state.avatar_alive
            if is_alive and _is_wanted(sampler, cell_of(search.tracker, model), model.width):
                _keep_state(sampler, search)
        place += 1


@kernel
def _is_wanted(sampler: PolicySampler, cell: int, width: int) -> bool:
    for place in range(sampler.count):
        if sampler.cells[place] == cell:
            return False
    centre = sampler.cells[0]
    return abs(cell // width - centre // width) + abs(cell % width - centre % width) <= RADIUS


@kernel
def _keep_state(sampler: PolicySampler, search: Search) -> None:
    model, place, room = search.simulation.model, sampler.count, len(search.root)
    start = sampler.starts[place]
    sampler.starts[place + 1] = start + len(save(model, part(sampler.states, start, room)))
    sampler.cells[place] = cell_of(search.tracker, model)
    sampler.count += 1


@inline
def _load_state(sampler: PolicySampler, search: Search, place: int) -> None:
    start = sampler.starts[place]
    load(search.simulation.model, part(sampler.states, start, sampler.starts[place + 1] - start))
    search.simulation.version += 1


@kernel
def _draw_choices(sampler: PolicySampler, search: Search, place: int, playout: int) -> None:
    """This play-out's share of a cell's draws."""
    rng, draws = search.simulation.rng, DRAWS_AROUND if place else DRAWS_HERE
    stream = rng.state
    _load_state(sampler, search, place)
    for draw in range(playout, draws, PLAYOUTS):
        rng.state = sampler.seeds[(2 * draw + 1) * DRAWS_HERE // (2 * draws)]
        sampler.draws[place * search.tree.actions + rollout_choice(search)] += 1
        for index in range(len(sampler.regions)):
            copy(sampler.regions[index].live, sampler.regions[index].kept)
    rng.state = stream


@kernel
def _roll_out(search: Search, points: Span[i32]) -> None:
    """Follow the policy from the root. After an ending the last point repeats."""
    simulation, model = search.simulation, search.simulation.model
    _begin(search)
    for tick in range(len(points) // 2):
        if tick > 0 and model.state.status == RUNNING:
            choice = rollout_choice(search)
            play_tick(search, choice)
            search.policy.learn_step(search.policy, simulation, choice)
        points[2 * tick] = model.state.avatar_x + search.tracker.centre_x
        points[2 * tick + 1] = model.state.avatar_y + search.tracker.centre_y
