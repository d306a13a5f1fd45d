"""Finding the types that `rules/herds.py` may treat as herds. Any doubt leaves a type to the ordinary rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .analysis import Analysis
from .description import Description, Interaction
from .rules.codes import Effect


class Herding(NamedTuple):
    name: str
    groups: range  # of its own rules
    supports: set[str]  # the other types that can stop it


def is_bump(rule: Interaction) -> bool:
    """Whether it is a plain stepBack that scores nothing."""
    return rule.effect.code is Effect.STEP_BACK and not rule.values["pixelPerfect"] and not rule.values["scoreChange"]


def find_herds(
    game: Description, analysis: Analysis, cruisers: Sequence[str], grouped: Sequence[tuple[Interaction, int]]
) -> Iterator[Herding]:
    """`grouped` is every collision rule with its group."""
    if any((rule.delayed or rule.effect).code is Effect.UNDO_ALL for rule in game.interactions):
        return

    def members(name: str) -> set[str]:
        return analysis.occurs.intersection(game.types[name].family)

    meddled_with = analysis.created | analysis.mortal | analysis.changed
    meddled_with.update(*(members(rule.subject) for rule in game.interactions if not rule.is_collision))
    raising_events = {name for kind in game.types.values() if kind.is_avatar for name in (kind.name, *kind.products)}
    still = analysis.inert - analysis.changed - raising_events
    sides = [(rule, group, members(rule.subject), members(rule.object)) for rule, group in grouped]

    for name in cruisers:
        own = [group for _, group, subjects, _ in sides if name in subjects]
        if not own or name in meddled_with or name in raising_events:
            continue
        groups, supports, is_herd = range(own[0], own[-1] + 1), set[str](), True
        for rule, group, subjects, objects in sides:
            if group in groups:
                is_herd &= is_bump(rule) and subjects == {name}
                supports |= objects - {name}
            elif name in objects:
                is_herd &= group < groups.start and subjects.isdisjoint(analysis.fixed)
        if is_herd and supports <= still:
            yield Herding(name, groups, supports)
