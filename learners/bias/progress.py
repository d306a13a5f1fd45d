"""The reward of `mcts-path`: what each tick gained, and how far it walked towards what is worth reaching."""

from ...engine.kernels import Const, Span, clear, copy, entry, f64, zeros
from ...engine.model import NPC, outcome
from ..mapping.contacts import harm, on_touch
from ..mapping.cost_map import OFF_MAP
from .features import NO_FEATURE
from .parts import Evaluator, Simulation, mark_score, score_change
from .settings import KnowledgeSettings
from .walking import WalkingMap, distance_to, holds, nearing

SIDE_PULL = 0.4  # of the pull: shared by the types that have paid, while another is the target
ARRIVAL_STEPS = 2.0  # reaching a goal that pulls counts as this many more steps
WARY_CELLS = 4.0  # the distance at which the wariness of an NPC has halved


class ProgressReward(Evaluator):
    """Σ patience^t · r_t, where r_t is a tick's gain plus each goal's pull times its step towards that goal.

    The map's target pulls, so do the types that have paid, and harmful NPCs push. A win adds a point, so that a
    sooner one is better.
    """

    walking: WalkingMap
    root_pulls: Span[f64]  # [goals] the reward for a step towards each
    pulls: Span[f64]  # [goals] the same, and 0 for one that this play-out has reached
    latest: f64  # the reward of the last tick
    total: f64
    weight: f64  # of the next tick
    pull: Const[f64]  # these are KnowledgeSettings
    wariness: Const[f64]
    patience: Const[f64]

    def __init__(self, walking: WalkingMap) -> None:
        root_pulls, pulls = zeros((2, len(walking.worths)))
        super().__init__(walking=walking, root_pulls=root_pulls, pulls=pulls)

    def configure(self, settings: KnowledgeSettings) -> None:
        super().configure(settings)
        if settings.knowledge:
            self.set(mark=weigh_goals, begin_playout=start_afresh, after_tick=add_tick, evaluate=total_reward)
        else:
            self.set(mark=mark_score, begin_playout=None, after_tick=None, evaluate=score_change)


class LatestProgress(Evaluator):
    """The reward of the last tick alone, for Q-learning."""

    progress: ProgressReward

    def __init__(self, progress: ProgressReward) -> None:
        super().__init__(progress=progress)

    def configure(self, settings: KnowledgeSettings) -> None:
        super().configure(settings)
        if settings.knowledge:
            self.set(mark=None, evaluate=latest_reward)
        else:
            self.set(mark=mark_score, evaluate=score_change)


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
    start, end, latest = walking.came_from, walking.now.cell, walking.gain
    if start != end and start != OFF_MAP and end != OFF_MAP:
        for goal in range(len(reward.pulls)):
            if reward.pulls[goal] != 0.0:
                latest += reward.pulls[goal] * nearing(walking, goal, start, end)
                if reward.pulls[goal] > 0.0 and holds(walking, goal, end) and end != walking.root.cell:
                    latest += ARRIVAL_STEPS * reward.pulls[goal]
                    reward.pulls[goal] = 0.0
    reward.latest = latest
    reward.total += reward.weight * (latest + max(outcome(simulation.model), 0))
    reward.weight *= reward.patience


@entry
def total_reward(reward: ProgressReward, simulation: Simulation) -> float:
    return reward.total


@entry
def latest_reward(reward: LatestProgress, simulation: Simulation) -> float:
    return reward.progress.latest
