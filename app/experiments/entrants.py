"""From the controllers as they were typed to those that play: sweeps and folders are expanded, and files read."""

import dataclasses
import itertools
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from ... import assets
from ...controllers import HUMAN, AgentError
from ...controllers.registry import BUILT_IN, ENTRY_POINTS, controller_class, is_agent_file
from ...engine import Game, GameSource, RollscopeError, load_source
from ...engine.loading import BUNDLED_GAMES
from ...engine.settings import changed
from ..controller_choices import WEIGHTS, ControllerChoice, spelled
from .attachments import Attachment
from .request import BUDGETS, Conditions, is_agent_folder
from .submissions import find_submissions

MAX_CONTROLLERS = 100
MAX_SUBMISSIONS = 1_000  # with their sweeps
AGENT = "agent"


@dataclass(frozen=True)
class Entrant:
    """One controller with one value for each of its settings."""

    label: str
    name: str
    settings: Mapping[str, Any]  # all of them, defaults included
    budget_ms: float | None  # the time that it is held to; None under a budget in iterations or simulated ticks
    files: Mapping[str, str] = field(default_factory=dict)  # digests of its "agent" and its "weights"
    inputs: Mapping[str, str] | None = None  # the identity of each thing that it plays from; format 1 has none
    is_submission: bool = False  # it came from a folder of agents, so no fault of its own stops the experiment
    error: str = ""  # why a submission cannot play at all

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN

    @property
    def thinks_by_the_clock(self) -> bool:
        """Whether its play depends on how fast the machine is."""
        return self.budget_ms is not None and "budget_ms" in self.settings

    def known(self, count: float) -> bool:
        """Whether a count of iterations or simulated ticks is one. A user's agent need not report them."""
        return self.is_built_in or count > 0


def entrants_for(choices: Sequence[ControllerChoice], conditions: Conditions) -> tuple[list[Entrant], tuple[str, ...]]:
    """Also the names of what the folders hold besides agents."""
    folders = {choice.name: find_submissions(Path(choice.name)) for choice in choices if is_agent_folder(choice.name)}
    named = sum(_combinations(choice) for choice in choices if choice.name not in folders)
    submitted = sum(_combinations(each) * len(folders[each.name].agents) for each in choices if each.name in folders)
    for count, limit, kind in ((named, MAX_CONTROLLERS, "controllers"), (submitted, MAX_SUBMISSIONS, "submissions")):
        if count > limit:
            raise RollscopeError(f"These settings make {count:,} {kind}, and the limit is {limit:,}.")
    entrants: list[Entrant] = []
    for choice in choices:
        if choice.name in folders:
            entrants += _submitted(choice, folders[choice.name].agents, conditions, {each.label for each in entrants})
        else:
            entrants += _sweep(choice, conditions)
    return entrants, tuple(name for found in folders.values() for name in found.left_out)


def with_files(
    entrants: Sequence[Entrant], sources: Sequence[GameSource]
) -> tuple[tuple[Entrant, ...], dict[str, dict[str, Attachment]]]:
    """Each with the identity of its files, and those files by its label and their role."""
    read: dict[tuple[str, str], dict[str, Attachment]] = {}  # once for a whole sweep
    identified, attachments = [], {}
    for entrant in entrants:
        key = entrant.name, entrant.settings.get(WEIGHTS) or ""
        try:
            attachments[entrant.label] = read[key] = read.get(key) or _attach(entrant, sources)
        except (RollscopeError, OSError) as error:
            if not entrant.is_submission:
                raise
            entrant = dataclasses.replace(entrant, error=entrant.error or str(error))
        identified.append(_identified(entrant, attachments.get(entrant.label, {})))
    return tuple(identified), attachments


def _combinations(choice: ControllerChoice) -> int:
    return math.prod(map(len, choice.sweep.values()))


def _sweep(choice: ControllerChoice, conditions: Conditions) -> Iterator[Entrant]:
    if choice.name == HUMAN:
        raise RollscopeError(f"An experiment runs by itself, so '{HUMAN}' cannot play in it.")
    for values in itertools.product(*choice.sweep.values()):
        own = dict(zip(choice.sweep, values, strict=True))
        settings = _settings(choice.name, own, conditions)
        shown = [key for key in own if choice.label is None or len(choice.sweep[key]) > 1]
        label = ":".join([choice.label or choice.name, *(f"{key}={spelled(settings[key])}" for key in shown)])
        counts = [settings.get(name, getattr(conditions, name)) for name in ("iterations", "sim_ticks")]
        budget_ms = None if any(counts) and "budget_ms" not in own else settings.get("budget_ms", conditions.budget_ms)
        yield Entrant(label, choice.name, settings, budget_ms)


def _submitted(
    folder: ControllerChoice, agents: Mapping[str, Path], conditions: Conditions, taken: set[str]
) -> list[Entrant]:
    """The folder's settings go to each of its agents. If none can take them, the mistake is not a student's."""
    prefix = folder.label or (Path(folder.name).absolute().name if taken & agents.keys() else "")
    entrants, refusals = [], []
    for name, path in agents.items():
        choice = ControllerChoice(str(path), folder.sweep, f"{prefix}/{name}" if prefix else name)
        try:
            entrants += list(_sweep(choice, conditions))
        except RollscopeError as error:
            entrants.append(Entrant(str(choice.label), choice.name, {}, None, error=str(error)))
            refusals += [] if isinstance(error, AgentError) else [error]
    if folder.sweep and refusals and all(entrant.error for entrant in entrants):
        raise refusals[0]
    return [dataclasses.replace(entrant, is_submission=True) for entrant in entrants]


def _settings(name: str, own: Mapping[str, Any], conditions: Conditions) -> dict[str, Any]:
    """A controller's own budget overrides the experiment's, and one that takes no budget is given none."""
    defaults = controller_class(name).Settings()
    shared = ["budget_ms"] if any(spelled(own.get(key)) != "none" for key in BUDGETS) else BUDGETS
    budget = {key: value for key in shared if (value := getattr(conditions, key)) and hasattr(defaults, key)}
    try:
        return dataclasses.asdict(changed(defaults, budget | dict(own)))
    except RollscopeError as error:
        raise RollscopeError(f"{name}: {error}") from None


def _attach(entrant: Entrant, sources: Sequence[GameSource]) -> dict[str, Attachment]:
    if is_agent_file(entrant.name):
        return {AGENT: Attachment.of_file(Path(entrant.name), is_agent=True), **_chosen_weights(entrant)}
    if not entrant.is_built_in:
        return {
            AGENT: Attachment.of_module(entry_points(group=ENTRY_POINTS)[entrant.name].module),
            **_chosen_weights(entrant),
        }
    if weights := entrant.settings.get(WEIGHTS):
        is_folder = Path(weights).is_dir() and takes_dqn_weights(entrant)
        return _weights_from(Path(weights), sources) if is_folder else {WEIGHTS: Attachment.of_file(Path(weights))}
    bundled = (source for source in sources if source.name in BUNDLED_GAMES and WEIGHTS in entrant.settings)
    shipped = {shipped_role(each): assets.WEIGHTS / f"{entrant.name}-{each.name}.safetensors" for each in bundled}
    return {role: Attachment.of_file(path) for role, path in shipped.items() if path.is_file()}


def takes_dqn_weights(entrant: Entrant) -> bool:
    from ...controllers.dqn import DqnPlay

    return entrant.is_built_in and issubclass(controller_class(entrant.name).Settings, DqnPlay)


def _weights_from(folder: Path, sources: Sequence[GameSource]) -> dict[str, Attachment]:
    """A file for each game and side."""
    from ...controllers.dqn import weights_in

    games = map(load_source, {(source.name, source.rules): source for source in sources}.values())
    sides = (game.side(player) for game in games for player in range(game.players))
    return {side_role(side): Attachment.of_file(weights_in(folder, side)) for side in sides}


def _chosen_weights(agent: Entrant) -> dict[str, Attachment]:
    """The file that an agent's own setting `weights` was given. Its default is found by reading its code."""
    chosen = agent.settings.get(WEIGHTS)
    is_file = isinstance(chosen, str) and os.path.isfile(chosen)  # noqa: PTH113 - it never raises
    if not is_file or chosen == getattr(controller_class(agent.name).Settings(), WEIGHTS):
        return {}
    return {WEIGHTS: Attachment.of_file(Path(str(chosen)))}


def shipped_role(source: GameSource) -> str:
    return f"shipped weights for {source.name}"


def side_role(side: Game) -> str:
    """Two games may share a name."""
    return f"weights for player {side.player or 0} of {side.name} {side.identity[:8]}"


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
