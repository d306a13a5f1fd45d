"""Finding the types that may sleep, as `rules/sleeping.py` describes. Any doubt leaves a type to the ordinary rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .analysis import Analysis
from .bumps import is_bump, ownable_types
from .description import Description, Interaction
from .rules.codes import Effect


class SleeperSpec(NamedTuple):
    name: str
    groups: range  # of its own rules
    supports: set[str]  # the other types that can stop it


def find_sleepers(
    game: Description, analysis: Analysis, plain_missiles: Sequence[str], grouped: Sequence[tuple[Interaction, int]]
) -> Iterator[SleeperSpec]:
    """`grouped` is every collision rule with its group."""
    if any(rule.applied.code is Effect.UNDO_ALL for rule in game.interactions):
        return

    def members(name: str) -> set[str]:
        return analysis.occurs.intersection(game.types[name].family)

    altered = analysis.created | analysis.removable | analysis.changed
    altered.update(*(members(rule.subject) for rule in game.interactions if not rule.is_collision))
    raising_events = ownable_types(game)
    still = analysis.inert - analysis.changed - raising_events
    sides = [(rule, group, members(rule.subject), members(rule.object)) for rule, group in grouped]

    for name in plain_missiles:
        own = [group for _, group, subjects, _ in sides if name in subjects]
        if not own or name in altered or name in raising_events:
            continue
        groups, supports, can_sleep = range(own[0], own[-1] + 1), set[str](), True
        for rule, group, subjects, objects in sides:
            if group in groups:
                can_sleep &= is_bump(rule) and subjects == {name}
                supports |= objects - {name}
            elif name in objects:
                can_sleep &= group < groups.start and subjects.isdisjoint(analysis.fixed)
        if can_sleep and supports <= still:
            yield SleeperSpec(name, groups, supports)
