"""Collision rules in running order, and which types can set off which of them."""

import numpy as np

from .analysis import Analysis
from .description import Description, Interaction
from .rules.codes import GROUPS, Effect
from .rules.world import MAX_FIXTURE_TYPES, Pair, Sleeper
from .sleeping import find_sleepers, is_bump


def signed(mask: int) -> int:
    """The low 64 bits of a mask, as the signed number that a table holds."""
    return (mask + 2**63) % 2**64 - 2**63


class CollisionPlan:
    """Rules run by the first appearance of their pair of names. Each pair is a group, unless there are too many."""

    def __init__(self, game: Description, analysis: Analysis) -> None:
        self._game, self._analysis = game, analysis
        self._numbers = {name: number for number, name in enumerate(game.types)}
        by_pair: dict[tuple[str, str], list[Interaction]] = {}
        for rule in game.interactions:
            if rule.is_collision:
                by_pair.setdefault((rule.subject, rule.object), []).append(rule)
        spread = max(GROUPS, len(by_pair))
        self.rules = [rule for rules in by_pair.values() for rule in rules]
        self._groups = [position * GROUPS // spread for position, rules in enumerate(by_pair.values()) for _ in rules]
        self.triggers = np.zeros((len(game.types),) * 2, np.int64)
        for rule, group in zip(self.rules, self._groups, strict=True):
            self.triggers[np.ix_(self._family(rule.subject), self._family(rule.object))] |= signed(1 << group)
        self._between = self.triggers | self.triggers.T
        self._obstacles = [self._numbers[name] for name in analysis.obstacles]
        self._pooled = sorted(self._numbers[name] for name in analysis.pooled)

    def _family(self, name: str) -> list[int]:
        return [self._numbers[member] for member in self._game.types[name].family]

    def _fixture_mask(self, chosen: np.ndarray) -> int:
        return sum(1 << bit for bit, number in enumerate(self._obstacles) if chosen[number])

    def partners(self, number: int) -> list[int]:
        return [other for other in self._pooled if self._between[number, other]]

    def fill_kind(self, row: np.void, number: int) -> None:
        row["fixture_bit"] = self._fixture_mask(np.arange(len(self._numbers)) == number)
        row["fixture_partners"] = self._fixture_mask(self._between[number])
        row["fixture_subjects"] = self._fixture_mask(self.triggers[:, number])
        row["subject_groups"] = np.bitwise_or.reduce(self.triggers[number])
        row["fixture_groups"] = np.bitwise_or.reduce(self._between[number, self._obstacles])
        if row["stands"]:
            row["fixture_groups"] |= row["subject_groups"]
        for other in self.partners(number):
            groups = int(self._between[number, other]) % 2**64
            row["partner_spans"] |= signed((1 << groups.bit_length()) - (groups & -groups))

    def fill_rule(self, row: np.void, index: int) -> None:
        rule, group = self.rules[index], self._groups[index]
        code, values = rule.effect.code, rule.values
        row["object"], row["batch"] = self._numbers[rule.object], code in (Effect.WALL_BOUNCE, Effect.WALL_REVERSE)
        row["bumps"] = is_bump(rule)
        row["object_fixtures"] = self._fixture_mask(np.isin(range(len(self._numbers)), self._family(rule.object)))
        ends_group = values["repeat"] == 1 and self._groups[index + 1 : index + 2] != [group]
        row["afterwards"] = signed(-1 << group + ends_group)

    def _sleepers(self, kinds: np.ndarray) -> np.ndarray:
        """The types that may sleep, as many as the fixture masks have spare bits for. It also fills in `kinds`."""
        plain_missiles = [name for name, number in self._numbers.items() if kinds[number]["plain_missile"]]
        found = find_sleepers(
            self._game, self._analysis, plain_missiles, list(zip(self.rules, self._groups, strict=True))
        )
        chosen = zip(range(len(self._obstacles), MAX_FIXTURE_TYPES), found, strict=False)
        rows = []
        for bit, (name, groups, supports) in sorted(chosen, key=lambda each: each[1].groups.start):
            kinds["swept_bit"][self._numbers[name]] = 1 << bit
            kinds["supports"][[self._numbers[support] for support in supports]] |= 1 << bit
            masks = [(1 << group) - 1 for group in (groups.start, groups.stop)]
            rows.append((self._numbers[name], 1 << bit, *map(signed, masks)))
        return np.array(rows, Sleeper.dtype)

    def spans(self, kinds: np.ndarray) -> dict[str, np.ndarray]:
        pairs = [
            ((groups & -groups).bit_length() - 1, first, second)
            for first in self._pooled
            for second in self.partners(first)
            if first <= second and (groups := int(self._between[first, second]) % 2**64)
        ]
        pairs.sort()
        as_subject, as_object = [0] * len(kinds), [0] * len(kinds)
        for group, first, second in pairs:
            subject, other = (first, second) if int(self.triggers[first, second]) >> group & 1 else (second, first)
            as_subject[subject] |= 1 << group
            as_object[other] |= 1 << group
        kinds["as_subject"], kinds["as_object"] = [*map(signed, as_subject)], [*map(signed, as_object)]
        sleepers = self._sleepers(kinds)
        colliders = [
            number for number in self._pooled if kinds[number]["fixture_groups"] and not kinds[number]["swept_bit"]
        ]
        return {
            "triggers": self.triggers,
            "group_starts": np.searchsorted(self._groups, range(GROUPS + 1)).astype(np.int32),
            "pairs": np.array([pair[1:] for pair in pairs], Pair.dtype),
            "pair_starts": np.searchsorted([group for group, _, _ in pairs], range(GROUPS + 1)).astype(np.int32),
            "sleepers": sleepers,
            "colliders": np.array(colliders, np.int32),
            "fixture_types": np.array(self._obstacles, np.int32),
        }
