"""Rapid Roll: steer a falling ball from one rising platform to the next. See docs/rapid-roll.md."""

from .game import RAPID_ROLL_RULES, RapidRoll
