"""What `run` and `run.cmd` do: set a checkout up if need be, then run it or its tests.

This is a script for whichever Python the system has, from 3.8 on, so it uses only the standard library.
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

ROOT = Path(__file__).absolute().parents[1]
VENV = ROOT / ".venv"
VENV_PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TESTED_TORCH = "torch==2.13.0"
TWO_WORKERS = ("-n", "logical", "--maxprocesses", "2", "--dist", "loadgroup")  # tests/conftest.py makes the groups
HELP = "docs/install.md lists the systems that can install Rollscope."

OLDEST_PYTHON = 11  # of 3.x
# From each version of macOS or glibc on, the newest Python 3.x for which every library has a wheel.
NEWEST_PYTHON = {
    ("Linux", "x86_64"): {(2, 28): 13, (2, 34): 15},
    ("Linux", "aarch64"): {(2, 31): 13, (2, 39): 15},
    ("Darwin", "arm64"): {(12,): 13, (13,): 14, (14,): 15},
    ("Windows", "amd64"): {(): 15},
}


class Interpreter(NamedTuple):
    """All that decides which wheels a Python can install."""

    system: str
    processor: str  # that this Python was built for
    release: tuple[int, ...]  # of macOS or glibc
    minor: int
    free_threaded: bool = False

    @staticmethod
    def current() -> Interpreter:
        system, processor, release = platform.system(), platform.machine(), ""
        if system == "Windows":
            processor = sysconfig.get_platform().replace("win-", "")
        elif system == "Darwin":
            release = output_of("/usr/bin/sw_vers", "-productVersion") or ""  # some Pythons say 10.16 for any later one
        elif platform.libc_ver()[0] == "glibc":
            release = platform.libc_ver()[1]
        numbers = tuple(int(part) for part in release.split(".")[:2] if part.isdigit())
        free_threaded = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
        return Interpreter(system, processor, numbers, sys.version_info.minor, free_threaded)

    def obstacle(self) -> str | None:
        """Why the libraries cannot be installed for it."""
        steps = NEWEST_PYTHON.get((self.system, self.processor))
        if steps is None:
            advice = {
                "Darwin": " On Apple silicon, use an arm64 Python. An Intel Mac cannot run Rollscope.",
                "Windows": " Use the Python for 64-bit Intel and AMD processors.",
            }
            return f"PyTorch has no build for {self.system} on {self.processor}.{advice.get(self.system, '')}"
        newest = max((minor for release, minor in steps.items() if self.release >= release), default=None)
        if newest is None:
            name = "macOS" if self.system == "Darwin" else "glibc"
            return f"The libraries need {name} {'.'.join(map(str, min(steps)))} or later."
        if not OLDEST_PYTHON <= self.minor <= newest:
            return f"This is Python 3.{self.minor}. Install one from 3.{OLDEST_PYTHON} to 3.{newest}."
        return "Qt has no build for a free-threaded Python. Install an ordinary one." if self.free_threaded else None

    def has_tested_torch(self) -> bool:
        return self.minor <= 14 and (self.system != "Darwin" or self.release >= (14,))


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def output_of(*command: str | Path) -> str | None:
    """None if it fails."""
    try:
        return subprocess.check_output(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, errors="replace")
    except (OSError, subprocess.CalledProcessError):
        return None


def succeeds(*command: str | Path) -> bool:
    """Run a step of the set-up. The standard output is kept for what the user asked for."""
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


def describe(*python: str | Path) -> Interpreter | None:
    if (answer := output_of(*python, "-I", __file__, "--describe-python")) is None:
        return None
    fields = json.loads(answer)
    return Interpreter(**{**fields, "release": tuple(fields["release"])})


def candidates() -> Iterator[list[str]]:
    """The commands that may start a Python. Those for which the tested torch has a wheel come first."""
    if os.environ.get("PYTHON"):
        yield [os.path.abspath(shutil.which(os.environ["PYTHON"]) or os.environ["PYTHON"])]  # noqa: PTH100 - keeps links
        return
    yield [sys.executable]
    for minor in (13, 12, 11, 14, 15):
        yield ["py", f"-3.{minor}"] if os.name == "nt" else [f"python3.{minor}"]
    yield ["python"]


def choose_python() -> list[str]:
    obstacles, second_best = [], None
    for python in candidates():
        if (found := describe(*python)) is None:
            continue
        if obstacle := found.obstacle():
            obstacles.append(f"{' '.join(python)}: {obstacle}")
        elif found.has_tested_torch():
            return python
        else:
            second_best = second_best or python
    if second_best:
        return second_best
    reasons = "\n  ".join(obstacles) or f"{os.environ.get('PYTHON')}: This does not start Python 3.8 or later."
    sys.exit(f"No Python here can install Rollscope.\n  {reasons}\nSet PYTHON to choose another. {HELP}")


def install_debian(names: Sequence[str]) -> None:
    """On Debian and Ubuntu, install those of the named packages that are missing. Declining is not an error."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    listing = output_of("dpkg-query", "-W", "-f=${db:Status-Abbrev} ${Package}\n") or ""
    installed = {line.split()[-1] for line in listing.splitlines() if line[1:2] == "i"}
    missing = [name for name in names if not {name, f"{name}t64"} & installed]  # some libraries gained a suffix in 2024
    if not missing:
        return
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if as_root:
        say(f"These system packages are needed: sudo apt-get install {' '.join(missing)}")
        if not (shutil.which("sudo") and agrees("Install them now?")):
            return
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if not succeeds(*apt, "update"):
        say("Some package lists could not be updated.")
    if not succeeds(*apt, "install", "-y", "--no-install-recommends", *missing):
        say(f"Could not install: {' '.join(missing)}")


def agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    say(f"{question} [y/N]")
    return sys.stdin.readline().lower().startswith("y")


def usable_venv() -> Interpreter:
    found = describe(VENV_PYTHON)
    if found and not found.obstacle() and output_of(VENV_PYTHON, "-m", "pip", "--version"):
        return found
    python = choose_python()
    if output_of(*python, "-c", "import ensurepip") is None and (chosen := describe(*python)):
        install_debian([f"python3.{chosen.minor}-venv"])
    say(f"Making a virtual environment in {VENV}")
    if not (succeeds(*python, "-m", "venv", "--clear", VENV) and (found := describe(VENV_PYTHON))):
        sys.exit(f"{' '.join(python)} could not make a virtual environment. The reason is above.")
    return found


def install_project(*, for_tests: bool) -> None:
    """Unless that was already done for this folder and this pyproject.toml."""
    stamps = [VENV / "installed-dev", VENV / "installed-base"][0 if for_tests else 1 :]
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest().encode()
    if stamps[0].exists() and stamps[0].read_bytes() == wanted and output_of(VENV_PYTHON, "-c", "") is not None:
        return
    interpreter = usable_venv()
    has_torch = output_of(VENV_PYTHON, "-m", "pip", "show", "torch")  # which may be a build that the user chose
    torch = [TESTED_TORCH] if interpreter.has_tested_torch() and not has_torch else []
    say("Installing Rollscope and its libraries. The first time takes a few minutes.")
    pip = [VENV_PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary"]
    if not succeeds(*pip, *torch, "-e", ".[dev]" if for_tests else "."):
        sys.exit(f"The libraries could not be installed. pip's reason is above. {HELP}")
    for stamp in stamps:
        stamp.write_bytes(wanted)


def hand_over(*command: str | Path) -> NoReturn:
    if os.name == "nt":  # which cannot replace a process
        signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl+C too, and may have work to save
        sys.exit(subprocess.call(command))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and the command would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execvp(command[0], command)


def qt_packages() -> list[str]:
    return (ROOT / "app" / "gui" / "debian-packages.txt").read_text(encoding="utf-8").split()


def run_tests(arguments: Sequence[str]) -> NoReturn:
    install_debian([*qt_packages(), "xvfb", "xauth", "xdotool"])
    install_project(for_tests=True)
    os.chdir(ROOT)
    if not succeeds(VENV_PYTHON, "-P", "-m", "rollscope.app", "compile"):
        sys.exit(1)
    screen = []
    if sys.platform == "linux" and shutil.which("xvfb-run"):
        os.environ["QT_QPA_PLATFORM"] = "xcb"
        screen = ["xvfb-run", "-a", "-s", "-screen 0 1920x1080x24"]
    hand_over(*screen, VENV_PYTHON, "-m", "pytest", *TWO_WORKERS, *arguments)


def main(arguments: Sequence[str]) -> None:
    command = arguments[0] if arguments else "play"
    if command == "--describe-python":
        print(json.dumps(Interpreter.current()._asdict()))
    elif command == "test":
        run_tests(arguments[1:])
    else:
        if command in ("play", "replay"):
            install_debian(qt_packages())
        install_project(for_tests=False)
        hand_over(VENV_PYTHON, "-P", "-m", "rollscope.app", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
