"""Collision rules in running order, and which types can set off which of them."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from .analysis import Analysis
from .bumps import early_bumps, is_bump, ownable_types
from .description import Description, Interaction
from .language import SPAWNERS
from .rules.codes import GROUPS, Behaviour, Effect
from .rules.rows import MAX_FIXTURE_TYPES, TAG_BITS, Pair, Sleeper
from .rules.state import SLOT_BITS
from .sleeping import find_sleepers


def signed(mask: int) -> int:
    """The low 64 bits of a mask, as the signed number that a table holds."""
    return (mask + 2**63) % 2**64 - 2**63


class CollisionPlan:
    """Rules run by the first appearance of their pair of names. Each pair is a group, unless there are too many."""

    def __init__(self, game: Description, analysis: Analysis) -> None:
        self._game, self._analysis = game, analysis
        self._numbers = {name: number for number, name in enumerate(game.types)}
        self._names = list(game.types)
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
        self._pairs = sorted(  # each with its first group
            ((groups & -groups).bit_length() - 1, first, second)
            for first in self._pooled
            for second in self.partners(first)
            if first <= second and (groups := int(self._between[first, second]) % 2**64)
        )
        self.pair_groups = signed(sum({1 << group for group, _, _ in self._pairs}))
        self._removable = self._fixture_mask(np.array([name in analysis.removable for name in game.types]))
        self._early_bumps, self._ownable = early_bumps(game, analysis, self.rules), ownable_types(game)

    def _family(self, name: str) -> list[int]:
        return [self._numbers[member] for member in self._game.types[name].family]

    def _fixture_mask(self, chosen: np.ndarray) -> int:
        return sum(1 << bit for bit, number in enumerate(self._obstacles) if chosen[number])

    def _tag_bits(self, types: Collection[int]) -> int:
        return sum({1 << SLOT_BITS + index % TAG_BITS for index, number in enumerate(self._pooled) if number in types})

    def partners(self, number: int) -> list[int]:
        return [other for other in self._pooled if self._between[number, other]]

    def fill_kind(self, row: np.void, number: int) -> None:
        row["fixture_bit"] = self._fixture_mask(np.arange(len(self._numbers)) == number)
        row["fixture_partners"] = self._fixture_mask(self._between[number])
        row["meets_removable"] = row["fixture_partners"] & self._removable != 0
        row["fixture_subjects"] = self._fixture_mask(self.triggers[:, number])
        row["subject_groups"] = np.bitwise_or.reduce(self.triggers[number])
        row["fixture_groups"] = np.bitwise_or.reduce(self._between[number, self._obstacles])
        if row["stands"]:
            row["fixture_groups"] |= row["subject_groups"]
        row["tag"] = signed(self._tag_bits([number]) | self._tag_bits(set(self.partners(number))) << TAG_BITS)
        if row["behaviour"] != Behaviour.ABSENT or row["control"]:  # or else nothing renews its previous box
            struck = self._early_bumps.get(self._names[number], ())
            row["bump_fixtures"] = sum(1 << bit for bit, name in enumerate(self._analysis.obstacles) if name in struck)
            row["silent_bumps"] = 0 if self._names[number] in self._ownable else row["bump_fixtures"]
        for other in self.partners(number):
            row["partner_groups"] |= self._between[number, other]
            groups = int(self._between[number, other]) % 2**64
            row["partner_spans"] |= signed((1 << groups.bit_length()) - (groups & -groups))

    def fill_rule(self, row: np.void, index: int) -> None:
        rule, group = self.rules[index], self._groups[index]
        code, values = rule.effect.code, rule.values
        row["object"], row["batch"] = self._numbers[rule.object], code in (Effect.WALL_BOUNCE, Effect.WALL_REVERSE)
        row["bumps"] = is_bump(rule)
        row["object_fixtures"] = self._fixture_mask(np.isin(range(len(self._numbers)), self._family(rule.object)))
        row["object_tags"] = self._tag_bits(set(self._family(rule.object)))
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
            first, end = np.searchsorted(self._groups, (groups.start, groups.stop))
            rows.append((self._numbers[name], 1 << bit, *map(signed, masks), first, end - first))
        return np.array(rows, Sleeper.dtype)

    def _settlers(self, kinds: np.ndarray) -> np.ndarray:
        """It also fills in `kinds`. A sleeper seeks nothing, so its partners must."""
        inert = (number for number in self._pooled if self._names[number] in self._analysis.inert)
        updated = (number for number in inert if kinds[number]["behaviour"] == Behaviour.PLAIN)
        settlers = [number for number in updated if not kinds["swept_bit"][self.partners(number)].any()]
        kinds["settles"][settlers] = True
        return np.array(settlers, np.int32)

    def _birth_rates(self, kinds: np.ndarray) -> defaultdict[str, float]:
        """For each type, how many sprites one of each of its spawners makes in a tick."""
        rates = defaultdict(float)
        for kind, row in zip(self._game.types.values(), kinds, strict=True):
            for product in kind.products if row["behaviour"] in SPAWNERS else ():
                rates[product] += row["prob"] / row["cooldown"]
        return rates

    def _seekers(self, kinds: np.ndarray) -> set[int]:
        """Enough types to have one of each pair that needs it. Those that tend to have many sprites are left out."""

        births = self._birth_rates(kinds)

        def scarcity(number: int) -> tuple[bool, bool, float, bool, int]:
            kind, name = kinds[number], self._names[number]
            is_missile, partners = kind["plain_missile"], len(self.partners(number))
            return bool(kind["control"]), name in self._ownable, -births[name], not is_missile, partners

        sought = {number for number in self._pooled if kinds[number]["swept_bit"] or kinds[number]["settles"]}
        for number in sorted(self._pooled, key=scarcity):
            if (sought | {number}).isdisjoint(self.partners(number)):
                sought.add(number)
        return set(self._pooled) - sought

    def _examined(self, kinds: np.ndarray) -> np.ndarray:
        """It also fills in `kinds`."""
        kinds["seeks"][list(self._seekers(kinds))] = True
        meets_fixtures = (kinds["fixture_groups"] != 0) & (kinds["swept_bit"] == 0)
        collides = (kinds["fixture_groups"] | kinds["partner_groups"]) != 0
        only_drifts = kinds["plain_missile"] & ~meets_fixtures & ~kinds["seeks"]
        kinds["lists_itself"] = collides & (kinds["settles"] | only_drifts)
        examined = [number for number in self._pooled if collides[number] and not kinds[number]["lists_itself"]]
        return np.array(sorted(examined, key=lambda number: kinds[number]["seeks"]), np.int32)

    def spans(self, kinds: np.ndarray) -> dict[str, np.ndarray]:
        sleepers = self._sleepers(kinds)
        return {
            "triggers": self.triggers,
            "group_starts": np.searchsorted(self._groups, range(GROUPS + 1)).astype(np.int32),
            "pairs": np.array([pair[1:] for pair in self._pairs], Pair.dtype),
            "pair_starts": np.searchsorted([pair[0] for pair in self._pairs], range(GROUPS + 1)).astype(np.int32),
            "sleepers": sleepers,
            "settlers": self._settlers(kinds),
            "examined": self._examined(kinds),
            "fixture_types": np.array(self._obstacles, np.int32),
        }
