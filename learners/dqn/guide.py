"""A trained network as the parts of a search: its prior, its rollout policy and its leaf value."""

import math
from dataclasses import dataclass

import numpy as np

from ...engine import Game, RollscopeError
from ...engine.frames import Camera
from ...engine.frames.painting import Painter
from ...engine.frames.playing import LOST, WON, outcome_of
from ...engine.kernels import Const, Span, clear, entry, f32, f64, i32, i64, inline, u8, zeros
from ...engine.kernels.rng import random_below, random_unit
from ...engine.model import RUNNING, Model
from ...engine.settings import setting
from ..bias import Evaluator, RolloutPolicy, Simulation
from ..bias.parts import Part
from .compiled.layers import MlpScratch, MlpWeights, forward, set_input
from .compiled.network import as_struct, can_compile, new_scratch
from .loss import argmax
from .policy import Policy
from .sampling import ReturnSettings, shaped_reward

MOST_REVISITS = 10  # that are charged for


@dataclass(frozen=True)
class GuideSettings:
    temperature: float = setting(0.05, "The prior is the softmax of the network's values divided by this.", 1e-6, 1e6)
    prior_noise: float = setting(0.2, "The share of the prior that is spread evenly over all actions.", 0, 1)
    epsilon: float = setting(0.0, "The chance of a random move in a rollout. Otherwise the network chooses.", 0, 1)
    revisit_cost: float = setting(
        0.01, "What a tick on a cell costs for each time that the avatar has stood there since it last scored.", 0, 10
    )


class GuideNetwork(Part):
    """One thread's view of a policy's network. The parts that share it value a state once."""

    scratch: Const[MlpScratch]
    layers: Const[MlpWeights]
    painter: Const[Painter]
    frame: Const[Span[u8]]
    q: Span[f32]  # [actions]
    version: i64  # of the simulation, when `q` was filled

    def __init__(self, game: Game, policy: Policy) -> None:
        layout = policy.layout
        if not can_compile(layout) or policy.design.stack > 1:
            raise RollscopeError(
                "A search can only be guided by the built-in mlp network, with stack=1 and a width that is a multiple "
                "of 32, as in DQN's default preset."
            )
        super().__init__(scratch=new_scratch(layout), layers=as_struct(layout, policy.vector))
        self.painter = Camera(game, policy.design.frame_view()).painter(game)
        self.set(frame=zeros(layout.stack_pixels, np.uint8), q=zeros(len(layout.actions), np.float32))


class NetworkRollout(RolloutPolicy):
    network: GuideNetwork
    epsilon: Const[f64]

    def __init__(self, network: GuideNetwork) -> None:
        super().__init__(choose=choose_greedily, network=network)


class NetworkValue(Evaluator):
    """The return that the network was trained on: a play-out's discounted rewards, and then max Q at its end.

    A network that is wrong on a new level leads a search round in a circle. So, as in learning real-time search (Korf,
    1990), cells grow costlier the more often the real avatar has stood on them.
    """

    network: GuideNetwork
    returns: Const[ReturnSettings]  # with the discount of one tick
    reward_limit: Const[f64]
    temperature: Const[f64]
    prior_noise: Const[f64]
    revisit_cost: Const[f64]
    visits: Span[i32]  # [height, width] of the real avatar; empty if it does not move by cells
    marked_type: i64  # the avatar's
    marked_tick: i64
    total: f64  # of the play-out so far
    weight: f64  # of its next reward

    def __init__(self, game: Game, network: GuideNetwork, policy: Policy) -> None:
        super().__init__(mark=mark_visit, begin_playout=begin_return, after_tick=add_reward, evaluate=bootstrap)
        trained, cells = policy.trained_with, game.width * game.height if game.on_grid else 0
        returns = ReturnSettings.of(trained)
        returns.discount = trained.discount ** (1 / policy.design.repeat)
        self.set(fill_priors=fill_priors, network=network, returns=returns, reward_limit=trained.reward_limit)
        self.set(visits=zeros(cells, np.int32))


@inline
def q_values(network: GuideNetwork, simulation: Simulation) -> Span[f32]:
    if network.version != simulation.version:
        network.version = simulation.version
        network.painter.paint(network.painter, simulation.model, network.frame)
        set_input(network.scratch, network.frame, 0)
        forward(network.scratch, network.layers, network.q)
    return network.q


@entry
def choose_greedily(policy: NetworkRollout, simulation: Simulation) -> int:
    if random_unit(simulation.rng) < policy.epsilon:
        return random_below(simulation.rng, len(simulation.codes))
    return argmax(q_values(policy.network, simulation), 0, 0.0)


@entry
def fill_priors(value: NetworkValue, simulation: Simulation, priors: Span[f32]) -> None:
    q = q_values(value.network, simulation)
    best, total = q[argmax(q, 0, 0.0)], 0.0
    for choice in range(len(q)):
        priors[choice] = math.exp((q[choice] - best) / value.temperature)
        total += priors[choice]
    for choice in range(len(q)):
        priors[choice] = (1 - value.prior_noise) * priors[choice] / total + value.prior_noise / len(q)


@entry
def mark_visit(value: NetworkValue, simulation: Simulation) -> None:
    """Visits are forgotten when the avatar scores or is transformed, and after a jump in time."""
    state = simulation.model.state
    has_changed = state.score != value.marked_score or state.avatar_type != value.marked_type
    if has_changed or state.tick != value.marked_tick + 1:
        clear(value.visits)
    value.marked_score, value.marked_type, value.marked_tick = state.score, state.avatar_type, state.tick
    if len(value.visits):
        value.visits[_cell(simulation.model)] += 1


@entry
def begin_return(value: NetworkValue, simulation: Simulation) -> None:
    value.total, value.weight = 0.0, 1.0


@entry
def add_reward(value: NetworkValue, simulation: Simulation, choice: int) -> None:
    model, state = simulation.model, simulation.model.state
    reward = shaped_reward(
        value.returns, min(max(state.reward, -value.reward_limit), value.reward_limit), outcome_of(model)
    )
    if len(value.visits) and state.score == value.marked_score and state.status == RUNNING:
        reward -= value.revisit_cost * min(value.visits[_cell(model)], MOST_REVISITS)
    value.total += value.weight * reward
    value.weight *= value.returns.discount


@entry
def bootstrap(value: NetworkValue, simulation: Simulation) -> float:
    if outcome_of(simulation.model) in (WON, LOST):
        return value.total
    q = q_values(value.network, simulation)
    return value.total + value.weight * q[argmax(q, 0, 0.0)]


@inline
def _cell(model: Model) -> int:
    column = min(max((model.state.avatar_x + model.block // 2) // model.block, 0), model.width - 1)
    row = min(max((model.state.avatar_y + model.block // 2) // model.block, 0), model.height - 1)
    return row * model.width + column
