"""Deep Q-learning from pixels. See docs/dqn.md.

Nothing here imports torch. `trainer.Trainer`, `policy.Policy` and `evaluation.play_games` do.
"""

from .checkpoint import RunSummary, read_run
from .footprint import memory_needed
from .reports import Evaluation, Report, Sample
from .settings import PRESETS, DqnSettings, preset_settings

__all__ = [
    "PRESETS",
    "DqnSettings",
    "Evaluation",
    "Report",
    "RunSummary",
    "Sample",
    "memory_needed",
    "preset_settings",
    "read_run",
]
