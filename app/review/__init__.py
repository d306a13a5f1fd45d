"""Grading the moves of a game that has been played. docs/review.md describes the method."""

from .findings import Finding, Grade, Line, Review
from .reviewer import Reviewer, review_game, why_not_reviewable

__all__ = ["Finding", "Grade", "Line", "Review", "Reviewer", "review_game", "why_not_reviewable"]
