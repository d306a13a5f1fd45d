"""How episodes keep their places when an experiment grows.

An episode's number depends on the experiment's levels and controllers. The journal is never rewritten, so each line
names the plan that it was numbered in, and the record keeps the way from each earlier plan to the present one. Growing
is then one replacement of the record, which a kill cannot leave half done.
"""

from collections.abc import Collection
from dataclasses import dataclass

from .experiment import Experiment
from .pairing import Fixture, Schedule


@dataclass(frozen=True)
class Numbering:
    """Where each level and controller of an earlier plan is now. None is a controller whose episodes were discarded."""

    levels: tuple[int, ...]
    controllers: tuple[int | None, ...]

    @classmethod
    def between(cls, stored: Experiment, wanted: Experiment, redone: Collection[str] = ()) -> "Numbering":
        levels = {level.key: position for position, level in enumerate(wanted.levels)}
        labels = {each.label: position for position, each in enumerate(wanted.entrants) if each.label not in redone}
        return cls(tuple(levels[e.key] for e in stored.levels), tuple(labels.get(e.label) for e in stored.entrants))

    def then(self, later: "Numbering") -> "Numbering":
        controllers = tuple(None if each is None else later.controllers[each] for each in self.controllers)
        return Numbering(tuple(later.levels[each] for each in self.levels), controllers)

    def fits(self, experiment: Experiment) -> bool:
        _, levels, controllers = experiment.shape
        are_within = all(0 <= n < levels for n in self.levels) and all(
            0 <= (n or 0) < controllers for n in self.controllers
        )
        return are_within and bool(self.levels and self.controllers)

    def present(self, number: int, experiment: Experiment) -> int | None:
        """The number that an episode has in `experiment`."""
        old = Schedule(len(self.levels), len(self.controllers), experiment.players).fixture(number)
        controller, opponent = self.controllers[old.controller], self.controllers[old.opponent]
        if controller is None or opponent is None or (controller == opponent and experiment.schedule.has_rivals):
            return None
        return experiment.schedule.number(Fixture(old.repeat, self.levels[old.level], controller, opponent, old.player))
