"""An experiment as it is stored in `experiment.json`, and whether two are the same."""

import dataclasses
from pathlib import Path
from typing import Any

from ...engine import GameSource, RollscopeError
from ...engine.settings import changed
from .experiment import MAX_EPISODES, Entrant, Experiment, Level
from .folders import damaged
from .request import WEIGHTS, Conditions, spelled


def plan_of(experiment: Experiment) -> dict[str, Any]:
    return {
        "conditions": dataclasses.asdict(experiment.conditions),
        "controllers": [dataclasses.asdict(entrant) for entrant in experiment.entrants],
        "levels": [dataclasses.asdict(level) for level in experiment.levels],
    }


def experiment_from(record: dict[str, Any], path: Path) -> Experiment:
    try:
        levels = tuple(Level(e["game"], e["identity"], GameSource(**e["source"])) for e in record["levels"])
        entrants = tuple(Entrant(**entry) for entry in record["controllers"])
        experiment = Experiment(levels, entrants, changed(Conditions(), record["conditions"]))
        texts = [record["rollscope"], *(entrant.label for entrant in entrants)]
        for level in levels:
            texts += [level.game, *dataclasses.astuple(level.source)[:-1]]
        is_sound = (
            0 < experiment.size <= MAX_EPISODES
            and all(isinstance(text, str) for text in texts)
            and all(isinstance(e.settings, dict) and isinstance(e.files, dict) for e in entrants)
            and all(isinstance(e.budget_ms, int | float | None) for e in entrants)
            and isinstance(record["sittings"], list)
            and isinstance(record["request"], dict)
        )
    except (KeyError, TypeError, AttributeError, RollscopeError):
        is_sound, experiment = False, None
    if not is_sound or experiment is None:
        raise damaged(path)
    return experiment


def first_difference(stored: Experiment, wanted: Experiment) -> str | None:
    """The first thing that would make their episodes differ. Files are compared by content, wherever they lie."""
    for name, value in dataclasses.asdict(stored.conditions).items():
        if value != getattr(wanted.conditions, name):
            return f"it has {name} = {spelled(value)}, not {spelled(getattr(wanted.conditions, name))}"
    if [entrant.label for entrant in stored.entrants] != [entrant.label for entrant in wanted.entrants]:
        return f"its controllers are {', '.join(entrant.label for entrant in stored.entrants)}"
    for old, new in zip(stored.entrants, wanted.entrants, strict=True):
        if old.files != new.files:
            return f"a file of {old.label} has changed"
        if old.name != new.name and "agent" not in old.files:
            return f"its {old.label} is {old.name}"
        for name in sorted((old.settings.keys() & new.settings.keys()) - {WEIGHTS}):
            if old.settings[name] != new.settings[name]:
                return f"its {old.label} has {name} = {spelled(old.settings[name])}"
    if list(stored.games) != list(wanted.games):
        return f"its games are {', '.join(stored.games)}"
    if [(e.game, e.source.level) for e in stored.levels] != [(e.game, e.source.level) for e in wanted.levels]:
        return f"its levels are {', '.join(dict.fromkeys(level.source.level for level in stored.levels))}"
    for old, new in zip(stored.levels, wanted.levels, strict=True):
        if (old.identity, old.source.layout) != (new.identity, new.source.layout):
            return f"the rules or level {old.source.level} of {old.game} are not the same"
    return None
