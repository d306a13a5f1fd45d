"""An experiment as it is stored in `experiment.json`, and whether one is part of another."""

import dataclasses
import hashlib
import json
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Any

from ...controllers.base import Budget
from ...controllers.registry import controller_class, is_agent_file
from ...engine import RollscopeError
from ...engine.settings import changed
from ...engine.stored import FileFormat, require
from ..controller_choices import WEIGHTS, spelled
from .entrants import AGENT, Entrant
from .episodes import load_cached
from .experiment import MAX_EPISODES, Experiment, ExperimentLevel
from .growth import Numbering
from .machine import VERSION
from .request import Conditions

FORMAT = FileFormat("an experiment's record", 3, version_key="format")


@dataclasses.dataclass(frozen=True)
class _ExperimentRecord:
    rollscope: str  # the version that began it
    conditions: dict[str, Any]
    controllers: tuple[Entrant, ...]
    levels: tuple[ExperimentLevel, ...]
    request: dict[str, Any]
    sittings: list[Any]
    earlier_plans: tuple[Numbering, ...] = ()


def plan_of(experiment: Experiment) -> dict[str, Any]:
    return {
        "conditions": dataclasses.asdict(experiment.conditions),
        "controllers": [dataclasses.asdict(entrant) for entrant in experiment.entrants],
        "levels": [dataclasses.asdict(level) for level in experiment.levels],
    }


def identity_of(experiment: Experiment) -> str:
    """A hash of all that decides its episodes, and of the names in its tables."""
    controllers = [
        (e.label, e.name, {name: value for name, value in e.settings.items() if name != WEIGHTS}, e.inputs)
        for e in experiment.entrants
    ]
    levels = [(e.game, e.source.level, load_cached(e.source).level_identity) for e in experiment.levels]
    parts = VERSION, dataclasses.asdict(experiment.conditions), controllers, levels
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def experiment_from(record: dict[str, Any], path: Path) -> tuple[Experiment, list[Numbering]]:
    """With the numberings that it had before it grew."""
    with FORMAT.reading(path):
        stored = FORMAT.load(record, _ExperimentRecord)
        experiment = Experiment(stored.levels, stored.controllers, changed(Conditions(), stored.conditions))
        require(0 < experiment.size <= MAX_EPISODES, f"it has {experiment.size:,} episodes")
        require({level.players for level in stored.levels} in ({1}, {2}), "its numbers of players are wrong")
        require(all(each.fits(experiment) for each in stored.earlier_plans), "its earlier plans do not fit it")
    return experiment, list(stored.earlier_plans)


def why_not_part(stored: Experiment, wanted: Experiment, record: dict[str, Any], redone: Collection[str]) -> str | None:
    """The first thing that keeps `wanted` from having all the episodes of `stored`, but for these controllers'.

    Files are compared by content, wherever they lie.
    """
    for name, value in dataclasses.asdict(stored.conditions).items():
        asked = getattr(wanted.conditions, name)
        if value > asked if name == "repeats" else value != asked:
            return f"it has {name} = {spelled(value)}, not {spelled(asked)}"
    if not stored.games.keys() <= wanted.games.keys():
        return f"its games are {', '.join(stored.games)}"
    if stored.players > 1 and len(stored.entrants) == 1 < len(wanted.entrants) and not redone:
        return f"in it {stored.entrants[0].label} plays a copy of itself, which is no part of a round robin"
    levels = {level.key: level for level in wanted.levels}
    for old in stored.levels:
        if old.key not in levels:
            return f"its levels are {', '.join(dict.fromkeys(level.source.level for level in stored.levels))}"
        if not _play_alike(old, levels[old.key]):
            return f"the rules or level {old.source.level} of {old.game} are not the same"
    for label, change in changed_controllers(stored, wanted, record).items():
        if label not in redone:
            return f"{change}. --redo would discard the episodes of each controller that has changed or gone"
    return None


def changed_controllers(stored: Experiment, wanted: Experiment, record: dict[str, Any]) -> dict[str, str]:
    """How each controller of `stored` differs in `wanted`, by its label, if it does."""
    entrants = {entrant.label: entrant for entrant in wanted.entrants}

    def change(old: Entrant) -> str | None:
        if (new := entrants.get(old.label)) is None:
            return f"it also has the controller {old.label}"
        if old.name != new.name and not (is_agent_file(old.name) and is_agent_file(new.name)):
            return f"its {old.label} is {old.name}"
        if old.inputs is None and (name := _edited_since(wanted, new, _first_began(record))):
            return f"{name} of {old.label} is newer than its results, which --show still prints"
        return _setting_difference(old, new) or _file_difference(old, new)

    return {old.label: difference for old in stored.entrants if (difference := change(old))}


def _setting_difference(old: Entrant, new: Entrant) -> str | None:
    """A setting that the results' version did not have counts as its default."""
    defaults = controller_class(new.name).Settings() if new.is_built_in else Budget()
    settings = dataclasses.asdict(defaults) if old.settings or new.is_built_in else {}
    settings |= old.settings
    for name in sorted((settings.keys() & new.settings.keys()) - ({WEIGHTS} if new.is_built_in else new.files.keys())):
        if settings[name] != new.settings[name]:
            return f"its {old.label} has {name} = {spelled(settings[name])}"
    return None


def _file_difference(old: Entrant, new: Entrant) -> str | None:
    if old.inputs is None or new.inputs is None:
        return None if old.files == new.files else f"a file of {old.label} has changed"
    names = sorted({name for name, _ in old.inputs.items() ^ new.inputs.items()})
    if new.is_built_in:  # its weights for a game that is being added are no change
        names = [name for name in names if name in old.inputs]
    return f"a file of {old.label} has changed ({', '.join(names[:5])})" if names else None


def _edited_since(experiment: Experiment, entrant: Entrant, moment: float) -> str | None:
    """Format 1 has digests of an agent's main file only, so the others are judged by their times of change."""
    if agent := experiment.attachments.get(entrant.label, {}).get(AGENT):
        for name, stamp in zip(agent.files, agent.stamps(), strict=True):
            if name != agent.name and stamp and stamp[0] // 10**9 > moment:
                return name
    return None


def _first_began(record: dict[str, Any]) -> float:
    try:
        return datetime.fromisoformat(record["sittings"][0]["began"]).timestamp()
    except (LookupError, TypeError, ValueError):
        return 0.0


def _play_alike(old: ExperimentLevel, new: ExperimentLevel) -> bool:
    """The stored text is loaded again, so this needs nothing that an earlier version did not store."""
    if old.source == new.source:
        return True
    try:
        same = load_cached(old.source).level_identity == load_cached(new.source).level_identity
    except RollscopeError:
        return False
    return same and old.source.name == new.source.name  # the seeds come from the name
