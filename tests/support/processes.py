"""Waiting for other processes."""

import time

import psutil
import pytest

from rollscope.controllers import AgentTimeout


def wait_for(condition):
    deadline = time.perf_counter() + 120
    while not condition():
        assert time.perf_counter() < deadline
        time.sleep(0.01)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stopped_at(place, agent, state):
    """The error of an agent that hangs at this text. A busy machine may not get there in time, and is given longer."""
    for timeout_s in (0.1, 1, 10, 60):
        agent.configure(timeout_s=120)
        agent.ready()
        agent.configure(timeout_s=timeout_s)
        with pytest.raises(AgentTimeout) as caught:
            agent.decide(state)
        if place in caught.value.traceback:
            return caught.value
    raise caught.value
