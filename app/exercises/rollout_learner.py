"""A compiled rollout policy that learns by REINFORCE. The checks read its weights, and where its rollouts went."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...controllers import Controller
from ...engine.decision import Table, Trails
from .checking import Exercise, ExerciseCheck, Judge

ITERATIONS = 1000
COINS_RIGHT = "wwwwwwwwwwwww/wAccccccccccw/wwwwwwwwwwwww"
COINS_LEFT = "wwwwwwwwwwwww/wccccccccccAw/wwwwwwwwwwwww"
FAR = 6  # columns from the left edge


def weights_are(is_right: Callable[[Table], bool]) -> Judge:
    def judge(agent: Controller[Any]) -> str | None:
        weights = agent.decide(agent.game.start()).weights
        if weights is None or "constant" not in weights.rows:
            return "It did not report its weights. Keep the starter's `table` and its features."
        if np.isfinite(weights.values).all() and is_right(weights):
            return None
        found = ", ".join(f"{action} {weight:.3g}" for action, weight in _constant(weights).items())
        return f"After {ITERATIONS:,} iterations, the weights of the constant feature were: {found}."

    return judge


def favours(action: str) -> Judge:
    return weights_are(lambda weights: _constant(weights)[action] > sorted(_constant(weights).values())[-2])


def rollouts(measure: Callable[[Trails], float], low: float, high: float, text: str) -> Judge:
    """`text` has a place for the measure."""

    def judge(agent: Controller[Any]) -> str | None:
        agent.explain = True
        trails = agent.decide(agent.game.start()).trails
        if trails is None:
            return "It did not report where its rollouts went. Keep the starter's `RolloutLearner`."
        return None if low <= measure(trails) <= high else text.format(measure(trails))

    return judge


def _constant(weights: Table) -> dict[str, float]:
    return dict(zip(weights.columns, weights.values[weights.rows.index("constant")].tolist(), strict=True))


def _sum_to_zero(weights: Table) -> bool:
    """The gradient of a softmax does, over the actions. A decision's weights are rounded on their way here."""
    return bool(np.abs(weights.values.sum(axis=1)).max() <= 0.01 * np.abs(weights.values).max())


EXERCISE = Exercise(
    "rollout-learner",
    "Teach MCTS's rollouts where to go, by REINFORCE, in compiled code.",
    (
        ExerciseCheck(
            "changes its weights",
            COINS_RIGHT,
            weights_are(lambda weights: bool(weights.values.any())),
            "`learn_step` adds to the gradient, and `update_weights` adds a multiple of the gradient to the weights.",
            ITERATIONS,
        ),
        ExerciseCheck(
            "takes from the other actions what it gives to one",
            COINS_RIGHT,
            weights_are(_sum_to_zero),
            "A feature's weights should add up to 0. Every action's gradient loses p[a] * x, and the p add up to 1.",
            ITERATIONS,
        ),
        ExerciseCheck(
            "learns to go right when the coins are there",
            COINS_RIGHT,
            favours("RIGHT"),
            "Check the signs: a rollout that beat the baseline must raise the weights of the actions that it played.",
            ITERATIONS,
        ),
        ExerciseCheck(
            "learns to go left when the coins are there",
            COINS_LEFT,
            favours("LEFT"),
            "Each action has a row of its own in the gradient and in the weights.",
            ITERATIONS,
        ),
        ExerciseCheck(
            "rolls out by what it has learned",
            COINS_RIGHT,
            rollouts(
                lambda trails: trails.visits[:, FAR:].sum() / trails.visits.sum(),
                *(0.1, 1, "Only {:.1%} of its simulated ticks were five or more cells along, and 10% should be."),
            ),
            "`fill_chances` must make an action with a larger w . x more likely.",
            ITERATIONS,
        ),
        ExerciseCheck(
            "learns to keep off traps",
            "wxxxw/x...x/x.A.x/x...x/wwwww",
            rollouts(
                lambda trails: trails.deaths.sum() / ITERATIONS,
                *(0, 0.38, "{:.0%} of its simulations ended on a trap, and under 38% should."),
            ),
            "A rollout that did worse than the baseline must make its moves less likely.",
            ITERATIONS,
        ),
    ),
)
