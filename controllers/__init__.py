"""What picks actions: searches, learned policies, people and users' own agents."""

from .base import Controller
from .own.errors import RUNS_CODE, AgentError, AgentTimeout
from .registry import available_controllers, listing, make_controller

__all__ = [
    "RUNS_CODE",
    "AgentError",
    "AgentTimeout",
    "Controller",
    "available_controllers",
    "listing",
    "make_controller",
]
