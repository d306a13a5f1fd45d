"""Recording files: a ZIP archive of the moves, the decisions and the game's images. docs/formats.md describes it.

No state is stored. Opening a file plays its moves again and checks that every branch ends as it did. A
Gymnasium environment's holds what was seen in each tick, so opening it does not run the environment.
"""

import functools
import hashlib
import io
import itertools
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PureWindowsPath

from ..capabilities import SPRITES
from ..decision import Decision
from ..drawing import images
from ..errors import RollscopeError
from ..files import data_folder, require_file, saving
from ..game import Game
from ..loading import load_source
from ..state import State
from ..stored import naming
from .branch import Branch
from .letters import actions_of, letters_of
from .manifest import FORMAT, Manifest, StoredBranch, StoredSide, check_limit, parse
from .packing import unpack
from .system_maths import PlaysDifferently, replay_either_way
from .timeline import History, Recording
from .track import as_move

SUFFIX = ".rollscope"
MAX_FILE_BYTES = 1_000_000_000
MAX_MANIFEST_BYTES = 64_000_000
MAX_IMAGE_BYTES = 80_000_000  # room for the largest picture that is kept, for every type that a game can have
MAX_WEIGHTS = 100_000_000  # numbers in all decisions' tables of weights, which are kept unpacked

_MANIFEST, _DECISIONS, _IMAGES, _SEEN = "recording.json", "decisions.bin", "images.safetensors", "seen.bin"
_LENGTH_BYTES = 4
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, RuntimeError, ValueError)


def recordings_folder() -> Path:
    folder = data_folder() / "recordings"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save_recording(history: History, path: str | os.PathLike[str]) -> None:
    """Write every branch and decision, and the game's own images. An earlier file stays until the new one is whole."""
    path, game = Path(path), history.game
    branches = [_stored(branch) for branch in history.branches]
    manifest = Manifest(game.source, game.identity, history.seed, game.system_maths, history.current, branches)
    with saving(path) as temporary:
        manifest.check_size()
        sides = (side for branch in history.branches for side in branch.sides)
        check_limit(sum(side.count_weights(side.fork_tick) for side in sides), MAX_WEIGHTS, "weights")
        check_limit(len(text := json.dumps(FORMAT.headed(manifest), indent=1)), MAX_MANIFEST_BYTES, "bytes")
        with zipfile.ZipFile(temporary, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_MANIFEST), text, zipfile.ZIP_DEFLATED)
            if packed_images := images.pack_images(game):
                archive.writestr(zipfile.ZipInfo(_IMAGES), packed_images, zipfile.ZIP_DEFLATED)
            with archive.open(zipfile.ZipInfo(_DECISIONS), "w", force_zip64=True) as decisions:
                for branch in history.branches:
                    by_tick = zip(*(side.packed_decisions(branch.fork_tick) for side in branch.sides), strict=True)
                    for packed in itertools.chain.from_iterable(by_tick):
                        decisions.write(_with_length(packed))
            if game.is_external:
                with archive.open(zipfile.ZipInfo(_SEEN), "w", force_zip64=True) as seen:
                    seen.write(_with_length(history.branch.state_at(0).seen()))
                    for branch in history.branches:
                        seen.writelines(map(_with_length, branch.seen(branch.fork_tick, branch.ticks)))
        check_limit(temporary.stat().st_size, MAX_FILE_BYTES, "bytes")


def load_recording(path: str | os.PathLike[str], progress: Callable[[float], None] | None = None) -> Recording:
    """Open and verify a recording. `progress` is told the share that is done, and may raise to cancel."""
    path = Path(path)
    require_file(path)
    with FORMAT.reading(path):
        text, decisions, packed_images, seen = _read_archive(path)
        manifest = parse(text)
        images.unpack_images(packed_images)
    with naming(path):
        try:
            game = load_source(manifest.game, images=packed_images)
        except RollscopeError as error:
            raise RollscopeError(f"the game in this recording cannot be played. {error}") from None
        rebuild = functools.partial(_rebuild, manifest, decisions, seen, progress)
        return replay_either_way(game, rebuild, _states) if manifest.system_maths else rebuild(game)


def check_replays(history: History) -> None:
    """Have an environment play each branch again, and raise if it gives anything else. Other games need no more."""
    for branch in history.branches:
        branch.state_at(branch.ticks).check_replay()


def _stored(branch: Branch) -> StoredBranch:
    first, *others = map(_stored_side, branch.sides)
    return StoredBranch(
        **vars(first), parent=branch.parent, fork_tick=branch.fork_tick, second=next(iter(others), None)
    )


def _stored_side(branch: Branch) -> StoredSide:
    start = branch.fork_tick
    return StoredSide(
        actions=letters_of(branch.actions[start:].tolist()),
        # An agent's folders would tell whoever gets the file about the user's machine.
        controllers=[
            (PureWindowsPath(span.controller).name, span.end - max(span.start, start))
            for span in branch.spans
            if span.end > start
        ],
        status=branch.status,
        score=branch.score,
        check=_check(branch),
    )


def _check(branch: Branch) -> str:
    """A hash of every tick's score and of any sprites at the end. It does not depend on how a state is laid out."""
    if branch.game.is_external:
        return hashlib.sha256(branch.state_at(branch.ticks).key).hexdigest()[:16]
    listed = branch.state_at(branch.ticks).sprites() if SPRITES in branch.game.capabilities else []
    sprites = sorted((sprite.type, sprite.x, sprite.y) for sprite in listed)
    return hashlib.sha256(branch.scores.astype("<i8").tobytes() + json.dumps(sprites).encode()).hexdigest()[:16]


def _read_archive(path: Path) -> tuple[bytes, ...]:
    """Its manifest, decisions, images and what was seen."""
    check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
    with path.open("rb") as file:
        if not b"PK".startswith(file.read(2)):
            raise RollscopeError("this is not a Rollscope recording, or its start is damaged.")
        try:
            with zipfile.ZipFile(file) as archive:
                if _MANIFEST not in archive.namelist():
                    raise RollscopeError("this is not a Rollscope recording, or it is damaged.")
                limits = MAX_MANIFEST_BYTES, MAX_FILE_BYTES, MAX_IMAGE_BYTES, MAX_FILE_BYTES
                return tuple(map(functools.partial(_member, archive), (_MANIFEST, _DECISIONS, _IMAGES, _SEEN), limits))
        except RollscopeError:
            raise
        except (*_ZIP_ERRORS, OSError, OverflowError):
            raise FORMAT.damaged("it is cut short, or some of its bytes have changed") from None


def _member(archive: zipfile.ZipFile, name: str, limit_bytes: int) -> bytes:
    if name not in archive.namelist():
        return b""
    info = archive.getinfo(name)
    check_limit(info.file_size, limit_bytes, "bytes")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
        raise zipfile.BadZipFile
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def _states(recording: Recording) -> Iterator[State]:
    for branch in recording.branches:
        yield from branch.states(branch.fork_tick, branch.ticks)


def _rebuild(
    manifest: Manifest, data: bytes, seen: bytes, progress: Callable[[float], None] | None, game: Game
) -> Recording:
    """Play every branch again with its decisions, which are in `data`."""
    decisions, sights = io.BytesIO(data), io.BytesIO(seen)
    start = game.start_as_seen(manifest.seed, _next_part(sights)) if game.is_external else None
    recording = Recording(game, manifest.seed, start)
    done, weights, total = 0, 0, sum(len(branch.actions) for branch in manifest.branches)
    for stored in manifest.branches:
        if stored.parent is not None:
            recording.switch(stored.parent)
            recording.fork(stored.fork_tick)
        if len(stored.sides) != len(recording.branch.results):
            raise FORMAT.damaged("it does not have the moves of each of its game's players")
        by_tick = zip(*(_moves(side, game) for side in stored.sides), strict=True)
        for tick, moves in enumerate(by_tick, stored.fork_tick):
            if recording.branch.status != "running":
                raise _differs(recording.branch, stored)
            actions, controllers = zip(*moves, strict=True)
            packed = [_next_part(decisions) for _ in moves]
            made = [_unpacked(*each, game, tick) for each in zip(packed, actions, strict=True)]
            weights += sum(decision.weights.values.size for decision in made if decision.weights)
            check_limit(weights, MAX_WEIGHTS, "weights")
            if game.is_external:
                recording.branch.state_at(tick).step_as_seen(actions[0], _next_part(sights))
            recording.play(tick, as_move(made), as_move(controllers), as_move(packed))
            if progress and done % 64 == 0:
                progress(done / total)
            done += 1
        for side, claimed in zip(recording.branch.sides, stored.sides, strict=True):
            if (side.status, side.score, _check(side)) != (claimed.status, claimed.score, claimed.check):
                raise _differs(recording.branch, stored)
    if decisions.read(1):
        raise FORMAT.damaged("it has more decisions than moves")
    recording.switch(manifest.current)
    return recording


def _moves(side: StoredSide, game: Game) -> Iterator[tuple[str, str]]:
    """Each action, with who chose it."""
    controllers = (name for name, count in side.controllers for _ in range(count))
    return zip(actions_of(side.actions, game), controllers, strict=True)


def _unpacked(packed: bytes, action: str, game: Game, tick: int) -> Decision:
    try:
        return unpack(packed, action, game)
    except ValueError as error:
        raise FORMAT.damaged(f"the decision of tick {tick} cannot be read: {error}") from None


def _with_length(part: bytes) -> bytes:
    return len(part).to_bytes(_LENGTH_BYTES, "little") + part


def _next_part(parts: io.BytesIO) -> bytes:
    return _take(parts, int.from_bytes(_take(parts, _LENGTH_BYTES), "little"))


def _take(decisions: io.BytesIO, count: int) -> bytes:
    data = decisions.read(count)
    if len(data) < count:
        raise FORMAT.damaged("it has fewer decisions than moves, or fewer pictures")
    return data


def _differs(branch: Branch, stored: StoredBranch) -> PlaysDifferently:
    claimed, found = describe(stored), describe(branch)
    found = found if found != claimed else "that result by another course"
    return PlaysDifferently(
        f"this recording does not replay as it was played. {branch.name} should be {claimed}, but its moves give "
        f"{found}. The file was edited, or made by a version of Rollscope that plays this game differently."
    )


def describe(branch: Branch | StoredBranch) -> str:
    results = outcomes((side.status, side.score) for side in branch.sides)
    return f"{results} after {branch.ticks} tick{'s' * (branch.ticks != 1)}"


def outcomes(results: Iterable[tuple[str, float]]) -> str:
    """The `outcome` of the only player, or of each."""
    texts = [outcome(*result) for result in results]
    return texts[0] if len(texts) == 1 else " and ".join(f"{text} for player {n}" for n, text in enumerate(texts))


def outcome(status: str, score: float) -> str:
    """Such as "a win with 72 points"."""
    result = "an unfinished game" if status == "running" else f"a {status}"
    return f"{result} with {score} point{'s' * (score != 1)}"
