"""Large arrays of which a game may use only a little."""

import mmap
import os

import numpy as np
from numpy.typing import DTypeLike

_PRIVATE = mmap.ACCESS_COPY if hasattr(os, "fork") else mmap.ACCESS_WRITE  # a forked process must not share them


def untouched_zeros(length: int, dtype: DTypeLike) -> np.ndarray:
    """Zeros in fresh pages of the usual size, which take no memory until they are used.

    `np.zeros` may clear the megabytes of an array that was freed. It also asks Linux for huge pages, and the first
    touch of one can stop the thread for tens of milliseconds, which is more than a move has to spare.
    """
    pages = mmap.mmap(-1, max(1, length * np.dtype(dtype).itemsize), access=_PRIVATE)
    return np.frombuffer(pages, dtype, length)
