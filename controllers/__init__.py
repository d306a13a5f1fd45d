"""What picks actions: searches, learned policies, people and users' own agents."""

from .base import Controller
from .registry import make_controller

__all__ = ["Controller", "make_controller"]
