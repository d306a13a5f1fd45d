"""The learners that can be trained, by name. Each class says which capabilities it `needs` of a game."""

from typing import Any, TypeAlias

from .dqn import DqnTrainer
from .fvi import FviTrainer
from .trainer import Trainer

TrainerClass: TypeAlias = type[Trainer[Any]]

LEARNERS: dict[str, TrainerClass] = {learner.name: learner for learner in (DqnTrainer, FviTrainer)}
