"""An experiment with everything looked up, checked and read in: what workers are sent."""

import contextlib
import dataclasses
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from ... import assets
from ...controllers import HUMAN, Controller, make_controller
from ...controllers.base import Budget
from ...controllers.own.controller import OwnAgent
from ...controllers.registry import BUILT_IN, ENTRY_POINTS, controller_class, is_agent_file
from ...engine import Game, GameSource, RollscopeError, list_levels, load_game, load_source
from ...engine.errors import closest
from ...engine.loading import BUNDLED_GAMES, VGDL_GAMES, available_games, is_game_name
from ...engine.seeds import nth_seed
from ...engine.settings import changed
from ...engine.vgdl.files import find_games
from ..level_lists import expand_levels
from .attachments import Attachment
from .pools import usable_cores
from .request import WEIGHTS, Conditions, ControllerChoice, Request, spelled

MAX_EPISODES = 1_000_000
MAX_CONTROLLERS = 100
AGENT = "agent"


@dataclass(frozen=True)
class ExperimentLevel:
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
    inputs: Mapping[str, str] | None = None  # the identity of each thing that it plays from; format 1 has none

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN

    def known(self, count: float) -> bool:
        """Whether a count of iterations or simulated ticks is one. A user's agent need not report them."""
        return self.is_built_in or count > 0


class Episode(NamedTuple):
    level: ExperimentLevel
    entrant: Entrant
    repeat: int
    seed: int


@dataclass(frozen=True)
class Experiment:
    """Episodes are numbered with the controller changing fastest, then the game, the level and the repeat.

    So a run that is stopped early has played about as much of every cell.
    """

    levels: tuple[ExperimentLevel, ...]
    entrants: tuple[Entrant, ...]
    conditions: Conditions
    # By the controller's label, and then by role.
    attachments: Mapping[str, Mapping[str, Attachment]] = field(default_factory=dict, compare=False, repr=False)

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

    def attached(self, entrant: Entrant, game: Game) -> dict[str, Attachment]:
        """What a controller plays this game from: its AGENT and its WEIGHTS, if it has them."""
        own = self.attachments.get(entrant.label, {})
        shipped = own.get(_shipped_role(game.source)) if game.source.bundled else None  # a namesake's may not fit
        roles = {AGENT: own.get(AGENT), WEIGHTS: own.get(WEIGHTS) or shipped}
        return {role: attachment for role, attachment in roles.items() if attachment}

    def try_controllers(self) -> None:
        """Make each controller once, so that one which cannot play is an error now and not a column of crashes."""
        tried = set()
        for name, positions in self.games.items():
            game = load_source(self.levels[positions[0]].source)
            for entrant in self.entrants:
                if not entrant.is_built_in and (entrant.label, game.capabilities) in tried:
                    continue  # each try of a user's agent takes a process
                tried.add((entrant.label, game.capabilities))
                try:
                    with on_disk(self.attached(entrant, game)) as paths, opened(entrant, game, 0, paths):
                        pass
                except RollscopeError as error:
                    raise RollscopeError(f"{entrant.label} cannot play {name}. {error}") from None


@contextlib.contextmanager
def on_disk(attached: Mapping[str, Attachment], copied: bool = False) -> Iterator[dict[str, str]]:
    """The path for each role. An installed agent is checked, and has none."""
    with contextlib.ExitStack() as stack:
        paths = {role: stack.enter_context(each.on_disk(copied)) for role, each in attached.items()}
        yield {role: str(path) for role, path in paths.items() if attached[role].name}


@contextlib.contextmanager
def opened(entrant: Entrant, game: Game, seed: int, paths: Mapping[str, str]) -> Iterator[Controller[Any]]:
    settings = {**entrant.settings, **paths}
    with contextlib.closing(make_controller(settings.pop(AGENT, entrant.name), game, seed, **settings)) as controller:
        if isinstance(controller, OwnAgent):
            controller.ready()  # so that its first move is not charged for loading
        yield controller


def episode_seed(seed: int, game: str, level: str, repeat: int) -> int:
    """An independent seed for each repeat, the same for every controller."""
    return nth_seed(repeat, seed, game, level)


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
    swept = [entrant for choice in request.controllers for entrant in _sweep(choice, conditions)]
    _refuse_duplicates([f"The controller {entrant.label}" for entrant in swept])
    levels = _levels(request)
    read: dict[tuple[str, str], dict[str, Attachment]] = {}  # once for a whole sweep
    attachments = {}
    for entrant in swept:
        key = entrant.name, entrant.settings.get(WEIGHTS) or ""
        attachments[entrant.label] = read[key] = read.get(key) or _attach(entrant, levels)
    entrants = tuple(_identified(entrant, attachments[entrant.label]) for entrant in swept)
    experiment = Experiment(levels, entrants, conditions, attachments)
    if experiment.size > MAX_EPISODES:
        raise RollscopeError(f"This makes {experiment.size:,} episodes, and the limit is {MAX_EPISODES:,}.")
    return experiment


def _sweep(choice: ControllerChoice, conditions: Conditions) -> Iterator[Entrant]:
    if choice.name == HUMAN:
        raise RollscopeError(f"An experiment runs by itself, so '{HUMAN}' cannot play in it.")
    for values in itertools.product(*choice.sweep.values()):
        own = dict(zip(choice.sweep, values, strict=True))
        settings = _settings(choice.name, own, conditions)
        shown = [key for key in own if choice.label is None or len(choice.sweep[key]) > 1]
        label = ":".join([choice.label or choice.name, *(f"{key}={spelled(settings[key])}" for key in shown)])
        counted = settings.get("iterations", conditions.iterations) is not None and "budget_ms" not in own
        budget_ms = None if counted else settings.get("budget_ms", conditions.budget_ms)
        yield Entrant(label, choice.name, settings, budget_ms)


def _attach(entrant: Entrant, levels: Sequence[ExperimentLevel]) -> dict[str, Attachment]:
    if is_agent_file(entrant.name):
        return {AGENT: Attachment.of_file(Path(entrant.name), is_agent=True)}
    if not entrant.is_built_in:
        return {AGENT: Attachment.of_module(entry_points(group=ENTRY_POINTS)[entrant.name].module)}
    if entrant.settings.get(WEIGHTS):
        return {WEIGHTS: Attachment.of_file(Path(entrant.settings[WEIGHTS]))}
    bundled = (level.source for level in levels if level.source.name in BUNDLED_GAMES and WEIGHTS in entrant.settings)
    shipped = {_shipped_role(each): assets.WEIGHTS / f"{entrant.name}-{each.name}.safetensors" for each in bundled}
    return {role: Attachment.of_file(path) for role, path in shipped.items() if path.is_file()}


def _shipped_role(source: GameSource) -> str:
    return f"shipped weights for {source.name}"


def _identified(entrant: Entrant, attached: Mapping[str, Attachment]) -> Entrant:
    """A main file goes by its role, so that it may be moved and renamed."""
    files = {role: each.digest for role, each in attached.items() if role in (AGENT, WEIGHTS) and each.name}
    inputs = {
        f"the {role}" if name == each.name else name: file.identity
        for role, each in attached.items()
        for name, file in each.files.items()
    }
    if not entrant.is_built_in and not is_agent_file(entrant.name):
        point = entry_points(group=ENTRY_POINTS)[entrant.name]
        inputs["the installed package"] = f"{point.value} {point.dist.version if point.dist else ''}"
    return dataclasses.replace(entrant, files=files, inputs=dict(sorted(inputs.items())))


def _settings(name: str, own: Mapping[str, Any], conditions: Conditions) -> dict[str, Any]:
    """A controller's own budget overrides the experiment's, and one that takes no budget is given none."""
    defaults = controller_class(name).Settings()
    shared = {} if "budget_ms" in own else {"budget_ms": conditions.budget_ms, "iterations": conditions.iterations}
    budget = {key: value for key, value in shared.items() if value is not None and hasattr(defaults, key)}
    try:
        return dataclasses.asdict(changed(defaults, budget | dict(own)))
    except RollscopeError as error:
        raise RollscopeError(f"{name}: {error}") from None


def _levels(request: Request) -> tuple[ExperimentLevel, ...]:
    """The first level of every game, then the second of every game, and so on."""
    _refuse_duplicates([f"The game {game}" for game in request.games])
    _refuse_duplicates([f"Level {level}" for level in request.levels])
    locations = locate_games(request.games, request.gvgai)
    names = Counter(Path(location).stem for location in locations)
    by_game = []
    for typed, location in zip(request.games, locations, strict=True):
        wanted = expand_levels(request.levels, list_levels(location) or [0])
        games = (load_game(location, level) for level in wanted)
        by_game.append([ExperimentLevel(g.name if names[g.name] <= 1 else typed, g.identity, g.source) for g in games])
    levels = tuple(level for row in itertools.zip_longest(*by_game) for level in row if level is not None)
    _refuse_duplicates([f"Level {level.source.level} of {level.game}" for level in levels])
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

    not_vgdl = available_games().keys() - VGDL_GAMES

    def locate(game: str) -> str:
        if game in not_vgdl or not is_game_name(game):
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


def _refuse_duplicates(descriptions: list[str]) -> None:
    for description, count in Counter(descriptions).items():
        if count > 1:
            raise RollscopeError(f"{description} is named twice.")
