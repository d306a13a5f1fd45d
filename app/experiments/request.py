"""An experiment as the user gives it: on the command line, in the window or in a TOML file."""

import dataclasses
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from ...controllers.registry import available_controllers, is_agent_file
from ...engine import RollscopeError
from ...engine.errors import unknown
from ...engine.files import read_text
from ...engine.loading import is_game_name
from ...engine.settings import changed, describe, setting
from ..controller_choices import WEIGHTS, ControllerChoice, parse_choice, spelled
from ..level_lists import is_level_file

MAX_TOML_BYTES = 1_000_000
BUDGETS = ("budget_ms", "iterations", "sim_ticks")  # an experiment has one of these

_LEVEL_NUMBER = re.compile(r"-?[0-9]{1,9}")


@dataclass(frozen=True)
class Conditions:
    """What all the controllers of an experiment share."""

    repeats: int = setting(10, "Games on each level for each controller.", 1, 1_000_000)
    budget_ms: float | None = setting(
        None, "Milliseconds for each move: 40 unless another budget is set.", 0.1, 600_000, unset="auto"
    )
    iterations: int | None = setting(
        None, "Iterations for each move, in place of a time budget. Results then repeat exactly.", 1, 100_000_000
    )
    seed: int = setting(0, "The seed from which each episode's seed is made.", -(2**63), 2**63 - 1)
    disqualify: bool = setting(False, "End a game at its first move that overruns the time budget, as GVGAI does.")
    sim_ticks: int | None = setting(
        None,
        "Simulated ticks (forward-model calls) for each move, in place of a time budget. Results then repeat exactly.",
        1,
        10_000_000_000,
    )


@dataclass(frozen=True)
class Request:
    games: tuple[str, ...] = ()  # registered names, paths, or names under `gvgai`
    controllers: tuple[ControllerChoice, ...] = ()
    levels: tuple[str, ...] = ("0",)  # as `level_lists` reads them
    gvgai: str | None = None  # a folder in which to look the games' names up
    conditions: Conditions = field(default_factory=Conditions)

    def as_data(self) -> dict[str, Any]:
        """The keys and values of its TOML file."""
        controllers = [
            {"name": choice.name}
            | ({"label": choice.label} if choice.label else {})
            | {key: ["none" if value is None else value for value in values] for key, values in choice.sweep.items()}
            for choice in self.controllers
        ]
        levels = [int(level) if _LEVEL_NUMBER.fullmatch(level) else level for level in self.levels]
        data = {"games": list(self.games), "levels": levels, "gvgai": self.gvgai}
        data |= dataclasses.asdict(self.conditions) | {"controllers": controllers}
        return {key: value for key, value in data.items() if value is not None}

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_data())

    def within(self, folder: Path) -> "Request":
        """The same request with its relative paths taken from `folder`."""

        def placed(path: Any) -> str:
            return str(folder / os.path.expanduser(str(path)))  # noqa: PTH111 - it never raises

        def choice_within(choice: ControllerChoice) -> ControllerChoice:
            sweep = dict(choice.sweep)
            if WEIGHTS in sweep:
                sweep[WEIGHTS] = tuple(v if spelled(v) in ("", "none") else placed(v) for v in sweep[WEIGHTS])
            if is_agent_folder(choice.name, folder):
                return ControllerChoice(placed(choice.name), sweep, choice.label)
            name = placed(choice.name) if is_agent_file(choice.name) else choice.name
            if (name, sweep) == (choice.name, choice.sweep):
                return choice
            as_typed = ControllerChoice(
                choice.name, {key: values for key, values in choice.sweep.items() if len(values) == 1}
            )
            return ControllerChoice(name, sweep, choice.label or str(as_typed))

        return dataclasses.replace(
            self,
            games=tuple(game if is_game_name(game) else placed(game) for game in self.games),
            controllers=tuple(map(choice_within, self.controllers)),
            levels=tuple(placed(level) if is_level_file(level) else level for level in self.levels),
            gvgai=self.gvgai and placed(self.gvgai),
        )


def is_agent_folder(name: str, base: Path = Path()) -> bool:
    """A registered name always means the controller, so a folder called `random` is written `./random`."""
    path = base / os.path.expanduser(name)  # noqa: PTH111 - it never raises
    return bool(name) and os.path.isdir(path) and name not in available_controllers()  # noqa: PTH112 - nor does this


def read_request(path: Path) -> Request:
    """The experiment in a TOML file. Its paths are relative to the file."""
    text = read_text(path, MAX_TOML_BYTES)
    try:
        return request_from(tomllib.loads(text)).within(path.parent.resolve())
    except RollscopeError as error:
        raise RollscopeError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line ([0-9]+)", str(error))
        lines = text.split("\n")
        line = f" The line is {lines[int(place[1]) - 1][:200]!r}." if place else ""  # so that odd spaces show
        raise RollscopeError(f"{path}: this is not valid TOML. {error}.{line}") from None


def request_from(data: Mapping[str, Any]) -> Request:
    """The inverse of `Request.as_data`, for data that nobody has checked."""
    conditions = [condition.name for condition in describe(Conditions)]
    keys = ["games", "levels", "controllers", "gvgai", *conditions]
    for key in data:
        if key not in keys:
            raise unknown("key", key, keys)
    if not isinstance(data.get("gvgai", ""), str):
        raise RollscopeError("'gvgai' must be the path of a folder, in quotes.")
    return Request(
        games=_each(data, "games", (str,), "names or paths in quotes"),
        controllers=tuple(map(_choice_from, _each(data, "controllers", (str, dict), "names in quotes, or tables"))),
        levels=tuple(map(str, _each({"levels": 0, **data}, "levels", (int, str), 'numbers, paths or "all"'))),
        gvgai=data.get("gvgai"),
        conditions=changed(Conditions(), {key: data[key] for key in conditions if key in data}),
    )


def _choice_from(entry: str | dict[str, Any]) -> ControllerChoice:
    if isinstance(entry, str):
        return parse_choice(entry)
    if not isinstance(entry.get("name"), str) or not isinstance(entry.get("label", ""), str):
        raise RollscopeError('A table of controllers needs a name, as in name = "mcts", and any label in quotes.')
    keys = (key for key in entry if key not in ("name", "label"))
    sweep = {key: _each(entry, key, (str, int, float, bool), "numbers, text, true or false") for key in keys}
    return ControllerChoice(entry["name"], sweep, entry.get("label"))


def _each(data: Mapping[str, Any], key: str, kinds: tuple[type, ...], wanted: str) -> tuple[Any, ...]:
    """The values under a key, where one value stands for a list of one."""
    values = data.get(key, [])
    values = values if isinstance(values, list) else [values]
    if key in data and (not values or any(type(value) not in kinds for value in values)):
        raise RollscopeError(f"'{key}' must hold one or more {wanted}.")
    return tuple(values)
