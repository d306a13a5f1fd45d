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
from ...engine.opponents import recorded_opponent
from ...engine.recording import Branch, Recording
from ...engine.recording.letters import LETTERS, actions_of, letters_of
from ...engine.state import as_score
from .demonstration import DEMONSTRATORS, OPPONENT, PERSON, Demonstration, Passage, stretch_name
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
    In a two-player game each side has a file of its own, which also holds the other's moves.
    """

    def __init__(self, folder: Path, listener: Listener | None = None, players: Sequence[str] = DEMONSTRATORS) -> None:
        self.folder = Path(folder)
        self.listener = listener
        self.players = tuple(players)
        self.path: Path | None = None  # of the newest file
        self.shown_ticks = 0  # in all its files
        self._side = 0
        self._second: Recorder | None = None  # with two players, it has player 1's file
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
        if recording.game.is_joint and self._side == 0:
            self._note_second(recording)
        branch = recording.branch.sides[self._side]
        tick = branch.ticks - 1
        player = branch.controller_at(tick)
        with self._lock:
            self._follow(recording, branch)
            shown = self._shown.setdefault(recording, set())
            if player not in self.players or self._prefix in shown:
                self.flush()
                return
            shown.add(self._prefix)
            code = branch.actions[tick]
            seen, reply = branch.seen(tick, tick + 1), _replies(branch, tick, tick + 1)
            name = self._store(branch, Passage(player, True, LETTERS[code], branch.score, branch.status, seen, reply))
            self.shown_ticks += 1
        if listener := self.listener:
            before = branch.state_at(tick)
            if reply:
                side = _own_game(branch).against(recorded_opponent(actions_of(reply, branch.game), tick))
                before = side.restore(before.side(self._side).data)
            listener(stretch_name(name, player), before, [branch.game.all_actions[code]])

    def _note_second(self, recording: Recording) -> None:
        second = self._recorder_of(1)
        before = second.shown_ticks
        second.note(recording)
        if second.shown_ticks > before:
            self.shown_ticks, self.path = self.shown_ticks + 1, second.path

    def _recorder_of(self, player: int | None) -> "Recorder":
        if not player:
            return self
        with self._lock:
            second = self._second = self._second or Recorder(self.folder)
            second.folder, second.listener, second.players, second._side = self.folder, self.listener, self.players, 1
            return second

    def reopen(self, demonstration: Demonstration) -> Recording:
        """A demonstration's timeline, on which the moves that it shows count as shown already."""
        recording = demonstration.recording()
        prefixes = prefix_hashes(demonstration.moves, demonstration.replies)
        shown = set(itertools.compress(prefixes, shown_ticks(demonstration)))
        with self._lock:
            player = demonstration.source.split_side()[1] if recording.game.is_joint else 0
            self._recorder_of(player)._shown[recording] = shown
        return recording

    def flush(self) -> None:
        """Save what is waiting, which is at most half a second of play. Any thread may call it."""
        with self._lock:
            if self._waiting:
                self._save(sync=False)
            if self._second:
                self._second.flush()

    def close(self) -> None:
        """Finish the present files. A later move starts another."""
        try:
            self._close_own()
        finally:
            if self._second:
                self._second.close()

    def _close_own(self) -> None:
        with self._lock:
            try:
                self._save(sync=True)
            finally:
                self._writer = None

    def _follow(self, recording: Recording, branch: Branch) -> None:
        if recording is not self._timeline():
            self._timeline, self._branch_number = weakref.ref(recording), -1
        if branch.number != self._branch_number:
            self._branch_number, self._prefix, self._prefix_ticks = branch.number, 0, 0
            self._close_own()
        moves, replies = branch.actions[self._prefix_ticks :], _replies(branch, self._prefix_ticks, branch.ticks)
        for prefix in prefix_hashes(letters_of(moves.tolist()), replies, self._prefix):
            self._prefix = prefix
        self._prefix_ticks = branch.ticks

    def _store(self, branch: Branch, move: Passage) -> str:
        """Add the branch's last move to its file, and return the demonstration's name."""
        tick = branch.ticks - 1
        if self._writer is None:
            self._new_writer = functools.partial(
                Writer, self.folder, _own_game(branch), branch.seed, first_seen=branch.state_at(0).seen()
            )
            self._writer = self._begin_file([*_leading_up(branch, 0, tick), move])
        else:
            self._waiting += _leading_up(branch, self._stored_ticks, tick)
            if self._waiting and self._waiting[-1].shown and self._waiting[-1].player == move.player:
                earlier = self._waiting.pop()
                joined = {part: getattr(earlier, part) + getattr(move, part) for part in ("moves", "seen", "replies")}
                move = dataclasses.replace(move, **joined)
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
    """Have a program play one game into a new file in `folder`. `player` is its label. `max_ticks` cuts it short.

    `game` may be one side of a two-player game, with or without an opponent.
    """
    if (
        not player.strip()
        or (game.opponent and player == OPPONENT)
        or PERSON in map(str.strip, re.split(r"[:,/\\]", player.casefold()))
    ):
        raise RollscopeError(f"A program's play needs a label of its own, which '{player}' is not.")
    if max_ticks is not None and max_ticks < 1:
        raise RollscopeError(f"A demonstration needs at least one tick, not {max_ticks}.")
    recorder, marked = Recorder(folder, players=[player]), None
    recording = Recording(game.whole() if game.opponent else game, seed)
    state = game.start(seed) if game.opponent else recording.branch.state_at(0)
    episode = play_episode(state, lambda state: decide(state.copy()))
    with contextlib.closing(recorder):
        for move in itertools.islice(episode, max_ticks):
            if game.opponent:
                recording.play(move.tick, state.last_actions, (player, OPPONENT)[:: -1 if game.player else 1])
            else:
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
            seen, replies = branch.seen(first, last), _replies(branch, first, last)
            passages.append(Passage(player, False, moves, as_score(branch.scores[last]), "running", seen, replies))
    return passages


def _own_game(branch: Branch) -> Game:
    return branch.game.side(branch.player) if branch.game.is_joint else branch.game


def _replies(branch: Branch, start: int, end: int) -> str:
    """The other player's moves of ticks `start` to `end - 1`, if the branch has them."""
    return letters_of(branch.sides[1 - branch.player].actions[start:end].tolist()) if branch.game.is_joint else ""


def _cannot_save(place: Path, error: OSError) -> RollscopeError:
    reason = f"{error.strerror}." if error.strerror else error
    return RollscopeError(f"The demonstration cannot be saved in {place}: {reason}")
