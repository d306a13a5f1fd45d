"""θ, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ... import assets
from ...engine import Game, RollscopeError
from ..tensor_files import blaming, read_tensors, write_tensors
from .features import FEATURES

KIND, VERSION = "FVI weights", 1
WEIGHTS_FILE = "weights.safetensors"


@dataclass(frozen=True, eq=False)
class Weights:
    theta: np.ndarray  # [features]
    discount: float

    @property
    def by_name(self) -> dict[str, float]:
        return dict(zip(FEATURES, self.theta.tolist(), strict=True))

    def save(self, path: Path, game: Game) -> None:
        write_tensors(
            path, KIND, VERSION, game, {"theta": self.theta}, {"discount": self.discount, "features": FEATURES}
        )

    @classmethod
    def load(cls, path: Path | str, game: Game) -> Self:
        """The weights in a file, or in a run's folder."""
        path = Path(path) / WEIGHTS_FILE if Path(path).is_dir() else Path(path)
        arrays, facts = read_tensors(path, KIND, VERSION, game)
        with blaming(path, KIND):
            theta, discount = arrays["theta"].astype(float).reshape(len(FEATURES)), float(facts["discount"])
            if tuple(facts["features"]) != FEATURES:
                raise RollscopeError("these weights are for other features than this version of Rollscope has.")
            if not np.isfinite(theta).all() or not 0 <= discount <= 1:
                raise ValueError("a number is out of range")
            return cls(theta, discount)


def shipped_weights(game: Game) -> Path:
    return assets.WEIGHTS / f"fvi-{game.name}.safetensors"
