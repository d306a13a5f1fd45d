"""An experiment with everything looked up, checked and read in: what workers are sent."""

import contextlib
import dataclasses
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
from ...controllers.own.controller import OwnAgent, silenced
from ...engine import Game, GameSource, RollscopeError, list_levels, load_game, load_source
from ...engine.errors import closest
from ...engine.loading import VGDL_FILES, available_games, is_game_name
from ...engine.seeds import nth_seed
from ...engine.settings import changed
from ...engine.vgdl.files import find_games
from ..controller_choices import WEIGHTS
from ..level_lists import expand_levels
from .attachments import Attachment
from .entrants import AGENT, Entrant, entrants_for, shipped_role, side_role, takes_dqn_weights, with_files
from .failures import FailureMemory
from .pairing import Schedule
from .pools import usable_cores
from .request import BUDGETS, Conditions, Request

MAX_EPISODES = 1_000_000

_BOTH_SIDES = " A round robin plays both sides, so give as 'weights' a folder that holds a run for each."


@dataclass(frozen=True)
class ExperimentLevel:
    game: str  # what the tables call it: its name, or its path where two games share a name
    identity: str
    source: GameSource
    players: int = 1

    @property
    def key(self) -> tuple[str, str]:
        return self.game, self.source.level


class Episode(NamedTuple):
    level: ExperimentLevel
    entrant: Entrant
    repeat: int
    seed: int


@dataclass(frozen=True)
class Experiment:
    """Its `schedule` numbers the episodes so that a run that is stopped early has played about as much of each cell."""

    levels: tuple[ExperimentLevel, ...]
    entrants: tuple[Entrant, ...]
    conditions: Conditions
    # By the controller's label, and then by role.
    attachments: Mapping[str, Mapping[str, Attachment]] = field(default_factory=dict, compare=False, repr=False)
    left_out: tuple[str, ...] = field(default=(), compare=False)  # what a folder of agents holds besides them
    failures: dict[str, FailureMemory] = field(default_factory=dict, compare=False, repr=False)  # each worker's own

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(len(self.levels), len(self.entrants), self.players)

    @property
    def players(self) -> int:
        """With two, it is a round robin."""
        return self.levels[0].players if self.levels else 1

    @property
    def shape(self) -> tuple[int, int, int]:
        """A controller's episodes on a level, the levels, and the controllers."""
        return self.conditions.repeats * self.schedule.opponents * self.players, len(self.levels), len(self.entrants)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_class(self) -> bool:
        return any(entrant.is_submission for entrant in self.entrants)

    @cached_property
    def swept_settings(self) -> tuple[str, ...]:
        """The settings in which two controllers of one name differ."""
        firsts: dict[str, Entrant] = {}
        swept = set()
        for entrant in self.entrants:
            first = firsts.setdefault(entrant.name, entrant).settings
            swept |= {name for name, value in entrant.settings.items() if value != first.get(name, value)}
        return tuple(sorted(swept))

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
        repeat, position, entrant, _, _ = self.schedule.fixture(number)
        source = self.levels[position].source
        seed = episode_seed(self.conditions.seed, source.name, source.level, repeat)
        return Episode(self.levels[position], self.entrants[entrant], repeat, seed)

    def attached(self, entrant: Entrant, game: Game) -> dict[str, Attachment]:
        """What a controller plays this game, or side, from: its AGENT and its WEIGHTS, if it has them."""
        own = self.attachments.get(entrant.label, {})
        shipped = own.get(shipped_role(game.source)) if game.source.bundled else None  # a namesake's may not fit
        roles = {AGENT: own.get(AGENT), WEIGHTS: own.get(WEIGHTS) or own.get(side_role(game)) or shipped}
        return {role: attachment for role, attachment in roles.items() if attachment}

    def try_controllers(self) -> None:
        """Make each controller once, so that one which cannot play is an error now and not a column of crashes.

        A submission is not tried, since its failure is a result.
        """
        tried = set()
        for (name, positions), player in itertools.product(self.games.items(), range(self.players)):
            game = load_source(self.levels[positions[0]].source).side(player)
            for entrant in self.entrants:
                if entrant.is_submission or (not entrant.is_built_in and (entrant.label, game.capabilities) in tried):
                    continue  # each try of a user's agent takes a process
                tried.add((entrant.label, game.capabilities))
                try:
                    with on_disk(self.attached(entrant, game)) as paths, opened(entrant, game, 0, paths):
                        pass
                except RollscopeError as error:
                    side = f" as player {player}" if self.players > 1 else ""
                    hint = _BOTH_SIDES if side and takes_dqn_weights(entrant) else ""
                    raise RollscopeError(f"{entrant.label} cannot play {name}{side}. {error}{hint}") from None


@contextlib.contextmanager
def on_disk(attached: Mapping[str, Attachment], copied: bool = False) -> Iterator[dict[str, str]]:
    """The path for each role. An installed agent is checked, and has none."""
    with contextlib.ExitStack() as stack:
        paths = {role: stack.enter_context(each.on_disk(copied)) for role, each in attached.items()}
        yield {role: str(path) for role, path in paths.items() if attached[role].name}


@contextlib.contextmanager
def opened(entrant: Entrant, game: Game, seed: int, paths: Mapping[str, str]) -> Iterator[Controller[Any]]:
    settings = {**entrant.settings, **paths}
    with silenced() if entrant.is_submission else contextlib.nullcontext():
        controller = make_controller(settings.pop(AGENT, entrant.name), game, seed, **settings)
    with contextlib.closing(controller):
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
    budgets = [name for name in BUDGETS if getattr(conditions, name) is not None]
    if len(budgets) > 1:
        raise RollscopeError(f"Give a budget as {budgets[0]} or as {budgets[1]}, not both.")
    if not budgets:
        conditions = dataclasses.replace(conditions, budget_ms=Budget.budget_ms)
    swept, left_out = entrants_for(request.controllers, conditions)
    _refuse_duplicates([f"The controller {entrant.label}" for entrant in swept])
    levels = _levels(request)
    entrants, attachments = with_files(swept, [level.source for level in levels])
    experiment = Experiment(levels, entrants, conditions, attachments, left_out)
    if experiment.size > MAX_EPISODES:
        raise RollscopeError(f"This makes {experiment.size:,} episodes, and the limit is {MAX_EPISODES:,}.")
    return experiment


def _levels(request: Request) -> tuple[ExperimentLevel, ...]:
    """The first level of every game, then the second of every game, and so on."""
    _refuse_duplicates([f"The game {game}" for game in request.games])
    _refuse_duplicates([f"Level {level}" for level in request.levels])
    locations = locate_games(request.games, request.gvgai)
    names = Counter(Path(location).stem for location in locations)
    by_game = []
    for typed, location in zip(request.games, locations, strict=True):
        wanted = expand_levels(request.levels, list_levels(location) or [0])
        games = [load_game(location, level) for level in wanted]
        title = games[0].name if names[games[0].name] <= 1 else typed
        by_game.append([ExperimentLevel(title, game.identity, game.source, game.players) for game in games])
    levels = tuple(level for row in itertools.zip_longest(*by_game) for level in row if level is not None)
    _refuse_duplicates([f"Level {level.source.level} of {level.game}" for level in levels])
    if len(examples := {level.players: level.game for level in reversed(levels)}) > 1:
        raise RollscopeError(
            f"{examples[1]} has one player and {examples[2]} has two, and their results cannot be added up. "
            "Play them in separate experiments."
        )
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

    not_vgdl = available_games().keys() - VGDL_FILES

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
