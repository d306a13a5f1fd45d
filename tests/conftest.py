import compileall
import gc
import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["support.examples", "support.external"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Libraries' threads spin while they wait for each other, which is ruinous when the other core is busy.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ["ROLLSCOPE_GYM_TIMEOUT"] = "120"
# A shell starts a background job with Ctrl+C ignored, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# One worker runs these, which take about half of the time, and another runs the rest. So each runs its tests in the same
# order every time, and no window takes the keyboard's focus from another.
FIRST_HALF = [
    Path(__file__).parent / name for name in ("app/experiments", "app/gui", "app/session", "app/training", "learners")
]


def pytest_configure():
    """Under PYTHONDONTWRITEBYTECODE, which containers often set, each child process would spend a second on this."""
    for folder in ("app", "controllers", "engine", "learners"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group("1" if any(map(item.path.is_relative_to, FIRST_HALF)) else "2"))


def pytest_collection_finish():
    gc.collect()
    gc.freeze()  # or every full collection walks all that the libraries hold


@pytest.fixture(scope="session", autouse=True)
def agents_start_patiently():
    """An agent may take minutes to load. The process that agents are forked from serves one test after another."""
    from rollscope.controllers.own import controller, starting

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(controller, "LOADING_TIMEOUTS", 30)
        patch.setattr(starting, "UNWATCHED_VARIABLES", {"PYTEST_CURRENT_TEST", "ROLLSCOPE_DATA"})
        yield


@pytest.fixture(scope="session")
def data_folders(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(autouse=True)
def data_folder(data_folders, monkeypatch):
    """No test touches the user's own data."""
    folder = tempfile.mkdtemp(dir=data_folders)  # pytest's own way lists all the earlier folders each time
    monkeypatch.setenv("ROLLSCOPE_DATA", folder)
    return Path(folder)
