"""θ, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors
import safetensors.numpy

from ... import assets
from ...engine import Game, RollscopeError
from ...engine.files import replacing
from .features import FEATURES

FORMAT, VERSION = "rollscope-fvi", "1"
WEIGHTS_FILE = "weights.safetensors"


@dataclass(frozen=True, eq=False)
class Weights:
    theta: np.ndarray  # [features]
    discount: float

    @property
    def by_name(self) -> dict[str, float]:
        return dict(zip(FEATURES, self.theta.tolist(), strict=True))

    def save(self, path: Path, game: Game) -> None:
        metadata = {"format": FORMAT, "version": VERSION, "game": game.name, "identity": game.identity}
        tensors = {"theta": self.theta, "discount": np.array([self.discount])}
        with replacing(path) as temporary:
            temporary.write_bytes(safetensors.numpy.save(tensors, {**metadata, "features": ",".join(FEATURES)}))

    @classmethod
    def load(cls, path: Path | str, game: Game) -> Self:
        """The weights in a file, or in a run's folder."""
        path = Path(path)
        try:
            path = path / WEIGHTS_FILE if path.is_dir() else path
            if not path.is_file():
                raise RollscopeError(f"{path}: there is no such file.")
            with safetensors.safe_open(path, "numpy") as file:
                _check(path, file.metadata() or {}, game)
                theta, discount = file.get_tensor("theta").astype(float), file.get_tensor("discount").astype(float)
        except (safetensors.SafetensorError, OSError, TypeError) as error:
            raise RollscopeError(f"{path}: this weights file is damaged or cannot be read ({error}).") from None
        fits = theta.shape == (len(FEATURES),) and discount.shape == (1,)
        if not fits or not np.isfinite(theta).all() or not 0 <= discount[0] <= 1:
            raise RollscopeError(f"{path}: this weights file is damaged.")
        return cls(theta, float(discount[0]))


def shipped_weights(game: Game) -> Path:
    return assets.WEIGHTS / f"fvi-{game.name}.safetensors"


def _check(path: Path, metadata: dict[str, str], game: Game) -> None:
    if metadata.get("format") != FORMAT:
        raise RollscopeError(f"{path}: these are not FVI weights.")
    if metadata.get("version") != VERSION or metadata.get("features") != ",".join(FEATURES):
        raise RollscopeError(f"{path}: these FVI weights need a later version of Rollscope.")
    if metadata.get("identity") != game.identity:
        other = "other rules of this game" if metadata.get("game") == game.name else metadata.get("game")
        raise RollscopeError(f"{path}: these weights are for {other}, not for {game.name}.")
