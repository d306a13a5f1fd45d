"""Play that several demonstrations hold counts once."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from .demonstration import Demonstration, Stretch


def counted_ticks(demonstrations: Sequence[Demonstration], levels: Sequence[Hashable]) -> list[np.ndarray]:
    """For each demonstration, whether each of its ticks counts. `levels` tells their levels apart.

    A shown move counts once for all that make it after the same moves, on the same level and seed. It goes to the one
    that shows the most, or the first of equals, so a game is not split with a copy that was cut short. In an
    environment it must also have led to the same sight.
    """
    counted = [shown_ticks(each) for each in demonstrations]
    games: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, (each, level) in enumerate(zip(demonstrations, levels, strict=True)):
        games[level, each.seed].append(index)
    for indices in (indices for indices in games.values() if len(indices) > 1):
        taken: set[Hashable] = set()
        for index in sorted(indices, key=lambda index: -counted[index].sum()):
            prefixes = list(
                itertools.zip_longest(
                    prefix_hashes(demonstrations[index].moves, demonstrations[index].replies),
                    demonstrations[index].seen,
                )
            )
            counted[index] &= np.array([prefix not in taken for prefix in prefixes], bool)
            taken.update(itertools.compress(prefixes, counted[index]))
    return counted


def counted_moves(demonstrations: Sequence[Demonstration]) -> Counter[str]:
    """How many moves of each player count."""
    moves: Counter[str] = Counter()
    levels = [(each.identity, each.source.layout) for each in demonstrations]
    for each, counted in zip(demonstrations, counted_ticks(demonstrations, levels), strict=True):
        tick = 0
        for passage in each.passages:
            moves[passage.player] += int(counted[tick : tick + len(passage.moves)].sum())
            tick += len(passage.moves)
    return +moves


def counted_parts(stretch: Stretch, counted: np.ndarray) -> Iterator[Stretch]:
    """The parts of a demonstration's stretch that count."""
    first, state = stretch.state.tick, stretch.state.copy()
    edges = np.diff(counted[first : first + len(stretch.actions)], prepend=False, append=False).nonzero()[0]
    for start, end in edges.reshape(-1, 2).tolist():
        for action in stretch.actions[state.tick - first : start]:
            state.step(action)
        yield Stretch(stretch.name, state.copy(), stretch.actions[start:end])


def shown_ticks(demonstration: Demonstration) -> np.ndarray:
    """Whether each of its ticks is shown to learners."""
    passages = demonstration.passages
    return np.array([each.shown for each in passages], bool).repeat([len(each.moves) for each in passages])


def prefix_hashes(moves: str, replies: str = "", before: int = 0) -> Iterator[int]:
    """For each move, a hash of the moves and replies up to and with it. `before` is that of any earlier moves."""
    for letter, reply in itertools.zip_longest(moves, replies, fillvalue=" "):
        yield (before := hash((before, ord(letter), ord(reply))))
