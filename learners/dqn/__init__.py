"""Deep Q-learning from small flat-coloured frames. See docs/dqn.md."""

from .backends import gpu_notice
from .checkpoint import read_run
from .evaluation import play_games
from .footprint import memory_needed
from .policy import Policy
from .settings import PRESETS, DqnSettings, preset_settings
from .teaching import Teacher
from .trainer import DqnTrainer

Trainer = DqnTrainer  # its public name

__all__ = [
    "PRESETS",
    "DqnSettings",
    "DqnTrainer",
    "Policy",
    "Teacher",
    "Trainer",
    "gpu_notice",
    "memory_needed",
    "play_games",
    "preset_settings",
    "read_run",
]
