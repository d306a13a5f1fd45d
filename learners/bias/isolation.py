"""Memory that shares no cache line with any other.

A search writes to many tiny arrays. The allocator packs those of different threads side by side, and the cores then
fight over the lines between them, which cost two threads up to a fifth of their speed.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ...engine.kernels import Struct

MARGIN_BYTES = 128

S = TypeVar("S", bound=Struct)


def isolated_zeros(shape: int | tuple[int, ...], dtype: DTypeLike = np.float64) -> np.ndarray:
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.zeros(size + 2 * MARGIN_BYTES, np.uint8)[MARGIN_BYTES:-MARGIN_BYTES].view(dtype).reshape(shape)


def isolated(kind: type[S], **values: Any) -> S:
    """`kind(**values)`, in such memory."""
    struct = kind.over(isolated_zeros(1, kind.dtype))
    for name, value in values.items():
        setattr(struct, name, value)
    return struct
