"""Deep Q-learning from pixels. See docs/dqn.md."""

from .backends import gpu_notice
from .checkpoint import RunSummary, read_run
from .evaluation import play_games
from .footprint import memory_needed
from .policy import Policy
from .reports import Evaluation, Report, Sample
from .settings import PRESETS, DqnSettings, preset_settings
from .trainer import Trainer

__all__ = [
    "PRESETS",
    "DqnSettings",
    "Evaluation",
    "Policy",
    "Report",
    "RunSummary",
    "Sample",
    "Trainer",
    "gpu_notice",
    "memory_needed",
    "play_games",
    "preset_settings",
    "read_run",
]
