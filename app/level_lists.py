"""Lists of levels as they are typed: numbers, ranges such as 0-2, lists such as 3,4, level files and 'all'."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..engine import LEVEL_TEXT, Game, RollscopeError, list_levels, load_game

ALL_LEVELS = "all"
MAX_RANGE = 10_000

_NUMBERS = re.compile(r"(-?[0-9]{1,9})(?:\s*[-–]\s*([0-9]{1,9}))?")


class LevelSplit(NamedTuple):
    training: tuple[Game, ...] = ()
    test: tuple[Game, ...] = ()


def is_level_file(word: str) -> bool:
    parts = _parts(word)
    return word != ALL_LEVELS and not (parts and all(map(_NUMBERS.fullmatch, parts)))


def expand_levels(words: Iterable[str], every: Iterable[int]) -> list[str]:
    """A number or a path for each level. `every` is what 'all' stands for."""
    levels: list[str] = []
    for word in words:
        if word == ALL_LEVELS:
            levels += map(str, every)
        elif is_level_file(word):
            levels.append(word)
        else:
            levels += (str(number) for part in _parts(word) for number in _range(part))
    return levels


def load_split(location: str, training: Sequence[str], test: Sequence[str]) -> LevelSplit:
    """In either list, 'all' means the levels that the other does not name."""
    if not training and not test:
        return LevelSplit()
    every = list_levels(location)
    if len(every) == 1 and LEVEL_TEXT not in load_game(location, every[0]).capabilities:
        raise RollscopeError(f"{location} has no levels to choose from, so leave out --levels and --test-levels.")
    loaded = []
    for words, others in ((training, test), (test, training)):
        taken = set(expand_levels(others, every))
        levels = expand_levels(words, [number for number in every if str(number) not in taken])
        if words and not levels:
            raise RollscopeError(f"No level of {location} is left for '{ALL_LEVELS}'. Name the levels.")
        loaded.append(tuple(load_game(location, level) for level in dict.fromkeys(levels)))
    return LevelSplit(*loaded)


def _parts(word: str) -> list[str]:
    return [part.strip() for part in word.split(",") if part.strip()]


def _range(part: str) -> range:
    match = _NUMBERS.fullmatch(part)
    assert match
    first, last = int(match[1]), int(match[2] or match[1])
    if not 0 <= last - first < MAX_RANGE:
        raise RollscopeError(f"A range of levels runs upwards, over at most {MAX_RANGE:,}, and {part} does not.")
    return range(first, last + 1)
