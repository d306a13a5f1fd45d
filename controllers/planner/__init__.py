"""A general planner that learns what is worth reaching. See docs/planner.md."""

from .controller import Planner
from .settings import PlannerSettings
