"""The evaluator that feeds a walking map: it maps each root, and learns from each simulated tick."""

from ...engine.decision import Table
from ...engine.kernels import entry
from ...engine.model import LOSS, RUNNING
from ..mapping.contacts import learn_from_tick
from ..mapping.gains import gain_of_tick, resources_held
from .goals import draw_map
from .parts import Evaluator, Simulation
from .walking import WalkingMap, note_moment


class MapKeeper(Evaluator):
    """Judges play-outs by another evaluator, and keeps a walking map up to date for it and for the features."""

    walking: WalkingMap
    judge: Evaluator

    def __init__(self, walking: WalkingMap, judge: Evaluator) -> None:
        super().__init__(walking=walking, judge=judge, mark=map_root, begin_playout=return_to_root)
        self.set(learn_events=pass_events, after_tick=learn_tick, evaluate=ask_judge)

    def table(self) -> Table | None:
        return self.judge.table() or self.walking.table()


@entry
def map_root(keeper: MapKeeper, simulation: Simulation) -> None:
    draw_map(keeper.walking, simulation.model)
    keeper.judge.mark(keeper.judge, simulation)


@entry
def return_to_root(keeper: MapKeeper, simulation: Simulation) -> None:
    root, now = keeper.walking.root, keeper.walking.now
    now.score, now.held, now.health, now.avatar_type = root.score, root.held, root.health, root.avatar_type
    now.x, now.y, now.cell = root.x, root.y, root.cell
    keeper.judge.begin_playout(keeper.judge, simulation)


@entry
def pass_events(keeper: MapKeeper, simulation: Simulation, gain: int) -> None:
    keeper.judge.learn_events(keeper.judge, simulation, gain)


@entry
def learn_tick(keeper: MapKeeper, simulation: Simulation, choice: int) -> None:
    walking, model = keeper.walking, simulation.model
    now, state, knowledge = walking.now, model.state, walking.knowledge
    walking.came_from, walking.gain, held = now.cell, 0.0, now.held
    if state.event_count or held or state.score != now.score or state.health != now.health:
        status = LOSS if state.status == RUNNING and not state.avatar_alive else state.status
        held = held if status == LOSS else resources_held(model)
        walking.gain = gain_of_tick(
            knowledge, model, status, now.score, now.health, now.avatar_type, held - now.held, 1.0
        )
        learn_from_tick(knowledge, model, walking.gain, status, simulation.codes[choice], now.x, now.y)
    note_moment(walking, now, model, held)
    keeper.judge.after_tick(keeper.judge, simulation, choice)


@entry
def ask_judge(keeper: MapKeeper, simulation: Simulation) -> float:
    return keeper.judge.evaluate(keeper.judge, simulation)
