"""A run's curves as files: `curves.csv`, `evaluations.csv`, and an event file for TensorBoard.

A run's first save, whether it is new or resumed, writes them afresh from its own history, so they agree with it after
any crash. Later saves only append. They are never read back.
"""

import bisect
import contextlib
import io
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..engine.tables import csv_text
from .reports import RunProgress
from .run_files import write_file

Point = dict[str, float]  # `steps`, `seconds` and what was measured there
Series = dict[str, list[Point]]  # by the names in TABLES

TABLES = {"training": "curves.csv", "evaluation": "evaluations.csv"}
EVENTS = "events.out.tfevents.{}.rollscope"
_AXES = ("steps", "seconds")
_OUR_HEADER = b"steps,seconds,"


def series_of(progress: RunProgress, after: Mapping[str, float] = {}) -> Series:
    """The first point at each count of steps, past the steps that `after` has for its series."""
    series: Series = {}
    for name, samples in zip(TABLES, (progress.history, progress.evaluations), strict=True):
        start = bisect.bisect_right(samples, after.get(name, -1), key=lambda sample: sample.steps)
        firsts = {sample.steps: sample for sample in reversed(samples[start:])}
        series[name] = [_point(sample) for sample in reversed(firsts.values())]
    return series


class CurveFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[Path, int] = {}  # each file's size, if all of them are up to date
        self._last: dict[str, Point] = {}  # of each series
        self._events = folder / EVENTS.format(0)
        self._began = 0.0  # when the run would have begun had it never paused, by the clock on the wall

    def update(self, progress: RunProgress) -> str | None:
        """It never raises for a file that it cannot write. It returns a notice, and tries again next time."""
        new = series_of(progress, {name: point["steps"] for name, point in self._last.items()})
        if not self._can_append(new):
            return self.rewrite(series_of(progress))
        self._last |= {name: points[-1] for name, points in new.items() if points}
        contents = {self._folder / TABLES[name]: _csv_rows(points) for name, points in new.items() if points}
        return self._write(contents | {self._events: _event_records(new, self._began)}, _append)

    def rewrite(self, series: Series) -> str | None:
        """The event file gets a new name, since a TensorBoard that is open never reads a file's start again."""
        series = {name: points for name, points in series.items() if points}
        if not series:
            return None
        self._last = {name: points[-1] for name, points in series.items()}
        self._began = time.time() - max(point["seconds"] for point in self._last.values())
        self._events, self._written = self._folder / EVENTS.format(time.time_ns()), {}
        for path in list(self._folder.glob(EVENTS.format("*"))):
            _retire(path)
        contents = {self._folder / TABLES[name]: _csv_table(points) for name, points in series.items()}
        return self._write(contents | {self._events: _event_records(series, self._began, is_first=True)}, _replace)

    def remove(self) -> bool:
        """Give up their room on the disk. Return whether there were any."""
        ours = [*self._folder.glob(EVENTS.format("*")), *filter(_is_ours, map(self._folder.joinpath, TABLES.values()))]
        _delete(ours)
        self._written = {}
        return bool(ours)

    def _can_append(self, new: Series) -> bool:
        """Whether the files are as they were left, and have the columns of the new points."""
        if any(points and list(points[0]) != list(self._last.get(name, ())) for name, points in new.items()):
            return False
        try:
            return bool(self._written) and all(path.stat().st_size == size for path, size in self._written.items())
        except OSError:
            return False

    def _write(self, contents: Mapping[Path, bytes], write: Callable[[Path, bytes], None]) -> str | None:
        failures = []
        for path, content in contents.items():
            try:
                write(path, content)
                self._written[path] = self._written.get(path, 0) + len(content)
            except OSError as error:
                failures.append(f"{path} is not up to date: {error.strerror or error}.")
        if not failures:
            return None
        self._written = {}
        return " ".join([*failures, "No result is lost, and the next save tries again."])


def _point(sample: Any) -> Point:
    point: Point = dict.fromkeys(_AXES, 0.0)
    for name, value in vars(sample).items():
        point |= {f"{name}/{key}": each for key, each in value.items()} if isinstance(value, Mapping) else {name: value}
    for kind in (name.removesuffix("wins") for name in vars(sample) if name.endswith("wins")):
        games = point[f"{kind}games"]
        point[f"{kind}win_rate"] = point[f"{kind}wins"] / games if games else math.nan
    return point


def _csv_table(points: Sequence[Point]) -> bytes:
    return csv_text(points[-1], ([point.get(name) for name in points[-1]] for point in points)).encode()


def _csv_rows(points: Sequence[Point]) -> bytes:
    return _csv_table(points).partition(b"\n")[2]


def _event_records(series: Series, began: float, is_first: bool = False) -> bytes:
    """Counts of wins and games are left out, since their rates say the same."""
    from tensorboard.compat.proto import event_pb2
    from tensorboard.summary.writer.record_writer import RecordWriter

    messages: Any = event_pb2  # its classes are made as it is imported
    events = []
    if is_first:  # START makes a TensorBoard that is open forget the points of earlier files
        events.append(messages.Event(wall_time=began, file_version="brain.Event:2"))
        events.append(messages.Event(wall_time=began, session_log={"status": "START"}))
    for name, points in series.items():
        for point in points:
            values = [
                {"tag": key if "/" in key else f"{name}/{key}", "simple_value": value}
                for key, value in point.items()
                if key not in _AXES and not key.endswith(("wins", "games")) and math.isfinite(value)
            ]
            wall_time = began + point["seconds"]
            events.append(messages.Event(wall_time=wall_time, step=point["steps"], summary={"value": values}))
    writer = RecordWriter(content := io.BytesIO())
    for event in events:
        writer.write(event.SerializeToString())
    return content.getvalue()


def _append(path: Path, content: bytes) -> None:
    with path.open("ab") as file:
        file.write(content)


def _replace(path: Path, content: bytes) -> None:
    if path.exists() and not _is_ours(path):
        raise FileExistsError("another file has its name. Move that away")
    write_file(path, content)


def _is_ours(table: Path) -> bool:
    with contextlib.suppress(OSError), table.open("rb") as file:
        return file.read(len(_OUR_HEADER)) == _OUR_HEADER
    return False


def _retire(events: Path) -> None:
    """Empty it now and delete it next time, since a TensorBoard stops reading a folder whose newest file vanishes."""
    with contextlib.suppress(OSError):  # it is open in another program
        if events.stat().st_size:
            events.open("wb").close()
        else:
            events.unlink()


def _delete(paths: Iterable[Path]) -> None:
    for path in list(paths):
        with contextlib.suppress(OSError):  # it is open in another program
            path.unlink()
