"""Grading the moves of a game that has been played. docs/review.md describes the method."""

from .findings import BetterLine, Grade, MoveFinding, Review
from .reviewer import Reviewer, review_game, why_not_reviewable

__all__ = ["BetterLine", "Grade", "MoveFinding", "Review", "Reviewer", "review_game", "why_not_reviewable"]
