"""A trained network, and its weights file."""

import dataclasses
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...engine import Game, RollscopeError
from ...engine.settings import changed
from ..tensor_files import pack_tensors, read_tensors, tensor_format
from .backends import make_network
from .layout import Layout
from .sampling import ReturnSettings
from .settings import Design, DqnSettings

WEIGHTS_FORMAT = tensor_format("DQN weights", 2, {1: lambda facts: facts["design"].update(ink_planes=False)})
_RETURN_SETTINGS = (*ReturnSettings.fields, "reward_limit")


class Policy:
    """A copy of some weights that never changes. It fits every level of the rules that it was trained on."""

    def __init__(self, layout: Layout, vector: np.ndarray, trained_with: DqnSettings | None = None) -> None:
        self.layout = layout
        run_settings = layout.design if isinstance(layout.design, DqnSettings) else DqnSettings()
        self.trained_with = trained_with or run_settings  # they say what return its values stand for
        self.vector = layout.new_vector(vector)
        self.weights: dict[str, np.ndarray] = layout.named(self.vector)
        self.design = design = layout.design
        self.actions = layout.actions
        self._stack_shape = (design.stack, design.view_rows, design.view_columns)

    @functools.cached_property
    def _network(self) -> Callable[[np.ndarray], np.ndarray]:
        return make_network(self.layout, self.vector)

    def __reduce__(self) -> tuple[Any, ...]:
        """A network holds addresses in this process, so a copy builds its own."""
        return type(self), (self.layout, self.vector, self.trained_with)

    def values(self, stacks: np.ndarray) -> np.ndarray:
        """Q [batch, actions], from frames [batch, stack, rows, columns]."""
        if stacks.shape[1:] != self._stack_shape or stacks.max() >= self.layout.inks:
            raise ValueError("these are not stacks of this policy's frames")
        return self._network(stacks)

    def pack(self, game: Game, training: Mapping[str, Any]) -> bytes:
        """The content of its weights file. `training` says where the weights came from."""
        require_policy(self, game)
        design = {field.name: getattr(self.design, field.name) for field in dataclasses.fields(Design)}
        return pack_tensors(
            WEIGHTS_FORMAT,
            game,
            self.weights,
            {"design": design, "own_network": self.layout.make_module is not None, "training": training},
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str], game: Game, network: Any = None) -> Self:
        """Weights that were trained with a user's own `network` need it again, since a file holds no code."""
        arrays, facts = read_tensors(Path(path), WEIGHTS_FORMAT, game)
        with WEIGHTS_FORMAT.reading(Path(path)):
            facts = WEIGHTS_FORMAT.load(facts, dict)
            require_network(facts, network)
            layout = Layout(game, changed(Design(), facts["design"]), network)
            if network is not None:
                require_layers({name: array.shape for name, array in arrays.items()}, layout)
            for name, shape in layout.shapes.items():
                if arrays[name].shape != (shape or (1,)) or not np.isfinite(arrays[name]).all():
                    raise ValueError(f"{name} is not {' by '.join(map(str, shape))} finite numbers")
            vector = layout.new_vector()
            for name, weights in layout.named(vector).items():
                weights[...] = arrays[name]
            trained = facts["training"].get("settings", {})
            trained_with = changed(DqnSettings(), {name: trained[name] for name in _RETURN_SETTINGS if name in trained})
        return cls(layout, vector, trained_with)


def require_policy(policy: object, game: Game) -> Policy:
    """Refuse anything but a policy for this game's rules."""
    if not isinstance(policy, Policy):
        raise RollscopeError(f"DQN plays with a DQN policy, not with {type(policy).__name__}.")
    policy.layout.made_for.require(game, "This policy")
    return policy


def require_network(facts: Mapping[str, Any], network: Any) -> None:
    if facts.get("own_network") and network is None:
        raise RollscopeError("this was trained with a network of your own. Open it from Python, with `network=`.")
    if not facts.get("own_network") and network is not None:
        raise RollscopeError("this was trained with a built-in network. Open it without `network=`.")


def require_layers(stored: Mapping[str, Sequence[int]], layout: Layout) -> None:
    """Refuse a user's network that is not the one that was trained. A file holds a single number as a row of one."""
    trained, given = (
        {name: list(shape) or [1] for name, shape in shapes.items()} for shapes in (stored, layout.shapes)
    )
    for name in trained | given:
        if trained.get(name) != given.get(name):
            raise RollscopeError(
                f"this was trained with another network: {name} was {trained.get(name, 'absent')}, "
                f"and is now {given.get(name, 'absent')}."
            )
