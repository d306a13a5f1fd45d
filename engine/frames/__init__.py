"""Small frames for learners, drawn in compiled code from the draw list. See docs/dqn.md."""

from .batch import GameBatch, choices_of
from .camera import Camera
from .playing import CUT, GOING_ON, LOST, REST, WON
from .view import View

__all__ = ["CUT", "GOING_ON", "LOST", "REST", "WON", "Camera", "GameBatch", "View", "choices_of"]
