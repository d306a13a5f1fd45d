"""Allocates all that the planner's kernels work on. Pages that a game never needs are never touched."""

from typing import cast

import numpy as np

from ...engine import Game, State
from ...engine.actions import ACTIONS, CODES, NIL
from ...engine.kernels import Span, array_of, u8
from ...engine.kernels.rng import Rng
from .climate import Climate
from .contest import Contest
from .explorer import Explorer, Node
from .guard import MOST_DEPTH, Guard, Rung
from .heap import Heap
from .knowledge import Knowledge, Lesson, Link
from .novelty import Novelty, Tally
from .plans import LONGEST_PLAN, MOST_SAMPLES, Judge, Outcome, Plan
from .simulator import Simulator
from .targets import Compass
from .terrain import Terrain

MOST_NODES = 1 << 21
RING_BYTES = 48 << 20
STACK_BYTES = 4 << 20
MOST_LINKS = 64


def bytes_of(state: State) -> Span[u8]:
    """A state as a span that kernels only read."""
    return cast(Span[u8], np.frombuffer(state.data, np.uint8))


def new_simulator(game: Game) -> Simulator:
    types, cells = len(game.types), game.width * game.height
    knowledge = Knowledge(
        types=types, lessons=Lesson.array((types + 1) * types), links=Link.array(MOST_LINKS), worn=np.zeros(types, bool)
    )
    return Simulator(
        model=game.new_model(),
        rng=Rng(),
        knowledge=knowledge,
        actions=np.array(sorted({NIL, *(CODES[action] for action in game.actions)}), np.uint8),
        visits=np.zeros(cells, np.int32),
        deaths=np.zeros(cells, np.int32),
    )


def new_compass(game: Game) -> Compass:
    types, cells = len(game.types), game.width * game.height
    frontier = Heap(items=np.zeros(4 * cells + MOST_LINKS, np.int64))
    return Compass(
        terrain=Terrain(
            costs=np.zeros(cells, np.int32),
            linked=np.zeros(cells, bool),
            frontier=frontier,
        ),
        reach=np.zeros(cells, np.int32),
        field=np.zeros(cells, np.int32),
        worths=np.zeros(types, np.float32),
        population=np.zeros(types, np.int32),
        nearest=np.zeros(types, np.int32),
        footprints=np.zeros(cells, np.int32),
        shunned=np.zeros(4096, np.float32),
    )


def new_climate(game: Game) -> Climate:
    types = len(game.types)
    return Climate(restless=np.zeros(types, bool), before=np.zeros(types, np.int64), after=np.zeros(types, np.int64))


def new_guard() -> Guard:
    return Guard(
        harm=np.zeros(len(ACTIONS)),
        deaths=np.zeros(len(ACTIONS), np.int32),
        samples=np.zeros(len(ACTIONS), np.int32),
        escapes=np.zeros((len(ACTIONS), MOST_DEPTH), np.uint8),
        rungs=Rung.array(MOST_DEPTH),
        stack=np.zeros(STACK_BYTES, np.uint8),
        dead_ends=np.zeros(1024, np.int64),
    )


def new_plan() -> Plan:
    return Plan(moves=np.zeros(LONGEST_PLAN, np.uint8), outcomes=Outcome.array(MOST_SAMPLES))


def new_contest(sim: Simulator, compass: Compass) -> Contest:
    detour, seeds = np.zeros_like(array_of(compass.field)), np.zeros(MOST_SAMPLES, np.int64)
    return Contest(
        judge=Judge(sim=sim, compass=compass, trial=Outcome(), detour=detour, seeds=seeds),
        best=new_plan(),
        draft=new_plan(),
        drafts=np.zeros(len(ACTIONS), np.int32),
        shortfalls=np.zeros(len(ACTIONS)),
    )


def new_explorer(sim: Simulator, compass: Compass, climate: Climate) -> Explorer:
    novelty = Novelty(
        counts=Tally(slots=np.zeros(MOST_NODES, np.int64)),
        restless=climate.restless,
        population=np.zeros(len(climate.restless), np.int32),
        scenery=np.zeros(len(compass.field), np.int64),
    )
    return Explorer(
        sim=sim,
        compass=compass,
        novelty=novelty,
        seen=Tally(slots=np.zeros(2 * MOST_NODES, np.int64)),
        frontier=Heap(items=np.zeros(MOST_NODES, np.int64)),
        nodes=Node.array(MOST_NODES),
        lineage=np.zeros(LONGEST_PLAN + 1, np.int32),
        ring=np.zeros(RING_BYTES, np.uint8),
    )
