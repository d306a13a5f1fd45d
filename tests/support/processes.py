"""Waiting for other processes."""

import time

import psutil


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
