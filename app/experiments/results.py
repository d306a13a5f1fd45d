"""A folder of results.

`journal.jsonl` holds the results: one line for each episode, appended as it ends. `episodes.csv` follows it and is made
again from it, so a kill between the two, or a spreadsheet that saves over the CSV, loses nothing.
"""

import contextlib
import csv
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, Literal, TextIO

import msgspec
import numpy as np

from ...engine import Game, GameSource, RollscopeError, load_source
from ...engine.files import read_text, replacing
from ...engine.recording import Recording
from ...engine.stored import DAMAGE
from ...engine.tables import cell
from ...engine.vgdl.files import MAX_FILE_BYTES
from . import outputs
from .episodes import ACTION_SYMBOLS, STATUSES, Outcome
from .experiment import Experiment, locate_games
from .folders import damaged, locked, read_record, refusal, refuse_to_replace, write_record
from .journal import Journal, stopping_at
from .machine import VERSION, describe_run
from .plans import experiment_from, first_difference, plan_of
from .request import Request

RECORD, JOURNAL, EPISODES = "experiment.json", "journal.jsonl", "episodes.csv"
REPORT_FILES = ("summary.csv", "comparisons.csv", "report.md", "tables.tex", "win-rates*.png", "scores*.png")
COLUMNS = (
    *("game", "level", "controller", "seed", "status", "score", "ticks"),
    *("iterations", "simulated_ticks", "crashed", "overruns", "slowest_ms", "error", "repeat", "episode"),
)
WIN, LOSS, CRASH, OVERRUN = range(1, 1 + len(STATUSES))  # 0 is an episode that has not been played
FIGURES = np.dtype(
    [("status", "i1"), ("ticks", "i4"), ("overruns", "i4"), ("score", "f8"), ("iterations", "i8"), ("offset", "i8")]
)


class ExperimentResults:
    """What has been played so far. In memory it takes 33 bytes an episode; the rest is read when it is wanted."""

    def __init__(self, folder: Path, experiment: Experiment, record: dict[str, Any]) -> None:
        self.folder = folder
        self.experiment = experiment
        self.record = record
        self.figures = np.zeros(experiment.size, FIGURES)
        self.played = 0
        self._read_journal()

    @classmethod
    def read(cls, folder: Path, expected: Experiment | None = None) -> "ExperimentResults":
        """The results in a folder, which another process may be adding to. This changes nothing and runs no agent."""
        if not (folder / RECORD).is_file():
            raise RollscopeError(f"{folder} holds no experiment: it has no {RECORD}.")
        record = read_record(folder / RECORD)
        stored = experiment_from(record, folder / RECORD)
        if expected and (difference := first_difference(stored, expected, record)):
            raise refusal(folder, difference)
        return cls(folder, expected or stored, record)

    @classmethod
    @contextlib.contextmanager
    def claim(cls, folder: Path, experiment: Experiment, request: Request) -> Iterator["ExperimentResults"]:
        """Start `experiment` in a folder or take it up again, and hold the folder meanwhile."""
        with locked(folder):
            if (folder / RECORD).exists():
                results = cls.read(folder, experiment)
            else:
                refuse_to_replace(folder, JOURNAL, EPISODES, *REPORT_FILES)
                record = {"rollscope": VERSION, **plan_of(experiment), "request": request.as_data(), "sittings": []}
                results = cls(folder, experiment, record)
            if results.record["rollscope"] != VERSION and not results.is_complete:
                raise refusal(folder, f"Rollscope {results.record['rollscope']} began it, and this is {VERSION}")
            yield results

    @property
    def is_complete(self) -> bool:
        return self.played == self.experiment.size

    @property
    def cube(self) -> np.ndarray:
        """`figures` as [repeat, level, controller]."""
        return self.figures.reshape(self.experiment.shape)

    def missing(self) -> Iterator[int]:
        status = self.figures["status"]
        return (number for number in range(len(status)) if not status[number])

    def outcome(self, number: int) -> Outcome:
        if not 0 <= number < len(self.figures) or not self.figures["status"][number]:
            raise RollscopeError(f"Episode {number} has not been played in {self.folder}.")
        with (self.folder / JOURNAL).open("rb") as journal:
            return self._outcome_at(journal, number)

    def describe_crashes(self) -> str:
        """How many there were, with the first one's traceback. It is empty if there were none."""
        crashes = np.flatnonzero(self.figures["status"] == CRASH)
        if not len(crashes):
            return ""
        first = self.outcome(int(crashes[0]))
        level, entrant, _, _ = self.experiment.episode(first.episode)
        return (
            f"Crashes: {len(crashes):,}. The first was {entrant.label} at tick {first.ticks} of {level.game}, in "
            f"episode {first.episode}.\n{first.error}\n{first.traceback}"
        )

    def recording(self, number: int) -> Recording:
        """An episode played again from its seed and actions, and checked against its result."""
        outcome = self.outcome(number)
        level, entrant, _, seed = self.experiment.episode(number)
        game = self._game_with_images(level.source)
        if outcome.actions.strip(ACTION_SYMBOLS[: len(game.all_actions)]):
            raise damaged(self.folder / JOURNAL)
        recording = Recording.of_actions(game, seed, map(ACTION_SYMBOLS.index, outcome.actions), entrant.name)
        end = recording.branch
        is_exact = outcome.score is None or (end.status, end.score) == (outcome.status, outcome.score)
        if not is_exact or end.ticks != outcome.ticks:
            raise RollscopeError(f"Episode {number} does not replay to its result. {JOURNAL} or {RECORD} was changed.")
        return recording

    @contextlib.contextmanager
    def adding(self, workers: dict[str, Any]) -> Iterator[Callable[[Outcome], None]]:
        """Yield a function that stores an outcome. The record notes this run and its workers."""
        self.record["sittings"].append(describe_run(self.played, workers))
        write_record(self.folder / RECORD, self.record)
        self.write_episodes()
        with contextlib.closing(Journal(self.folder / JOURNAL, self._journal_bytes)) as journal:

            def add(outcome: Outcome) -> None:
                line = json.dumps(vars(outcome), separators=(",", ":")).encode() + b"\n"
                journal.append(line)
                self._note(outcome, len(line))
                journal.check()
                self._append_row(outcome)

            yield add

    def write_episodes(self) -> None:
        """Make `episodes.csv` afresh, in the order of the episodes' numbers, now or once it is no longer in use."""
        outputs.write(self.folder / EPISODES, self._replace_episodes)

    def _game_with_images(self, source: GameSource) -> Game:
        """Results hold no images. They are found beside the game's file, if that is still there with the same rules."""
        request = self.record["request"]
        with contextlib.suppress(OSError, *DAMAGE):
            named = tuple(game for game in request["games"] if Path(game).stem == source.name)
            for path in map(Path, locate_games(named, request.get("gvgai"))):
                if path.is_file() and read_text(path, MAX_FILE_BYTES) == source.rules:
                    return load_source(source, path=path)
        return load_source(source)

    def _append_row(self, outcome: Outcome) -> None:
        """The file is closed between rows, so that a spreadsheet can open it."""
        path = self.folder / EPISODES
        if not outputs.is_waiting(path):
            with stopping_at(path):
                try:
                    with _open_csv(path, "a") as table:
                        csv.writer(table).writerow(map(cell, self._row(outcome)))
                except PermissionError:
                    outputs.put_off(path, self._replace_episodes)

    def _replace_episodes(self) -> None:
        if not (self.folder / JOURNAL).exists():
            (self.folder / JOURNAL).touch()
        with (
            replacing(self.folder / EPISODES) as temporary,
            _open_csv(temporary, "w") as table,
            (self.folder / JOURNAL).open("rb") as journal,
        ):
            rows = csv.writer(table)
            rows.writerow(COLUMNS)
            for number in np.flatnonzero(self.figures["status"]):
                rows.writerow(map(cell, self._row(self._outcome_at(journal, int(number)))))

    def _row(self, outcome: Outcome) -> tuple[Any, ...]:
        """Times are left out under an iteration budget, so that the rows are the same on every machine."""
        level, entrant, repeat, seed = self.experiment.episode(outcome.episode)
        counts = outcome.iterations, outcome.simulated_ticks
        is_timed = entrant.budget_ms is not None and (outcome.ticks or outcome.slowest_ms)
        return (
            *(level.game, level.source.level, entrant.label, seed, outcome.status, outcome.score, outcome.ticks),
            *(round(n / outcome.ticks, 1) if outcome.ticks and entrant.known(n) else None for n in counts),
            int(outcome.status == "crash"),
            outcome.overruns,
            outcome.slowest_ms if is_timed else None,
            outcome.error,
            repeat,
            outcome.episode,
        )

    def _read_journal(self) -> None:
        """A line that cannot be read counts as not played, so its episode is played again."""
        self._journal_bytes = 0
        with contextlib.suppress(FileNotFoundError), (self.folder / JOURNAL).open("rb") as journal:
            for line in journal:
                if not line.endswith(b"\n"):
                    break
                outcome = self._parse(line)
                if outcome is None or self.figures["status"][outcome.episode]:
                    self._journal_bytes += len(line)
                else:
                    self._note(outcome, len(line))

    def _note(self, outcome: Outcome, size: int) -> None:
        score = np.nan if outcome.score is None else outcome.score
        status = 1 + STATUSES.index(outcome.status)
        figures = (status, outcome.ticks, outcome.overruns, score, outcome.iterations, self._journal_bytes)
        self.figures[outcome.episode] = figures
        self._journal_bytes += size
        self.played += 1

    def _outcome_at(self, journal: BinaryIO, number: int) -> Outcome:
        journal.seek(self.figures["offset"][number])
        outcome = self._parse(journal.readline())
        if outcome is None or outcome.episode != number:
            raise damaged(self.folder / JOURNAL)
        return outcome

    def _parse(self, line: bytes) -> Outcome | None:
        try:
            outcome = msgspec.convert(json.loads(line), Outcome)
        except DAMAGE:
            return None
        is_sound = (
            0 <= outcome.episode < len(self.figures)
            and outcome.status in STATUSES
            and (outcome.score is not None) == (outcome.status in ("win", "loss"))
            and max(abs(outcome.score or 0), abs(outcome.iterations), abs(outcome.simulated_ticks)) < 2**63
            and 0 <= outcome.overruns <= outcome.ticks + 1 == len(outcome.actions) + 1
            and not outcome.actions.strip(ACTION_SYMBOLS)
        )
        return outcome if is_sound else None


def _open_csv(path: Path, mode: Literal["a", "w"]) -> TextIO:
    return path.open(mode, encoding="utf-8", errors="replace", newline="")
