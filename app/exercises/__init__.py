"""Exercises for a class. Each has a starter file in `assets/exercises/`, and checks of how an answer plays."""

from . import look_ahead, rollout_learner, uct
from .checking import Exercise, check_file

EXERCISES = {each.name: each for each in (look_ahead.EXERCISE, uct.EXERCISE, rollout_learner.EXERCISE)}

__all__ = ["EXERCISES", "Exercise", "check_file"]
