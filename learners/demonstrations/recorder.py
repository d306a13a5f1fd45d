"""Turning play on a timeline into demonstrations, as it happens."""

import contextlib
import dataclasses
import functools
import itertools
import re
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path

from ...engine import Decision, Game, RollscopeError, State, play_episode
from ...engine.recording import Branch, Recording
from ...engine.recording.letters import LETTERS, letters_of
from ...engine.state import as_score
from .demonstration import DEMONSTRATORS, PERSON, Demonstration, Passage, stretch_name
from .library import Library
from .repeats import prefix_hashes, shown_ticks
from .storage import Writer, read_demonstration

Listener = Callable[[str, State, Sequence[str]], object]
"""Takes a `Stretch` of one tick, as it is played."""

SAVE_EVERY_S = 0.5
WAIT_FOR_FILE_S = 5.0  # while another program keeps it from being written to


class Recorder:
    """Records the moves of `players`. Others' moves are stored only as far as they lead to a recorded one.

    A file follows one branch of a timeline, so nothing is ever spliced: playing on from the past leaves the file as it
    is, and starts another. A move that this timeline has already shown after the very same moves is not shown again.
    """

    def __init__(self, folder: Path, listener: Listener | None = None, players: Sequence[str] = DEMONSTRATORS) -> None:
        self.folder = Path(folder)
        self.listener = listener
        self.players = tuple(players)
        self.path: Path | None = None  # of the newest file
        self.shown_ticks = 0  # in all its files
        self._lock = threading.RLock()
        self._timeline: Callable[[], Recording | None] = lambda: None
        # For each move that has been shown on a timeline, a hash of the moves up to it.
        self._shown: weakref.WeakKeyDictionary[Recording, set[int]] = weakref.WeakKeyDictionary()
        self._branch_number = -1
        self._prefix, self._prefix_ticks = 0, 0  # that hash, for the start of the branch
        self._writer: Writer | None = None
        self._stored_ticks = 0  # in the file or waiting for it
        self._written: list[Passage] = []
        self._waiting: list[Passage] = []
        self._new_writer: Callable[[list[Passage]], Writer] | None = None  # for the same game and seed
        self._written_at = 0.0
        self._saved_at = 0.0

    def note(self, recording: Recording) -> None:
        """Consider the move that has just been played. Moves that are not noted are never shown."""
        branch = recording.branch
        tick = branch.ticks - 1
        player = branch.controller_at(tick)
        with self._lock:
            self._follow(recording)
            shown = self._shown.setdefault(recording, set())
            if player not in self.players or self._prefix in shown:
                self.flush()
                return
            shown.add(self._prefix)
            code = branch.actions[tick]
            name = self._store(
                branch, Passage(player, True, LETTERS[code], branch.score, branch.status, branch.seen(tick, tick + 1))
            )
            self.shown_ticks += 1
        if listener := self.listener:
            listener(stretch_name(name, player), branch.state_at(tick), [branch.game.all_actions[code]])

    def reopen(self, demonstration: Demonstration) -> Recording:
        """A demonstration's timeline, on which the moves that it shows count as shown already."""
        recording = demonstration.recording()
        shown = set(itertools.compress(prefix_hashes(demonstration.moves), shown_ticks(demonstration)))
        with self._lock:
            self._shown[recording] = shown
        return recording

    def flush(self) -> None:
        """Save what is waiting, which is at most half a second of play. Any thread may call it."""
        with self._lock:
            if self._waiting:
                self._save(sync=False)

    def close(self) -> None:
        """Finish the present file. A later move starts another."""
        with self._lock:
            try:
                self._save(sync=True)
            finally:
                self._writer = None

    def _follow(self, recording: Recording) -> None:
        branch = recording.branch
        if recording is not self._timeline():
            self._timeline, self._branch_number = weakref.ref(recording), -1
        if branch.number != self._branch_number:
            self._branch_number, self._prefix, self._prefix_ticks = branch.number, 0, 0
            self.close()
        for prefix in prefix_hashes(letters_of(branch.actions[self._prefix_ticks :].tolist()), self._prefix):
            self._prefix = prefix
        self._prefix_ticks = branch.ticks

    def _store(self, branch: Branch, move: Passage) -> str:
        """Add the branch's last move to its file, and return the demonstration's name."""
        tick = branch.ticks - 1
        if self._writer is None:
            self._new_writer = functools.partial(
                Writer, self.folder, branch.game, branch.seed, first_seen=branch.state_at(0).seen()
            )
            self._writer = self._begin_file([*_leading_up(branch, 0, tick), move])
        else:
            self._waiting += _leading_up(branch, self._stored_ticks, tick)
            if self._waiting and self._waiting[-1].shown and self._waiting[-1].player == move.player:
                earlier = self._waiting.pop()
                move = dataclasses.replace(move, moves=earlier.moves + move.moves, seen=earlier.seen + move.seen)
            self._waiting.append(move)
        name, self._stored_ticks = self._writer.name, branch.ticks
        if branch.status != "running":
            self.close()
        elif time.perf_counter() - self._saved_at >= SAVE_EVERY_S:
            self.flush()
        return name

    def _begin_file(self, passages: list[Passage]) -> Writer:
        assert self._new_writer is not None
        try:
            writer = self._new_writer(passages)
        except OSError as error:
            raise _cannot_save(self.folder, error) from None
        self.path, self._written = writer.path, passages
        self._saved_at = self._written_at = time.perf_counter()
        return writer

    def _save(self, sync: bool) -> None:
        waiting, self._waiting, self._saved_at = self._waiting, [], time.perf_counter()
        if self._writer is None:
            return
        try:
            self._writer.append(waiting, sync)
            self._written += waiting
            self._written_at = self._saved_at
        except PermissionError:  # Windows says so while another program has the file open
            if not sync and self._saved_at - self._written_at < WAIT_FOR_FILE_S:
                self._waiting = waiting
            elif waiting:
                self._writer = None  # in case the new file fails too
                self._writer = self._begin_file(self._written + waiting)
        except FileNotFoundError:  # it was deleted while it was being played
            self._writer = None
        except OSError as error:
            path, self._writer = self._writer.path, None
            raise _cannot_save(path, error) from None


def record_game(
    game: Game,
    seed: int,
    decide: Callable[[State], Decision],
    player: str,
    folder: Path,
    max_ticks: int | None = None,
    included: bool = True,
) -> Demonstration:
    """Have a program play one game into a new file in `folder`. `player` is its label. `max_ticks` cuts it short."""
    if not player.strip() or PERSON in map(str.strip, re.split(r"[:,/\\]", player.casefold())):
        raise RollscopeError(f"A program's play needs a label of its own, which '{player}' is not.")
    if max_ticks is not None and max_ticks < 1:
        raise RollscopeError(f"A demonstration needs at least one tick, not {max_ticks}.")
    recorder, recording, marked = Recorder(folder, players=[player]), Recording(game, seed), None
    episode = play_episode(recording.branch.state_at(0), lambda state: decide(state.copy()))
    with contextlib.closing(recorder):
        for move in itertools.islice(episode, max_ticks):
            recording.play(move.tick, move.decision.action, player)
            recorder.note(recording)
            if not included and recorder.path and recorder.path != marked:
                Library(folder).include(marked := recorder.path, False)
    assert recorder.path is not None
    return read_demonstration(recorder.path)


def _leading_up(branch: Branch, start: int, end: int) -> list[Passage]:
    """The moves of ticks `start` to `end - 1`, not to be shown."""
    if start == end:
        return []
    passages = []
    for span in branch.spans:
        first, last = max(span.start, start), min(span.end, end)
        if first < last:
            moves = letters_of(branch.actions[first:last].tolist())
            player = Path(span.controller).name  # a user's agent is called by its path, which is not for sharing
            passages.append(
                Passage(player, False, moves, as_score(branch.scores[last]), "running", branch.seen(first, last))
            )
    return passages


def _cannot_save(place: Path, error: OSError) -> RollscopeError:
    reason = f"{error.strerror}." if error.strerror else error
    return RollscopeError(f"The demonstration cannot be saved in {place}: {reason}")
