"""The facts about an environment, as plain data. Files hold them, so showing a file needs no environment."""

import math
from typing import Annotated, Literal

import msgspec
import numpy as np
from gymnasium import spaces

MAX_PICTURE_SIDE = 1024
MAX_OBSERVATION_NUMBERS = 16_000_000
UNBOUNDED = 1e30  # JSON has no infinity

_Side = Annotated[int, msgspec.Meta(ge=1, le=MAX_PICTURE_SIDE)]
_Name = Annotated[str, msgspec.Meta(pattern=r"\A[A-Z0-9_]{1,40}\Z")]
_Numbers = Annotated[tuple[float, ...], msgspec.Meta(min_length=1)]
NAME_PATTERN = r"\Agym:([^\W\d]\w*(\.\w+)*:)?([\w-]+/)?[\w.-]+\Z"


class Observations(msgspec.Struct, frozen=True):
    """An observation space. One that is neither a `Box` nor `Discrete` is flattened to a vector."""

    shape: tuple[Annotated[int, msgspec.Meta(ge=0)], ...]
    dtype: Annotated[str, msgspec.Meta(pattern=r"\A(bool|u?int(8|16|32|64)|float(16|32|64))\Z")]
    low: _Numbers  # of each number, or one for them all
    high: _Numbers

    def __post_init__(self) -> None:
        if self.size > MAX_OBSERVATION_NUMBERS or not {len(self.low), len(self.high)} <= {1, self.size}:
            raise ValueError(f"an observation has at most {MAX_OBSERVATION_NUMBERS:,} numbers, and bounds to match")

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def kind(self) -> Literal["states", "flags", "image", "numbers"]:
        is_whole = np.dtype(self.dtype).kind != "f"
        if is_whole and not self.shape:
            return "states"
        if is_whole and min(self.low) == 0 and max(self.high) == 1:
            return "flags"
        has_colors = len(self.shape) == 3 and self.shape[2] in (1, 3)
        is_image = self.dtype == "uint8" and (has_colors or len(self.shape) == 2) and max(self.high) == 255
        return "image" if is_image else "numbers"

    def space(self) -> spaces.Box | spaces.Discrete:
        if self.kind == "states":
            return spaces.Discrete(int(self.high[0] - self.low[0]) + 1, start=int(self.low[0]))
        dtype = np.dtype(self.dtype)
        low, high = (np.resize(np.array(bounds), self.shape) for bounds in (self.low, self.high))
        if dtype.kind == "f":
            low, high = (
                np.where(abs(bounds) < UNBOUNDED, bounds, np.copysign(np.inf, bounds)) for bounds in (low, high)
            )
        elif dtype.kind != "b":
            low, high = (bounds.clip(-(2**62), 2**62) for bounds in (low, high))
        return spaces.Box(low.astype(dtype), high.astype(dtype), dtype=dtype.type)

    def array(self, data: bytes) -> np.ndarray:
        return np.frombuffer(data, self.dtype).reshape(self.shape)


class EnvironmentFacts(msgspec.Struct, frozen=True):
    name: Annotated[str, msgspec.Meta(pattern=NAME_PATTERN, max_length=250)]
    actions: Annotated[tuple[_Name, ...], msgspec.Meta(min_length=1)]  # in the environment's order
    keys: dict[str, str]  # its own key map; see `KeyMap`
    observations: Observations
    picture: tuple[_Side, _Side]  # rows and columns
    observes_picture: bool  # whether the observation is the picture
    ticks_per_second: Annotated[float, msgspec.Meta(gt=0, le=1000)]
    max_ticks: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
    winning_score: float | None
    repeats: bool = True  # whether a seed played alike twice, in a short trial

    @property
    def identity(self) -> str:
        """What a network or a recording depends on."""
        return f"{self.name} {self.actions} {self.observations.shape} {self.observations.dtype}"
