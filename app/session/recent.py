"""Recent games, which are saved as recordings without being asked for."""

import contextlib
import re
import threading
import time
import uuid
import weakref
from dataclasses import dataclass
from pathlib import Path

from ...controllers import HUMAN
from ...engine.files import data_folder
from ...engine.recording import SUFFIX, Branch, History, Recording, save_recording
from ...engine.recording.track import as_move
from ..problems import Problem
from .observers import Break, Observer, Played
from .tick_timer import NEVER

SAVE_EVERY_S = 5.0
MAX_DECISION_BYTES = 10_000_000  # in one game; past this, only its moves are kept
_WAIT_PER_SAVE = 10  # times as long as a save took, so that a very long game is saved less often
_MAX_UNSAVED = 20  # games that wait in memory for room on the disk
_ABANDONED_S = 3600  # the age at which a half-written file can no longer be another window's
_NAME = re.compile(rf"(.+), [0-9a-f]{{8}}{re.escape(SUFFIX)}")


@dataclass(frozen=True)
class Quota:
    """One folder of recent games. Past either limit, its oldest games are deleted."""

    folder: str
    games: int
    size_bytes: int


PEOPLE = Quota("yours", 200, 200_000_000)  # the games in which a person made any move
AGENTS = Quota("agents", 10, 50_000_000)


@dataclass(frozen=True)
class RecentGame:
    path: Path
    title: str
    saved_at: float  # as `time.time` gives it
    size_bytes: int


@dataclass
class _Unsaved:
    history: History
    has_person: bool = False
    due: float = NEVER  # by `time.perf_counter`


class RecentGames:
    """Any thread may call it. It writes on a thread of its own, which lives only while a save is due.

    Each game has a file name that no other has, so windows share the folder without a lock.
    """

    def __init__(self) -> None:
        self.folder = data_folder() / "recent"
        self.problem: Problem | None = None  # why a person's game was not kept, until one is
        self._changed = threading.Condition()
        self._unsaved: dict[Recording, _Unsaved] = {}
        self._paths: weakref.WeakKeyDictionary[Recording, Path] = weakref.WeakKeyDictionary()
        self._interval_s = SAVE_EVERY_S
        self._thread: threading.Thread | None = None

    @property
    def is_saving(self) -> bool:
        return self._thread is not None

    def moved(self, recording: Recording, by_person: bool) -> None:
        """Note a new move. A person's game is saved within seconds, and an agent's at the next `flush`."""
        with self._changed:
            history = recording.snapshot()
            if recording not in self._unsaved:
                self._unsaved[recording] = _Unsaved(history, _has_person(history))
            game = self._unsaved[recording]
            game.history = history
            game.has_person |= by_person
            if game.has_person and game.due == NEVER:
                game.due = time.perf_counter() + self._interval_s
                self._wake()

    def flush(self) -> None:
        """Begin to save all that is unsaved, without waiting for it."""
        with self._changed:
            for game in self._unsaved.values():
                game.due = -NEVER
                self._wake()

    def games(self, quota: Quota) -> list[RecentGame]:
        """Newest first. No file is opened, so a damaged one is listed like the rest."""
        games = []
        with contextlib.suppress(OSError):
            for path in (self.folder / quota.folder).iterdir():
                with contextlib.suppress(OSError):  # another window has just deleted it
                    if name := _NAME.fullmatch(path.name):
                        status = path.stat()
                        games.append(RecentGame(path, name[1], status.st_mtime, status.st_size))
        return sorted(games, key=lambda game: game.saved_at, reverse=True)

    def _wake(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="recent games", daemon=True)
            self._thread.start()
        self._changed.notify()

    def _run(self) -> None:
        while due := self._wait_for_due():
            recording, game = due
            began = time.perf_counter()
            try:
                self._save(recording, game)
            except Exception as error:
                if game.has_person:
                    self._keep_for_retry(recording, game, error)
            if game.has_person:
                self._interval_s = max(SAVE_EVERY_S, _WAIT_PER_SAVE * (time.perf_counter() - began))

    def _wait_for_due(self) -> tuple[Recording, _Unsaved] | None:
        with self._changed:
            while waiting := [recording for recording, game in self._unsaved.items() if game.due != NEVER]:
                first = min(waiting, key=lambda each: (self._unsaved[each].due, not self._unsaved[each].has_person))
                if (wait_s := self._unsaved[first].due - time.perf_counter()) <= 0:
                    return first, self._unsaved.pop(first)
                self._changed.wait(wait_s)
            self._thread = None
            return None

    def _save(self, recording: Recording, game: _Unsaved) -> None:
        quota, earlier = PEOPLE if game.has_person else AGENTS, self._paths.get(recording)
        path = self.folder / quota.folder / (earlier.name if earlier else _new_name(game.history))
        path.parent.mkdir(parents=True, exist_ok=True)
        save_recording(_within_limit(game.history), path)
        self._paths[recording] = path
        if game.has_person:
            self.problem = None
        if earlier and earlier != path:  # a person has taken over an agent's game
            _delete(earlier)
        self._prune(quota, path)

    def _keep_for_retry(self, recording: Recording, game: _Unsaved, error: Exception) -> None:
        self.problem = self.problem or Problem.of(error, "Your game could not be kept among the recent games.")
        with self._changed:
            if len(self._unsaved) < _MAX_UNSAVED:
                self._unsaved.setdefault(recording, _Unsaved(game.history, has_person=True))

    def _prune(self, quota: Quota, newest: Path) -> None:
        size_bytes = 0
        for count, game in enumerate(sorted(self.games(quota), key=lambda game: game.path != newest), 1):
            size_bytes += game.size_bytes
            if game.path != newest and (count > quota.games or size_bytes > quota.size_bytes):
                _delete(game.path)
        for path in newest.parent.glob(f".*.tmp{SUFFIX}"):  # left by a kill during a save
            with contextlib.suppress(OSError):
                if time.time() - path.stat().st_mtime > _ABANDONED_S:
                    path.unlink()


class Autosave(Observer):
    """Keeps a session's games. Without `agents`, it keeps only those in which a person moved."""

    def __init__(self, recent: RecentGames, *, agents: bool = True) -> None:
        self._recent, self._agents = recent, agents
        self._is_wanted = agents

    def played(self, move: Played) -> None:
        self._is_wanted |= move.by_person
        if self._is_wanted:
            self._recent.moved(move.recording, move.by_person)
            if move.after.status != "running":
                self._recent.flush()

    def interrupted(self, reason: Break) -> None:
        if self._is_wanted and reason in (Break.NEW_GAME, Break.CLOSE):
            self._recent.flush()
            self._is_wanted = self._agents


def _has_person(history: History) -> bool:
    return any(span.controller == HUMAN for side in _every_side(history) for span in side.spans)


def _every_side(history: History) -> list[Branch]:
    return [side for branch in history.branches for side in branch.sides]


def _new_name(history: History) -> str:
    parts = (history.game.name, history.game.level, str(history.seed))
    game, level, seed = (re.sub(r"[^\w-]", "-", part)[:24] for part in parts)
    return f"{game}, level {level}, seed {seed}, {uuid.uuid4().hex[:8]}{SUFFIX}"


def _within_limit(history: History) -> History:
    """Search trees are nearly all of a recording, and one long search must not take the room of many games."""
    decisions = (packed for side in _every_side(history) for packed in side.packed_decisions(side.fork_tick))
    if sum(map(len, decisions)) <= MAX_DECISION_BYTES:
        return history
    recording = Recording(history.game, history.seed, history.branch.state_at(0))
    for branch in history.branches:
        if branch.parent is not None:
            recording.switch(branch.parent)
            recording.fork(branch.fork_tick)
        sides = branch.sides
        for tick in range(branch.fork_tick, branch.ticks):
            actions = as_move([history.game.all_actions[side.actions[tick]] for side in sides])
            recording.play(tick, actions, as_move([side.controller_at(tick) or "" for side in sides]))
    recording.switch(history.current)
    return recording.snapshot()


def _delete(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
