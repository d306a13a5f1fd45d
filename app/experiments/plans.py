"""An experiment as it is stored in `experiment.json`, and whether two are the same."""

import dataclasses
import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Any

from ...controllers.registry import controller_class, is_agent_file
from ...engine import RollscopeError
from ...engine.settings import changed
from ...engine.stored import require
from .episodes import load_cached
from .experiment import AGENT, MAX_EPISODES, Entrant, Experiment, ExperimentLevel
from .folders import FORMAT
from .machine import VERSION
from .request import WEIGHTS, Conditions, spelled


@dataclasses.dataclass(frozen=True)
class _ExperimentRecord:
    rollscope: str  # the version that began it
    conditions: dict[str, Any]
    controllers: tuple[Entrant, ...]
    levels: tuple[ExperimentLevel, ...]
    request: dict[str, Any]
    sittings: list[Any]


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


def experiment_from(record: dict[str, Any], path: Path) -> Experiment:
    with FORMAT.reading(path):
        stored = FORMAT.load(record, _ExperimentRecord)
        experiment = Experiment(stored.levels, stored.controllers, changed(Conditions(), stored.conditions))
        require(0 < experiment.size <= MAX_EPISODES, f"it has {experiment.size:,} episodes")
    return experiment


def first_difference(stored: Experiment, wanted: Experiment, record: dict[str, Any]) -> str | None:
    """The first thing that would make their episodes differ. Files are compared by content, wherever they lie."""
    for name, value in dataclasses.asdict(stored.conditions).items():
        if value != getattr(wanted.conditions, name):
            return f"it has {name} = {spelled(value)}, not {spelled(getattr(wanted.conditions, name))}"
    if [entrant.label for entrant in stored.entrants] != [entrant.label for entrant in wanted.entrants]:
        return f"its controllers are {', '.join(entrant.label for entrant in stored.entrants)}"
    for old, new in zip(stored.entrants, wanted.entrants, strict=True):
        if old.name != new.name and not (is_agent_file(old.name) and is_agent_file(new.name)):
            return f"its {old.label} is {old.name}"
        if difference := _setting_difference(old, new) or _file_difference(old, new):
            return difference
        if old.inputs is None and (name := _edited_since(wanted, new, _first_began(record))):
            return f"{name} of {old.label} is newer than its results, which --show still prints"
    if list(stored.games) != list(wanted.games):
        return f"its games are {', '.join(stored.games)}"
    if [(e.game, e.source.level) for e in stored.levels] != [(e.game, e.source.level) for e in wanted.levels]:
        return f"its levels are {', '.join(dict.fromkeys(level.source.level for level in stored.levels))}"
    for old, new in zip(stored.levels, wanted.levels, strict=True):
        if not _play_alike(old, new):
            return f"the rules or level {old.source.level} of {old.game} are not the same"
    return None


def _setting_difference(old: Entrant, new: Entrant) -> str | None:
    """A setting that the results' version did not have counts as its default."""
    settings = dataclasses.asdict(controller_class(new.name).Settings()) if new.is_built_in else {}
    settings |= old.settings
    for name in sorted((settings.keys() & new.settings.keys()) - {WEIGHTS}):
        if settings[name] != new.settings[name]:
            return f"its {old.label} has {name} = {spelled(settings[name])}"
    return None


def _file_difference(old: Entrant, new: Entrant) -> str | None:
    if old.inputs is None or new.inputs is None:
        return None if old.files == new.files else f"a file of {old.label} has changed"
    names = sorted({name for name, _ in old.inputs.items() ^ new.inputs.items()})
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
