"""The reward of `mcts-path`: what each tick gained, and how far it walked towards what is worth reaching."""

from typing import Any

from ...engine.kernels import Const, Span, clear, copy, entry, f64, zeros
from ...engine.model import NPC, outcome
from ..mapping.contacts import harm, on_touch
from ..mapping.cost_map import OFF_MAP
from .features import NO_FEATURE
from .parts import Evaluator, Simulation
from .walking import WalkingMap, distance_to, holds, nearing

SIDE_PULL = 0.4  # of the pull: shared by the types that have paid, while another is the target
ARRIVAL_STEPS = 2.0  # reaching a goal that pulls counts as this many more steps
WARY_CELLS = 4.0  # the distance at which the wariness of an NPC has halved


class ProgressReward(Evaluator):
    """Σ λ^t · r_t, where r_t is a tick's gain plus each goal's pull times its step towards that goal.

    The map's target pulls, so do the types that have paid, and harmful NPCs push. A win adds a point, so that a
    sooner one is better.
    """

    walking: WalkingMap
    root_pulls: Span[f64]  # [goals] the reward for a step towards each
    pulls: Span[f64]  # [goals] the same, and 0 for one that this play-out has reached
    steps: Span[f64]  # [goals] the last tick's reward for its step towards each
    arrivals: f64  # its reward for the goals that it reached
    latest: f64  # its whole reward
    total: f64
    weight: f64  # of the next tick
    pull: Const[f64]  # these two are ProgressSettings
    wariness: Const[f64]
    per_tick: Const[f64]  # λ

    def __init__(self, walking: WalkingMap, horizon: int) -> None:
        """`horizon` is the depth of a play-out, where the settings give none."""
        root_pulls, pulls, steps = zeros((3, len(walking.worths)))
        super().__init__(walking=walking, root_pulls=root_pulls, pulls=pulls, steps=steps)
        self.set(mark=weigh_goals, begin_playout=start_afresh, after_tick=add_tick, evaluate=total_reward)
        self._horizon = horizon

    def configure(self, settings: Any) -> None:
        super().configure(settings)
        self.per_tick = settings.patience ** (1 / (settings.depth or self._horizon))


class LatestProgress(Evaluator):
    """The reward of the last tick alone, for Q-learning."""

    progress: ProgressReward

    def __init__(self, progress: ProgressReward) -> None:
        super().__init__(progress=progress, mark=None, evaluate=latest_reward)


@entry
def weigh_goals(reward: ProgressReward, simulation: Simulation) -> None:
    walking = reward.walking
    clear(reward.root_pulls)
    paying = 0
    for goal in range(len(walking.types)):
        paying += walking.has_paid[goal] and walking.population[goal] > 0
    for goal in range(len(walking.types)):
        if walking.has_paid[goal]:
            reward.root_pulls[goal] = reward.pull * SIDE_PULL / max(paying, 1)
        elif simulation.model.categories[walking.types[goal]] == NPC:
            danger = harm(on_touch(walking.knowledge, walking.root.avatar_type, walking.types[goal]))
            distance = distance_to(walking, goal, walking.root.cell)
            reward.root_pulls[goal] = -reward.wariness * danger * WARY_CELLS / (WARY_CELLS + distance)
    if walking.target != NO_FEATURE:
        reward.root_pulls[walking.target] = reward.pull


@entry
def start_afresh(reward: ProgressReward, simulation: Simulation) -> None:
    copy(reward.pulls, reward.root_pulls)
    reward.total, reward.weight = 0.0, 1.0


@entry
def add_tick(reward: ProgressReward, simulation: Simulation, choice: int) -> None:
    walking = reward.walking
    start, end = walking.came_from, walking.now.cell
    walked = start != end and start != OFF_MAP and end != OFF_MAP
    latest, arrivals = walking.gain, 0.0
    for goal in range(len(reward.pulls)):
        pull, reward.steps[goal] = reward.pulls[goal], 0.0
        if walked and pull != 0.0:
            reward.steps[goal] = pull * nearing(walking, goal, start, end)
            latest += reward.steps[goal]
            if pull > 0.0 and holds(walking, goal, end) and end != walking.root.cell:
                arrivals += ARRIVAL_STEPS * pull
                reward.pulls[goal] = 0.0
    reward.arrivals, reward.latest = arrivals, latest + arrivals
    reward.total += reward.weight * (reward.latest + max(outcome(simulation.model), 0))
    reward.weight *= reward.per_tick


@entry
def total_reward(reward: ProgressReward, simulation: Simulation) -> float:
    return reward.total


@entry
def latest_reward(reward: LatestProgress, simulation: Simulation) -> float:
    return reward.progress.latest
