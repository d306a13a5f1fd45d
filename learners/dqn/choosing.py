"""From Q-values to actions, when a trained policy plays."""

import zlib

import numpy as np

from .settings import Design

FRAME_BUCKETS = 4096  # frames are counted by a hash
MOST_REPEATS = 30  # that are counted, so that a fatal action never becomes the best


class Chooser:
    """Takes the greatest value, less `repeat_penalty` for each time that this game has made that choice on that frame.

    In a world that stands still, a purely greedy policy that comes back to a frame goes round the same loop for ever.
    """

    def __init__(self, design: Design, games: int, actions: int) -> None:
        self._penalty = design.repeat_penalty
        self._repeats = np.zeros((games, FRAME_BUCKETS if self._penalty else 0, actions), np.uint8)

    def choose(self, games: np.ndarray, stacks: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A position among the actions for each of these games, given its frames and their values."""
        if not self._penalty:
            return values.argmax(1)
        buckets = [zlib.crc32(stack) % FRAME_BUCKETS for stack in stacks]
        choices = (values - self._penalty * self._repeats[games, buckets]).argmax(1)
        self._repeats[games, buckets, choices] = np.minimum(self._repeats[games, buckets, choices] + 1, MOST_REPEATS)
        return choices
