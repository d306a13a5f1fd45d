"""Hand out an exercise's starter file, or check an answer. With no arguments, list the exercises."""

import argparse
import textwrap
from pathlib import Path

from ...controllers.own.controller import silenced
from ...engine import RollscopeError
from ...engine.files import require_file
from ..exercises import EXERCISES, Exercise, check_file
from ..experiments.documents import printable
from ..experiments.submissions import find_submissions
from .compile import compile_with_progress


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("start", "check"), help="write the starter file, or check a file (which is run)")
    add("name", nargs="?", choices=EXERCISES, help="the exercise")
    add("path", nargs="?", type=Path, metavar="FILE", help="default: uct.py or the like; check also takes a folder")


def run(arguments: argparse.Namespace) -> int:
    if arguments.action is None:
        for exercise in EXERCISES.values():
            print(f"{exercise.name:<17}{exercise.summary}")
        print("\nBegin with: rollscope exercise start look-ahead")
        return 0
    if arguments.name is None:
        raise RollscopeError(f"Name the exercise: {', '.join(EXERCISES)}.")
    exercise = EXERCISES[arguments.name]
    path = arguments.path or Path(exercise.file_name)
    if arguments.action == "start":
        return _start(exercise, path / exercise.file_name if path.is_dir() else path)
    if not path.is_dir():
        require_file(path)
        _require_python(path)
    compile_with_progress()
    return _check_class(exercise, path) if path.is_dir() else _check(exercise, path)


def _require_python(path: Path) -> None:
    if path.suffix.lower() != ".py":
        raise RollscopeError(f"{path}: an agent's file must end in .py.")


def _start(exercise: Exercise, path: Path) -> int:
    _require_python(path)
    try:
        with path.open("xb") as file:
            file.write(exercise.starter())
    except FileExistsError:
        raise RollscopeError(f"{path} is there already. Name another file for a fresh copy.") from None
    print(f"Wrote {path}. It starts with the instructions.")
    return 0


def _check(exercise: Exercise, path: Path) -> int:
    passed = 0
    for title, failure in check_file(exercise, path):
        print(f"{'FAILED' if failure else 'passed'}  Your agent {title}.", flush=True)
        passed += not failure
        if failure:
            print("\n" + textwrap.indent("\n".join(map(printable, failure.splitlines())), "    "))
    print(f"\n{passed} of {len(exercise.checks)} checks passed.")
    return int(passed < len(exercise.checks))


def _check_class(exercise: Exercise, folder: Path) -> int:
    have_all_passed = True
    for name, path in find_submissions(folder).agents.items():
        with silenced():
            results = list(check_file(exercise, path))
        failure = results[-1].failure.partition("\n")[0]
        have_all_passed &= not failure
        passed = len(results) - bool(failure)
        print(printable(f"{passed} of {len(exercise.checks)}  {name}  {failure}".rstrip()), flush=True)
    return int(not have_all_passed)
