"""How much memory a run needs."""

import psutil

from ...engine import Game, RollscopeError
from .actors import memory_rows
from .layout import Layout
from .memory import SLOT_BYTES
from .settings import DqnSettings

_LIBRARIES = 450_000_000  # Python, torch and numba, with room to write a checkpoint
_WEIGHT_COPIES = 20  # online, target, average, Adam's two, the gradient, two policies, and most of those while saving
_BYTES_PER_MOVE = 80  # a demonstrated move's hash, in a Python set
_BYTES_PER_INPUT = 16  # as bytes, and as floats or marks, for a frame and the next


def memory_needed(game: Game, settings: DqnSettings) -> int:
    """An estimate of a run's peak in bytes, once the replay memory and the room for demonstrations are both full.

    It refuses settings that need more than this machine has.
    """
    layout = Layout(game, settings)
    slots = memory_rows(settings) * settings.games + settings.demonstration_limit + settings.teacher_memory
    inputs = (1 + settings.mirror) * max(settings.batch, settings.games, settings.evaluation_games)
    needed = (
        _LIBRARIES
        + slots * (settings.view_rows * settings.view_columns + SLOT_BYTES)
        + settings.demonstration_limit * settings.repeat * _BYTES_PER_MOVE
        + layout.size * 4 * _WEIGHT_COPIES
        + inputs * (layout.stack_pixels * _BYTES_PER_INPUT + layout.activations * 4 * 4)
    )
    if needed > (total := psutil.virtual_memory().total):
        raise RollscopeError(
            f"These settings need {needed / 1e9:,.1f} GB of memory, and this machine has {total / 1e9:,.1f} GB. "
            "Lower 'memory', 'demonstration_limit', 'width', 'batch' or the size of the view."
        )
    return needed
