"""A folder of results.

`journal.jsonl` holds the results: one line for each episode or match, appended as it ends. `episodes.csv` follows it
and is made again from it, so a kill between the two, or a spreadsheet that saves over the CSV, loses nothing.
"""

import contextlib
import csv
import itertools
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from ...engine import Action, Game, GameSource, RollscopeError, load_source
from ...engine.errors import unknown
from ...engine.files import read_text
from ...engine.recording import Recording
from ...engine.stored import DAMAGE
from ...engine.tables import cell, write_csv
from ...engine.vgdl.files import MAX_FILE_BYTES
from . import outputs
from .episodes import ACTION_SYMBOLS, STATUSES, Outcome
from .experiment import Experiment, locate_games
from .folders import damaged, locked, read_record, refusal, refuse_to_replace, write_record
from .growth import Numbering
from .journal import Journal, stopping_at
from .machine import VERSION, describe_run, fact
from .plans import FORMAT, changed_controllers, experiment_from, plan_of, why_not_part
from .request import Request

RECORD, JOURNAL, EPISODES = "experiment.json", "journal.jsonl", "episodes.csv"
REPORT_FILES = ("summary.csv", "comparisons.csv", "report.md", "tables.tex", "win-rates*.png", "scores*.png")
FILES_SINCE_FORMAT_3 = (
    *("levels.csv", "leaderboard.csv", "leaderboard.html", "cross-table.csv", "students/*/index.html"),
    *("win-rates*.svg", "win-rates*.pdf", "scores*.svg", "scores*.pdf"),
)
COLUMNS = (
    *("game", "level", "controller", "seed", "status", "score", "ticks", "iterations", "simulated_ticks"),
    *("crashed", "overruns", "slowest_ms", "error", "repeat", "episode", "cpu_share"),
)
MATCH_COLUMNS = ("player", "opponent", "opponent_status", "opponent_score", "opponent_episode")
WIN, LOSS, CRASH, OVERRUN = range(1, 1 + len(STATUSES))  # 0 is an episode that has not been played
FIGURES = np.dtype(
    [
        *[("status", "i1"), ("ticks", "i4"), ("overruns", "i4"), ("score", "f8"), ("iterations", "i8")],
        *[("simulated_ticks", "i8"), ("seconds", "f4"), ("cpu_share", "f4"), ("offset", "i8")],
    ]
)


class ExperimentResults:
    """What has been played so far. In memory it takes 49 bytes an episode; the rest is read when it is wanted."""

    def __init__(
        self, folder: Path, experiment: Experiment, record: dict[str, Any], earlier_plans: Sequence[Numbering] = ()
    ) -> None:
        self.folder = folder
        self.experiment = experiment
        self.record = record
        self.figures = np.zeros(experiment.size, FIGURES)
        self.played = 0
        self._earlier_plans = earlier_plans
        self._is_plan_stored = False
        self._read_journal()

    @classmethod
    def read(
        cls, folder: Path, expected: Experiment | None = None, redo: Collection[str] | None = None
    ) -> "ExperimentResults":
        """The results in a folder, which another process may be adding to. This changes nothing and runs no agent.

        They are taken as part of `expected`, which may be larger. The episodes of the controllers in `redo` are left
        out, or if it is empty, those of the controllers that have changed or gone.
        """
        if not (folder / RECORD).is_file():
            raise RollscopeError(f"{folder} holds no experiment: it has no {RECORD}.")
        record = read_record(folder / RECORD, FORMAT)
        stored, earlier = experiment_from(record, folder / RECORD)
        if expected is None:
            return cls(folder, stored, record, earlier)
        labels = [entrant.label for entrant in stored.entrants]
        for label in set(redo or ()).difference(labels):
            raise unknown("controller", label, labels)
        redone = () if redo is None else redo or changed_controllers(stored, expected, record)
        if difference := why_not_part(stored, expected, record, redone):
            raise refusal(folder, difference)
        moves = Numbering.between(stored, expected, redone)
        is_renumbered = moves != Numbering.between(expected, expected)
        results = cls(
            folder, expected, record, [*(e.then(moves) for e in earlier), moves] if is_renumbered else earlier
        )
        results._is_plan_stored = (
            not is_renumbered and stored.size == expected.size and record["format"] == FORMAT.version
        )
        return results

    @classmethod
    @contextlib.contextmanager
    def claim(
        cls, folder: Path, experiment: Experiment, request: Request, redo: Collection[str] | None = None
    ) -> Iterator["ExperimentResults"]:
        """Start `experiment` in a folder, take it up again or grow it, and hold the folder meanwhile."""
        with locked(folder):
            if (folder / RECORD).exists():
                results = cls.read(folder, experiment, redo)
                if results.record["format"] < 3:
                    refuse_to_replace(folder, *FILES_SINCE_FORMAT_3)
            else:
                refuse_to_replace(folder, JOURNAL, EPISODES, *REPORT_FILES, *FILES_SINCE_FORMAT_3)
                results = cls(folder, experiment, {"rollscope": VERSION, "sittings": []})
            if not results._is_plan_stored:
                plans = {"request": request.as_data(), "earlier_plans": results._earlier_plans}
                results.record |= {"format": FORMAT.version, **plan_of(experiment), **plans}
            yield results

    @property
    def versions(self) -> list[str]:
        """Those of Rollscope that began it and added to it, in order."""
        later = (version for run in self.record.get("sittings", ()) if (version := fact(run, "versions", "rollscope")))
        return [version for version, _ in itertools.groupby([self.record.get("rollscope", VERSION), *later])]

    @property
    def columns(self) -> tuple[str, ...]:
        return (*COLUMNS, *(MATCH_COLUMNS if self.experiment.players > 1 else ()), *setting_columns(self.experiment))

    @property
    def is_complete(self) -> bool:
        return self.played == self.experiment.size

    @property
    def cube(self) -> np.ndarray:
        """`figures` as [repeat, level, controller]. In a round robin each side and opponent is a repeat of its own."""
        return self.figures.reshape(self.experiment.shape)

    def missing(self) -> Iterator[int]:
        """Of a match, only player 0's episode is given."""
        status, schedule = self.figures["status"], self.experiment.schedule
        return (number for number in range(len(status)) if not status[number] and not schedule.fixture(number).player)

    def outcome(self, number: int) -> Outcome:
        if not 0 <= number < len(self.figures) or not self.figures["status"][number]:
            raise RollscopeError(f"Episode {number} has not been played in {self.folder}.")
        with (self.folder / JOURNAL).open("rb") as journal:
            return self._outcome_at(journal, number)

    def outcomes(self, numbers: Iterable[int]) -> Iterator[Outcome]:
        """Of episodes that have been played."""
        if self.played:
            with (self.folder / JOURNAL).open("rb") as journal:
                yield from (self._outcome_at(journal, int(number)) for number in numbers)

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

    def recording(self, number: int, hide_classmate: bool = False) -> Recording:
        """An episode's game, played again from its seed and actions, and checked against its result."""
        outcomes = [self.outcome(each) for each in self.experiment.schedule.match(number)]
        level, _, _, seed = self.experiment.episode(number)
        game, ticks = self._game_with_images(level.source), max(outcome.ticks for outcome in outcomes)
        names, moves = [], []
        for outcome in outcomes:
            if outcome.actions.strip(ACTION_SYMBOLS[: len(game.all_actions)]):
                raise damaged(self.folder / JOURNAL)
            entrant = self.experiment.episode(outcome.episode).entrant
            is_hidden = hide_classmate and outcome.episode != number
            names.append(entrant.name if not entrant.is_submission else "opponent" if is_hidden else entrant.label)
            actions = [game.all_actions[ACTION_SYMBOLS.index(symbol)] for symbol in outcome.actions]
            moves.append(actions + [Action.NIL] * (ticks - outcome.ticks))  # after it failed
        recording = Recording(game, seed)
        for tick, move in enumerate(zip(*moves, strict=True)):
            recording.play(tick, *((move, names) if game.is_joint else (move[0], names[0])))
        results = zip(outcomes, recording.branch.results, strict=True)
        if any(each.score is not None and (each.score, each.status) != result for each, result in results):
            raise RollscopeError(f"Episode {number} does not replay to its result. {JOURNAL} or {RECORD} was changed.")
        return recording

    @contextlib.contextmanager
    def adding(self, workers: dict[str, Any]) -> Iterator[Callable[[Outcome], None]]:
        """Yield a function that stores an outcome. The record notes this run and its workers."""
        self.record["sittings"].append(describe_run(self.played, workers))
        self._write_record()
        self.write_episodes()
        with contextlib.closing(Journal(self.folder / JOURNAL, self._journal_bytes)) as journal:

            def add(outcome: Outcome) -> None:
                outcome.plan = len(self._earlier_plans)
                line = json.dumps(outcome, default=_as_stored, separators=(",", ":")).encode() + b"\n"
                journal.append(line)
                self._note(outcome, len(line))
                journal.check()
                self._append_rows(outcome)

            yield add

    def store_plan(self) -> None:
        """Record a change of plan that needs no episode to be played."""
        if not self._is_plan_stored:
            self._write_record()

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The values of `columns` for each episode that has been played, in order."""
        for outcome in self.outcomes(np.flatnonzero(self.figures["status"])):
            yield self._row(outcome)

    def write_episodes(self) -> None:
        """Make `episodes.csv` afresh, in the order of the episodes' numbers, now or once it is no longer in use."""
        outputs.write(self.folder / EPISODES, self._replace_episodes)

    def opposition(self, number: int) -> tuple[Any, ...]:
        """An episode's values of MATCH_COLUMNS. In a one-player game there are none."""
        if self.experiment.players == 1:
            return ()
        schedule = self.experiment.schedule
        fixture, other = schedule.fixture(number), schedule.other_side(number)
        status, score = self.figures[["status", "score"]][other].item()
        label = self.experiment.entrants[fixture.opponent].label
        return fixture.player, label, STATUSES[status - 1], None if np.isnan(score) else int(score), other

    def _write_record(self) -> None:
        write_record(self.folder / RECORD, self.record, FORMAT, can_wait=self._is_plan_stored)
        self._is_plan_stored = True

    def _game_with_images(self, source: GameSource) -> Game:
        """Results hold no images. They are found beside the game's file, if that is still there with the same rules."""
        request = self.record["request"]
        with contextlib.suppress(OSError, *DAMAGE):
            named = tuple(game for game in request["games"] if Path(game).stem == source.name)
            for path in map(Path, locate_games(named, request.get("gvgai"))):
                if path.is_file() and read_text(path, MAX_FILE_BYTES) == source.rules:
                    return load_source(source, path=path)
        return load_source(source)

    def _append_rows(self, outcome: Outcome) -> None:
        """The file is closed between rows, so that a spreadsheet can open it."""
        path = self.folder / EPISODES
        if not outputs.is_waiting(path):
            with stopping_at(path):
                try:
                    with path.open("a", encoding="utf-8", errors="replace", newline="") as table:
                        csv.writer(table).writerows(map(cell, self._row(each)) for each in outcome.sides)
                except PermissionError:
                    outputs.put_off(path, self._replace_episodes)

    def _replace_episodes(self) -> None:
        if not (self.folder / JOURNAL).exists():
            (self.folder / JOURNAL).touch()
        write_csv(self.folder / EPISODES, self.columns, self.rows())

    def _row(self, outcome: Outcome) -> tuple[Any, ...]:
        """Times are left out under a counted budget, so that the rows are the same on every machine."""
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
            outcome.cpu_share,
            *self.opposition(outcome.episode),
            *map(entrant.settings.get, self.experiment.swept_settings),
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

    def _note(self, line: Outcome, size: int) -> None:
        for outcome in line.sides:
            score = np.nan if outcome.score is None else outcome.score
            status = 1 + STATUSES.index(outcome.status)
            counts = outcome.ticks, outcome.overruns, score, outcome.iterations, outcome.simulated_ticks
            share = np.nan if outcome.cpu_share is None else outcome.cpu_share
            self.figures[outcome.episode] = (status, *counts, outcome.seconds, share, self._journal_bytes)
            self.played += 1
        self._journal_bytes += size

    def _outcome_at(self, journal: BinaryIO, number: int) -> Outcome:
        journal.seek(self.figures["offset"][number])
        line = self._parse(journal.readline())
        for outcome in line.sides if line else ():
            if outcome.episode == number:
                return outcome
        raise damaged(self.folder / JOURNAL)

    def _parse(self, text: bytes) -> Outcome | None:
        try:
            line = msgspec.convert(json.loads(text), Outcome)
        except DAMAGE:
            return None
        if 0 <= line.plan < len(self._earlier_plans):
            for outcome in line.sides:
                number = self._earlier_plans[line.plan].present(outcome.episode, self.experiment)
                outcome.episode = -1 if number is None else number
            line.plan = len(self._earlier_plans)
        is_sound = (
            0 <= line.episode < len(self.figures)
            and line.plan == len(self._earlier_plans)
            and tuple(outcome.episode for outcome in line.sides) == self.experiment.schedule.match(line.episode)
            and all(_is_sound(outcome, may_be_forfeit=line.second is not None) for outcome in line.sides)
        )
        return line if is_sound else None


def _is_sound(outcome: Outcome, may_be_forfeit: bool) -> bool:
    has_score = outcome.score is not None
    return (
        outcome.status in STATUSES
        and (has_score == (outcome.status in ("win", "loss")) or (may_be_forfeit and outcome.status == "win"))
        and max(abs(outcome.score or 0), abs(outcome.iterations), abs(outcome.simulated_ticks)) < 2**63
        and 0 <= outcome.overruns <= outcome.ticks + 1 == len(outcome.actions) + 1
        and not outcome.actions.strip(ACTION_SYMBOLS)
    )


def _as_stored(outcome: Outcome) -> dict[str, Any]:
    return {name: value for name, value in vars(outcome).items() if name != "second" or value}


def setting_columns(experiment: Experiment, taken: Collection[str] = ()) -> list[str]:
    """The headings of the swept settings. One that another column has, such as `iterations`, gets a prefix."""
    return [
        f"setting_{name}" if name in {*taken, *COLUMNS, *MATCH_COLUMNS} else name for name in experiment.swept_settings
    ]
