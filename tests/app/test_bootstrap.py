"""The `run` scripts. Nothing here installs anything."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from rollscope.app import bootstrap
from rollscope.app.bootstrap import Interpreter

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
LINUX = Interpreter("Linux", "x86_64", (2, 36), 12)
MAC = Interpreter("Darwin", "arm64", (14, 0), 12)
WINDOWS = Interpreter("Windows", "amd64", (), 12)


@pytest.mark.parametrize(
    ("interpreter", "obstacle"),
    [
        (LINUX._replace(minor=10), "Python 3.10. Install one from 3.11 to 3.15"),
        (LINUX._replace(release=(2, 28), minor=14), "from 3.11 to 3.13"),
        (LINUX._replace(release=(2, 17)), "glibc 2.28 or later"),
        (LINUX._replace(release=()), "glibc 2.28 or later"),
        (LINUX._replace(processor="armv7l"), "no build for Linux on armv7l"),
        (LINUX._replace(minor=14, free_threaded=True), "free-threaded"),
        (MAC._replace(processor="x86_64"), "An Intel Mac cannot"),
        (MAC._replace(release=(11, 7)), "macOS 12 or later"),
        (WINDOWS._replace(processor="win32"), "Use the Python for 64-bit"),
    ],
)
def test_a_python_without_wheels_is_told_why(interpreter, obstacle):
    assert obstacle in interpreter.obstacle()


@pytest.fixture
def pythons(monkeypatch):
    def offer(**found):
        monkeypatch.setattr(bootstrap, "candidates", lambda: ([name] for name in found))
        monkeypatch.setattr(bootstrap, "describe", found.get)

    return offer


def test_the_python_is_chosen_by_its_wheels(pythons):
    old, new = LINUX._replace(minor=9), LINUX._replace(minor=15)
    pythons(absent=None, old=old, new=new, tested=LINUX)
    assert bootstrap.choose_python() == ["tested"]
    pythons(old=old, new=new)
    assert bootstrap.choose_python() == ["new"]
    pythons(old=old)
    with pytest.raises(SystemExit, match=r"old: This is Python 3\.9"):
        bootstrap.choose_python()


@pytest.mark.parametrize(
    ("interpreter", "has_torch", "pinned"),
    [
        (LINUX, False, True),
        (MAC, False, True),
        (WINDOWS, True, False),
        (WINDOWS._replace(minor=15), False, False),
        (MAC._replace(release=(13, 6)), False, False),
    ],
)
def test_torch_is_pinned_only_where_it_has_a_wheel_and_set_up_happens_once(
    interpreter, has_torch, pinned, tmp_path, monkeypatch
):
    commands = []
    monkeypatch.setattr(bootstrap, "VENV", tmp_path)
    monkeypatch.setattr(bootstrap, "describe", lambda python: interpreter)
    monkeypatch.setattr(bootstrap, "output_of", lambda *words: None if "torch" in words and not has_torch else "fine")
    monkeypatch.setattr(bootstrap, "succeeds", lambda *words: commands.append(words) or True)
    for for_tests in (True, True, False):
        bootstrap.install_project(for_tests=for_tests)
    [command] = commands
    assert (bootstrap.TESTED_TORCH in command, command[-1]) == (pinned, ".[dev]")


def test_run_refuses_a_python_that_does_not_start(tmp_path):
    checkout = tmp_path / "my games (é)"
    (checkout / "app").mkdir(parents=True)
    script = "run.cmd" if os.name == "nt" else "run"
    for name in (script, "pyproject.toml", "app/bootstrap.py"):
        shutil.copy(ROOT / name, checkout / name)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PYTHON": "no-such-python", "PATH": path}
    command = ["cmd", "/c", script] if os.name == "nt" else [checkout / script]
    result = subprocess.run([*command, "--version"], cwd=checkout, env=environment, capture_output=True, input=b"")
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"no-such-python: This does not start Python" in result.stderr
    assert not (checkout / ".venv").exists()


def test_this_python_describes_itself():
    assert bootstrap.describe(sys.executable) == Interpreter.current()


def test_no_requirement_asks_an_index_for_our_name_and_the_tested_torch_is_allowed():
    extras = PROJECT["optional-dependencies"]
    requirements = [Requirement(line) for group in (PROJECT["dependencies"], *extras.values()) for line in group]
    assert "rollscope" not in {requirement.name for requirement in requirements}
    assert set(extras["cluster"]) <= set(extras["dev"])
    [torch] = [requirement for requirement in requirements if requirement.name == "torch"]
    assert bootstrap.TESTED_TORCH.partition("==")[2] in torch.specifier
