"""What a rule adds to the scores and the counters, in each of the ways in which its application can go."""

from typing import NamedTuple

from .description import Interaction
from .language import Trait
from .parameters import for_player
from .rules.codes import MAX_PLAYERS, Effect

Award = tuple[int, ...]  # for each player and then for each counter; empty if it changes nothing


class Awards(NamedTuple):
    """By the names of the fields of `Rule`, which say when each is earned."""

    award: Award
    failed_award: Award
    second_award: Award
    idle_award: Award


def awards_of(rule: Interaction, counters: int) -> Awards:
    values, effect = rule.values, rule.effect

    def award(points: int | tuple[int, int], *names: str) -> Award:
        """The points, and the sum of the lists of these names."""
        lists = [values[name] for name in names if values[name]]
        changes = [for_player(points, player) for player in range(MAX_PLAYERS)]
        changes += [sum(each[counter if counter < len(each) else 0] for each in lists) for counter in range(counters)]
        return tuple(changes) if any(changes) else ()

    points, both = values["scoreChange"], ("counter", "counterElse")
    if effect.code is Effect.TRANSFORM_IF_COUNT and rule.is_collision:
        return Awards(award(points, "counter"), award(0, "counterElse") if values["estype"] else (), (), ())
    usual, failed = award(points, *both), award(0, *both)
    second = award(points) if effect.code is Effect.ADD_TIMER else award(values.get("scoreChangeIfKilled", 0), *both)
    return Awards(usual, failed, second, failed if Trait.CONDITIONAL in effect.traits else usual)
