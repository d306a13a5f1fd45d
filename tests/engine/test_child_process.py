import re

import pytest

from rollscope.engine.child_process import ChildProcess
from support.processes import is_gone, wait_for

CHILD = """
import itertools, os, sys, time
print("importing")

def echo(parent):
    for message in parent.messages():
        os.write(1, b"\\x003\\nraw")
        parent.send(message + sys.stdin.buffer.read())

def fail(parent):
    parent.send(b"so far")
    raise ValueError("caf\\xe9")

def hang(parent):
    with parent.time_limit(0.01):
        time.sleep(600)

def spin(parent):
    with parent.time_limit(600):
        pass
    with parent.time_limit(0.01):
        for number in itertools.repeat(0):
            if number:
                number = 0  # the jump back from here has no line of its own

def hold_the_gil(parent):
    with parent.time_limit(0.01):
        sum(itertools.repeat(0))
"""


@pytest.fixture(autouse=True)
def module(tmp_path, monkeypatch):
    (tmp_path / "offspring.py").write_text(CHILD)
    monkeypatch.syspath_prepend(tmp_path)


def test_any_bytes_arrive_whole_whatever_is_printed_and_too_many_are_refused(capfd):
    child = ChildProcess("offspring:echo")
    for message in (b"", b"\x005\nabc", bytes(range(256)) * 2000):
        child.send(message)
        assert child.receive() == message
    child.send(b"12345")
    assert child.receive(max_bytes=4) is None
    assert child.wait() == (0, "")
    assert "importing" in capfd.readouterr().err
    child.send(b"too late")
    wait_for(lambda: is_gone(child.pid))


@pytest.mark.parametrize(
    ("function", "messages", "report"),
    [
        ("fail", [b"so far"], "ValueError: café"),
        *((function, [], rf"(?s)^Timeout.*line \d+ in {function}") for function in ("hang", "spin", "hold_the_gil")),
    ],
)
def test_an_end_is_reported_with_its_cause(function, messages, report):
    child = ChildProcess(f"offspring:{function}", dies_with_parent=False)
    assert list(iter(child.receive, None)) == messages
    ending = child.wait()
    assert ending.cause == "exit code 1"
    assert re.search(report, ending.report)
