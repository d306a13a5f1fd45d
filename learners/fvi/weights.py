"""θ, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ... import assets
from ...engine import Game, RollscopeError
from ..run_files import WEIGHTS
from ..tensor_files import MadeFor, pack_tensors, read_tensors, tensor_format
from .features import FEATURES

FORMAT = tensor_format("FVI weights", 1)


@dataclass(frozen=True, eq=False)
class Weights:
    theta: np.ndarray  # [features]
    discount: float
    made_for: MadeFor | None = None  # weights that are set by hand fit any level

    @property
    def by_name(self) -> dict[str, float]:
        return dict(zip(FEATURES, self.theta.tolist(), strict=True))

    def pack(self, game: Game) -> bytes:
        """The content of its file."""
        facts = {"discount": self.discount, "features": FEATURES}
        return pack_tensors(FORMAT, game, {"theta": require_weights(self, game).theta}, facts)

    @classmethod
    def load(cls, path: Path | str, game: Game) -> Self:
        """The weights in a file, or in a run's folder."""
        path = Path(path) / WEIGHTS if Path(path).is_dir() else Path(path)
        arrays, facts = read_tensors(path, FORMAT, game)
        with FORMAT.reading(path):
            theta, discount = arrays["theta"].astype(float).reshape(len(FEATURES)), float(facts["discount"])
            if tuple(facts["features"]) != FEATURES:
                raise RollscopeError("these weights are for other features than this version of Rollscope has.")
            if not np.isfinite(theta).all() or not 0 <= discount <= 1:
                raise ValueError("a number is out of range")
            return cls(theta, discount, MadeFor.of(game))


def require_weights(weights: object, game: Game) -> Weights:
    """Refuse anything but weights for this game."""
    if not isinstance(weights, Weights):
        raise RollscopeError(f"FVI plays with FVI weights, not with {type(weights).__name__}.")
    if weights.made_for is not None:
        weights.made_for.require(game, "This policy")
    return weights


def shipped_weights(game: Game) -> Path:
    return assets.WEIGHTS / f"fvi-{game.name}.safetensors"
