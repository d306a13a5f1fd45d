"""Scores and outcomes in words, for one player or two."""

from collections.abc import Iterable, Sequence

from ....engine.state import Status
from ...problems import counted


def scores_in_words(scores: Sequence[int]) -> str:
    return counted(scores[0], "point") if len(scores) == 1 else pair(f"{score:,}" for score in scores)


def outcome_of_two(outcomes: Sequence[Status]) -> str:
    """Of a game that is over."""
    winners = [player for player, outcome in enumerate(outcomes) if outcome == "win"]
    return f"Player {winners[0]} wins" if len(winners) == 1 else "Both win" if winners else "Both lose"


def pair(parts: Iterable[str]) -> str:
    """A figure for each player, player 0's first."""
    return " : ".join(parts)
