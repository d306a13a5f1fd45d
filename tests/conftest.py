import os
import signal

import pytest
from hypothesis import settings

pytest_plugins = ["support.examples", "support.external"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# A shell starts a background job with Ctrl+C ignored, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """No test touches the user's own data."""
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("ROLLSCOPE_DATA", str(folder))
    return folder
