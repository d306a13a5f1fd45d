"""Experiments without the cost of starting processes."""

import csv
import errno
import os
import sys
import time
from pathlib import Path

from rollscope.app.experiments import ExperimentResults, Request, parse_choice, prepare, run
from rollscope.app.experiments.request import Conditions
from rollscope.engine import RollscopeError

ROLLSCOPE = [sys.executable, "-P", "-m", "rollscope.app"]

CORRIDOR = """\
BasicGame
    SpriteSet
        coin > Immovable
        goal > Door
        avatar > MovingAvatar
    LevelMapping
        c > coin
        g > goal
    InteractionSet
        avatar wall > stepBack
        coin avatar > killSprite scoreChange=1
        goal avatar > killSprite scoreChange=5
    TerminationSet
        SpriteCounter stype=goal limit=0 win=True
        Timeout limit=20 win=False
"""


def corridor(folder, name="corridor"):
    """A game of at most 20 ticks, with two levels, that random play sometimes wins."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}_lvl0.txt").write_text("wwwwww\nwcAcgw\nwwwwww\n")
    (folder / f"{name}_lvl1.txt").write_text("wwwwwww\nwgccAcw\nwwwwwww\n")
    path = folder / f"{name}.txt"
    path.write_text(CORRIDOR)
    return str(path)


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")


class InProcess:
    def map(self, work, shared, items):
        for item in items:
            yield item, work(shared, item)

    def describe(self):
        return {"kind": "test"}


def request_for(games, controllers, levels=("0",), gvgai=None, **conditions):
    if "budget_ms" not in conditions:
        conditions.setdefault("iterations", 10)
    return Request(tuple(games), tuple(map(parse_choice, controllers)), tuple(levels), gvgai, Conditions(**conditions))


def play(request, folder, pool=None, stop_after=None):
    with ExperimentResults.claim(folder, prepare(request), request) as results:
        work = run(results, pool or InProcess())
        for progress in work:
            if progress.done == stop_after:
                work.close()
    return results


def rows_of(folder, name="episodes.csv"):
    with (folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def wait_until(condition, timeout_s=300):
    deadline = time.perf_counter() + timeout_s
    while not condition():
        assert time.perf_counter() < deadline, "it never happened"
        time.sleep(0.01)


def crowded_work(folder, item):
    """Item 0 is killed, as if for memory, when it first runs beside item 1."""
    if item == 1:
        (folder / "began").touch()
        wait_until((folder / "died").exists)
    elif not (folder / "died").exists():
        wait_until((folder / "began").exists)
        (folder / "died").touch()
        os._exit(9)
    return item


def patient_work(folder, item):
    """Item 0 kills its first worker while item 1 runs. Item 1 counts its starts, and ends after item 0 has."""
    if item == 1:
        with (folder / "began").open("a") as starts:
            starts.write("x")
        wait_until((folder / "done").exists)
        return (folder / "began").read_text()
    crowded_work(folder, 0)
    (folder / "done").touch()
    return item


def uneven_work(fatal, item):
    if item == fatal:
        os._exit(9)
    time.sleep(0.06 * (item % 200 == 0))
    return -item


class Unloadable:
    def __reduce__(self):
        return os._exit, (7,)


def faulty_work(folder, item):
    """Item 0 kills its worker once, item 1 always does, and item 3 raises."""
    if item == 1 or (item == 0 and not (folder / "died").exists()):
        (folder / "died").touch()
        os._exit(9)
    if item == 3:
        raise RollscopeError("item 3")
    return "fine" if item else "second try"


def hold_open(monkeypatch):
    """A set of file names. Those in it behave as if a spreadsheet had them open on Windows."""
    held, replace, opened = set(), Path.replace, Path.open

    def refuse(path):
        if Path(path).name in held:
            raise PermissionError(errno.EACCES, "Access is denied", str(path))

    def open_unless_held(path, mode="r", *arguments, **keywords):
        return ("r" in mode or not refuse(path)) and opened(path, mode, *arguments, **keywords)

    monkeypatch.setattr(Path, "replace", lambda path, target: refuse(target) or replace(path, target))
    monkeypatch.setattr(Path, "open", open_unless_held)
    monkeypatch.setattr("rollscope.engine.files._PAUSES_S", (0,))
    return held
