"""Fixtures for the environments of `environments.py`. Each has one process for all the tests, since starting it is slow."""

import os

import pytest

from rollscope.engine import load_game, load_source
from rollscope.engine.external.consent import ALLOWED_MODULES

MODULE = "support.environments"


@pytest.fixture(scope="session")
def fault_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("environments") / "fault"
    path.touch()
    os.environ["ROLLSCOPE_TEST_FAULT"] = str(path)
    return path


@pytest.fixture
def fault(fault_file):
    """Call it with "raise", "hang", "crash" or "drift", and with "" to end that."""
    yield fault_file.write_text
    fault_file.write_text("")


@pytest.fixture(scope="session")
def loaded_walk(fault_file):
    return load_game(f"gym:{MODULE}:Walk-v0")


@pytest.fixture(scope="session")
def loaded_restless(fault_file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rollscope.engine.external.host._TRIAL_S", 120)  # after which it would be taken to repeat itself
        return load_game(f"gym:{MODULE}:Restless-v0")


@pytest.fixture
def walk(loaded_walk, monkeypatch):
    monkeypatch.setenv(ALLOWED_MODULES, MODULE)
    return load_source(loaded_walk.source)


@pytest.fixture
def restless(loaded_restless, monkeypatch):
    monkeypatch.setenv(ALLOWED_MODULES, MODULE)
    return load_source(loaded_restless.source)
