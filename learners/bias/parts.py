"""The three parts that a search is given: a rollout policy, the features that it acts on, and a leaf evaluator.

Each is a struct whose function fields hold entries, as a `Model` is, so the search is compiled once for all of them.
A function that is left unset does nothing. An action is here a *choice*: a position in `Game.actions`.

What a part learns lives in its fields that are not `Const`. The search copies those to its other threads, and puts
them back after `analyse`.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from ...engine.decision import Table
from ...engine.kernels import Const, Span, Struct, array_of, entry, f32, f64, i64, inline, u8, zeros
from ...engine.kernels.rng import Rng, random_below
from ...engine.kernels.structs import is_ours
from ...engine.model import Model


class Simulation(Struct):
    """What every part is called with."""

    model: Const[Model]  # its current state is the one in question
    codes: Const[Span[u8]]  # [choices] the action code of each
    rng: Rng
    version: i64  # changes whenever the model's state does


class Part(Struct):
    def configure(self, settings: Any) -> None:
        """Copy each setting into the constant field of its name, here and in the parts that this one holds.

        A user's own setting also goes into a field that is not constant, which would otherwise stay 0 unnoticed.
        """
        users = {name for kind in type(settings).__mro__ if not is_ours(kind) for name in inspect.get_annotations(kind)}
        for name, field in self.fields.items():
            if isinstance(held := vars(self).get(name), Part):
                held.configure(settings)
            elif (field.declared_const or (field.is_number and name in users)) and hasattr(settings, name):
                setattr(self, name, getattr(settings, name))

    def table(self) -> Table | None:
        """What it has learned, for the window."""
        return None

    def gauges(self) -> dict[str, float]:
        """Named numbers that show how the learning goes, for the window to plot. One that is unknown is NaN."""
        return {}

    def note(self) -> str | None:
        """One line on how to read `table`, where it could mislead."""
        return None


class Features(Part):
    measure: Callable[[Self, Simulation], None]  # fills `values`; call it through `measured`
    values: Span[f64]  # [features], or [actions, features]
    floor: Const[f64]  # a value below this means that the feature is absent, and counts as this much
    version: i64  # of the simulation, when it was last measured

    def __init__(self, floor: float = -math.inf, **fields: Any) -> None:
        super().__init__(floor=floor, **fields)

    def labels(self) -> dict[int, str]:
        """The name of each feature that is worth showing, by its position."""
        return {index: f"feature {index}" for index in range(len(self.values))}

    @property
    def by_action(self) -> bool:
        """Whether `values` has a row for each action. The actions then share one row of weights."""
        return array_of(self.values).ndim == 2

    def new_weights(self, actions: int) -> np.ndarray:
        """Zeros [actions or 1, features]."""
        return zeros((1 if self.by_action else actions, array_of(self.values).shape[-1]))

    def weight_table(self, actions: Sequence[str], weights: np.ndarray) -> Table:
        """An array like `new_weights`, labelled."""
        return self.tabulate(actions, weights.T)

    def tabulate(self, columns: Sequence[str], rows: np.ndarray) -> Table:
        """The labelled rows of an array [features, columns]."""
        labels = self.labels()
        return Table(tuple(labels.values()), tuple(columns), rows.take(list(labels), axis=0))


class RolloutPolicy(Part):
    """Chooses the moves below the tree: by default, uniformly at random."""

    begin_move: Callable[[Self, Simulation], None]  # at the root, once for each search
    begin_playout: Callable[[Self, Simulation], None]  # at the root, once for each iteration
    choose: Callable[[Self, Simulation], int]
    learn_step: Callable[[Self, Simulation, int], None]  # after that choice has been played
    learn_playout: Callable[[Self, Simulation, float], None]  # with its reward, in which an ending counts ±10⁷

    def __init__(self, **fields: Any) -> None:
        super().__init__(**{"choose": choose_uniformly} | fields)


class Evaluator(Part):
    """Says what a play-out was worth: by default, the change of score. The tree counts wins and losses on top."""

    mark: Callable[[Self, Simulation], None]  # at the state that rewards are measured from
    begin_playout: Callable[[Self, Simulation], None]
    learn_events: Callable[[Self, Simulation, int], None]  # after each tick with a collision, with the score's change
    after_tick: Callable[[Self, Simulation, int], None]  # after every tick, in the tree too, with its choice
    evaluate: Callable[[Self, Simulation], float]
    fill_priors: Callable[[Self, Simulation, Span[f32]], None]  # a probability for each choice; if set, PUCT selects
    marked_score: i64

    def __init__(self, **fields: Any) -> None:
        super().__init__(**{"mark": mark_score, "evaluate": score_change} | fields)


@inline
def measured(features: Features, simulation: Simulation) -> Span[f64]:
    """The features of the current state. Parts that share them measure a state once."""
    if features.version != simulation.version:
        features.version = simulation.version
        features.measure(features, simulation)
    return features.values


@entry
def choose_uniformly(policy: RolloutPolicy, simulation: Simulation) -> int:
    return random_below(simulation.rng, len(simulation.codes))


@entry
def mark_score(evaluator: Evaluator, simulation: Simulation) -> None:
    evaluator.marked_score = simulation.model.state.score


@entry
def score_change(evaluator: Evaluator, simulation: Simulation) -> float:
    return float(simulation.model.state.score - evaluator.marked_score)
