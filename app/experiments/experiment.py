"""An experiment with everything looked up, checked and read in: what workers are sent."""

import contextlib
import dataclasses
import hashlib
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ...controllers import Controller, make_controller
from ...controllers.base import Budget
from ...controllers.own.controller import OwnAgent
from ...controllers.registry import controller_class, is_agent_file
from ...engine import Game, GameSource, RollscopeError, list_levels, load_game, load_source
from ...engine.errors import closest
from ...engine.loading import RAPID_ROLL_GAMES
from ...engine.settings import changed
from ...engine.vgdl.files import find_games
from .attachments import Attachment
from .pools import usable_cores
from .request import ALL_LEVELS, WEIGHTS, Choice, Conditions, Request, is_game_name, spelled

MAX_EPISODES = 1_000_000
MAX_CONTROLLERS = 100
SEED_BITS = 31  # GVGAI's seeds are Java ints


@dataclass(frozen=True)
class Level:
    game: str  # what the tables call it: its name, or its path where two games share a name
    identity: str
    source: GameSource


@dataclass(frozen=True)
class Entrant:
    """One controller with one value for each of its settings."""

    label: str
    name: str
    settings: Mapping[str, Any]  # all of them, defaults included
    budget_ms: float | None  # the time that it is held to; None under an iteration budget
    files: Mapping[str, str] = field(default_factory=dict)  # digests of its "agent" and its "weights"


class Episode(NamedTuple):
    level: Level
    entrant: Entrant
    repeat: int
    seed: int


@dataclass(frozen=True)
class Experiment:
    """Episodes are numbered with the controller changing fastest, then the game, the level and the repeat.

    So a run that is stopped early has played about as much of every cell.
    """

    levels: tuple[Level, ...]
    entrants: tuple[Entrant, ...]
    conditions: Conditions
    attachments: Mapping[str, Attachment] = field(default_factory=dict, compare=False, repr=False)  # by digest

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.conditions.repeats, len(self.levels), len(self.entrants)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def most_jobs(self) -> int | None:
        """How many episodes this machine can play at once with a core for every timed thread. None if none is timed."""
        threads = [entrant.settings.get("threads", 1) for entrant in self.entrants if entrant.budget_ms is not None]
        return max(1, usable_cores() // max(threads)) if threads else None

    @cached_property
    def games(self) -> dict[str, list[int]]:
        """Each game's positions in `levels`."""
        positions: dict[str, list[int]] = {}
        for position, level in enumerate(self.levels):
            positions.setdefault(level.game, []).append(position)
        return positions

    def episode(self, number: int) -> Episode:
        rest, entrant = divmod(number, len(self.entrants))
        repeat, position = divmod(rest, len(self.levels))
        source = self.levels[position].source
        seed = episode_seed(self.conditions.seed, source.name, source.level, repeat)
        return Episode(self.levels[position], self.entrants[entrant], repeat, seed)

    @contextlib.contextmanager
    def controller(self, entrant: Entrant, game: Game, seed: int) -> Iterator[Controller[Any]]:
        with contextlib.ExitStack() as stack:
            paths = {
                role: str(stack.enter_context(self.attachments[digest].on_disk()))
                for role, digest in entrant.files.items()
            }
            name = paths.pop("agent", entrant.name)
            controller = make_controller(name, game, seed, **{**entrant.settings, **paths})
            stack.callback(controller.close)
            if isinstance(controller, OwnAgent):
                controller.ready()  # so that its first move is not charged for loading
            yield controller

    def try_controllers(self) -> None:
        """Make each controller once, so that one which cannot play is an error now and not a column of crashes."""
        for index, (name, positions) in enumerate(self.games.items()):
            game = load_source(self.levels[positions[0]].source)
            for entrant in self.entrants:
                if index > 0 and "agent" in entrant.files:
                    continue  # each takes a process to try
                try:
                    with self.controller(entrant, game, 0):
                        pass
                except RollscopeError as error:
                    raise RollscopeError(f"{entrant.label} cannot play {name}. {error}") from None


def episode_seed(seed: int, game: str, level: str, repeat: int) -> int:
    """A different seed for each repeat, the same for every controller.

    Repeats are scrambled one to one, because Java's generator starts almost alike from neighbouring seeds.
    """
    digest = hashlib.blake2b(ascii((seed, game, level)).encode(), digest_size=4).digest()
    value = int.from_bytes(digest, "big") + repeat
    for multiplier in (0x7FEB352D, 0x46CA68B):
        value = value * multiplier % 2**SEED_BITS
        value ^= value >> 15
    return value


def prepare(request: Request) -> Experiment:
    """Read every game and file that `request` names. No agent's code is run."""
    conditions = changed(Conditions(), dataclasses.asdict(request.conditions))
    if not request.games or not request.controllers or not request.levels:
        raise RollscopeError("An experiment needs at least one game, one level and one controller.")
    if conditions.iterations is not None and conditions.budget_ms is not None:
        raise RollscopeError("Give a budget in milliseconds or in iterations, not both.")
    if conditions.iterations is None and conditions.budget_ms is None:
        conditions = dataclasses.replace(conditions, budget_ms=Budget.budget_ms)
    count = sum(math.prod(map(len, choice.sweep.values())) for choice in request.controllers)
    if count > MAX_CONTROLLERS:
        raise RollscopeError(f"These settings make {count:,} controllers, and the limit is {MAX_CONTROLLERS}.")
    attachments: dict[str, Attachment] = {}
    entrants = tuple(entrant for choice in request.controllers for entrant in _sweep(choice, conditions, attachments))
    _refuse_twins([f"The controller {entrant.label}" for entrant in entrants])
    experiment = Experiment(_levels(request), entrants, conditions, attachments)
    if experiment.size > MAX_EPISODES:
        raise RollscopeError(f"This makes {experiment.size:,} episodes, and the limit is {MAX_EPISODES:,}.")
    return experiment


def _sweep(choice: Choice, conditions: Conditions, attachments: dict[str, Attachment]) -> Iterator[Entrant]:
    if choice.name == "human":
        raise RollscopeError("An experiment runs by itself, so 'human' cannot play in it.")
    for values in itertools.product(*choice.sweep.values()):
        own = dict(zip(choice.sweep, values, strict=True))
        settings = _settings(choice.name, own, conditions)
        paths = {"agent": choice.name if is_agent_file(choice.name) else None, WEIGHTS: settings.get(WEIGHTS)}
        files = {}
        for role, path in paths.items():
            if path:
                attachment = Attachment.read(Path(path))
                files[role] = attachment.digest
                attachments[attachment.digest] = attachment
        shown = [key for key in own if choice.label is None or len(choice.sweep[key]) > 1]
        label = ":".join([choice.label or choice.name, *(f"{key}={spelled(settings[key])}" for key in shown)])
        counted = settings.get("iterations", conditions.iterations) is not None and "budget_ms" not in own
        budget_ms = None if counted else settings.get("budget_ms", conditions.budget_ms)
        yield Entrant(label, choice.name, settings, budget_ms, files)


def _settings(name: str, own: Mapping[str, Any], conditions: Conditions) -> dict[str, Any]:
    """A controller's own budget overrides the experiment's, and one that takes no budget is given none."""
    defaults = controller_class(name).Settings()
    shared = {} if "budget_ms" in own else {"budget_ms": conditions.budget_ms, "iterations": conditions.iterations}
    budget = {key: value for key, value in shared.items() if value is not None and hasattr(defaults, key)}
    try:
        return dataclasses.asdict(changed(defaults, budget | dict(own)))
    except RollscopeError as error:
        raise RollscopeError(f"{name}: {error}") from None


def _levels(request: Request) -> tuple[Level, ...]:
    """The first level of every game, then the second of every game, and so on."""
    _refuse_twins([f"The game {game}" for game in request.games])
    _refuse_twins([f"Level {level}" for level in request.levels])
    locations = locate_games(request.games, request.gvgai)
    names = Counter(Path(location).stem for location in locations)
    by_game = []
    for typed, location in zip(request.games, locations, strict=True):
        every = list_levels(location) or [0]
        wanted = [each for level in request.levels for each in (every if level == ALL_LEVELS else [level])]
        games = (load_game(location, level) for level in wanted)
        by_game.append([Level(g.name if names[g.name] <= 1 else typed, g.identity, g.source) for g in games])
    levels = tuple(level for row in itertools.zip_longest(*by_game) for level in row if level is not None)
    _refuse_twins([f"Level {level.source.level} of {level.game}" for level in levels])
    return levels


def locate_games(games: tuple[str, ...], gvgai: str | None) -> list[str]:
    """What to give `load_game` for each. With a GVGAI folder, a bare name never means a bundled VGDL game."""
    if gvgai is None:
        return list(games)
    if not Path(gvgai).is_dir():
        raise RollscopeError(f"{gvgai}: there is no such folder.")
    found: dict[str, list[Path]] = {}
    for path in find_games(Path(gvgai)):
        found.setdefault(path.stem, []).append(path)

    def locate(game: str) -> str:
        if game in RAPID_ROLL_GAMES or not is_game_name(game):
            return game
        if game not in found:
            guess = closest(game, found)
            raise RollscopeError(f"{gvgai} holds no game '{game}'." + (f" Did you mean '{guess}'?" if guess else ""))
        # GVGAI reuses some names for its two-player games.
        paths = [path for path in found[game] if path.parent.name == "gridphysics"] or found[game]
        if len(paths) > 1:
            raise RollscopeError(f"'{game}' could be {' or '.join(map(str, paths))}. Give its path.")
        return str(paths[0])

    return [locate(game) for game in games]


def _refuse_twins(descriptions: list[str]) -> None:
    for description, count in Counter(descriptions).items():
        if count > 1:
            raise RollscopeError(f"{description} is named twice.")
