"""Agents that start processes of their own."""

import multiprocessing
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from rollscope.controllers import AgentError
from support.processes import is_gone, wait_for

HELPER = """
def played(state, action):
    state.step(action)
    return state
"""

PARALLEL = """
    import dataclasses, multiprocessing, os
    from concurrent.futures import ProcessPoolExecutor
    import helper

    @dataclasses.dataclass
    class Job:
        state: object
        action: str

    def play(job):
        return Job(helper.played(job.state, job.action), __file__)

    class Parallel:
        def __init__(self):
            self.context = multiprocessing.get_context("METHOD")
            self.pool = self.context.Pool(1)

        def decide(self, state):
            job = self.pool.apply(play, [Job(state, "LEFT")])
            with ProcessPoolExecutor(1, self.context) as executor:
                after = executor.submit(helper.played, job.state, "RIGHT").result()
            state.step("LEFT")
            state.step("RIGHT")
            notes = {"same": after.data == state.data and type(job) is Job, "file": job.action}
            return {"action": after.last_action, "notes": notes | {"worker": self.pool.apply(os.getpid)}}
"""

# It starts a child, an orphan whose parent has gone and, where it can, a fork. Then it does as the test says.
STARTER = """
    import multiprocessing, os, pathlib, re, subprocess, sys, threading, time
    HERE = pathlib.Path(__file__).parent
    SLEEP = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
    ORPHAN = f"import subprocess; print(subprocess.Popen({SLEEP}, stdout=subprocess.DEVNULL).pid)"
    class Starter:
        def decide(self, state):
            pids = [os.getpid(), subprocess.Popen(SLEEP).pid, int(subprocess.check_output([*SLEEP[:3], ORPHAN]))]
            if hasattr(os, "fork"):
                fork = multiprocessing.get_context("fork").Process(target=time.sleep, args=[600])
                fork.start()
                pids.append(fork.pid)
            (HERE / "pids.tmp").write_text(" ".join(map(str, pids)))
            (HERE / "pids.tmp").replace(HERE / "pids")
            ENDING
            return "NIL"
"""


def wait_until_all_are_gone(folder):
    pids = [int(pid) for pid in (folder / "pids").read_text().split()]
    wait_for(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_get_the_agents_functions_classes_and_states(agent_from, game, tmp_path, method, capfd):
    (tmp_path / "helper.py").write_text(HELPER)
    agent = agent_from("\ufeff" + dedent(PARALLEL).replace("METHOD", method), name="random.py")
    decision = agent.decide(game.start())
    assert (decision.action, decision.notes["same"]) == ("RIGHT", "True")
    assert Path(decision.notes["file"]) == tmp_path / "random.py"
    agent.close()
    wait_for(lambda: is_gone(int(decision.notes["worker"])))
    assert not (tmp_path / "__pycache__").exists()
    assert "resource_tracker" not in capfd.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows shared memory as files")
def test_an_agents_shared_memory_is_freed(agent_from, game):
    agent = agent_from("""
        from multiprocessing.shared_memory import SharedMemory
        class Sharer:
            def decide(self, state):
                self.memory = SharedMemory(create=True, size=1)
                return {"action": "NIL", "notes": {"name": self.memory.name}}
    """)
    file = Path("/dev/shm", agent.decide(game.start()).notes["name"])
    assert file.exists()
    agent.close()
    wait_for(lambda: not file.exists())


def test_an_agents_processes_end_when_it_is_closed(agent_from, game, tmp_path):
    agent = agent_from(STARTER.replace("ENDING", "pass"))
    agent.decide(game.start())
    agent.close()
    wait_until_all_are_gone(tmp_path)


def test_an_agents_processes_end_when_it_crashes_and_do_not_hide_the_crash(agent_from, game, tmp_path):
    with pytest.raises(AgentError, match="exit code 3"):
        agent_from(STARTER.replace("ENDING", "os._exit(3)")).decide(game.start())
    wait_until_all_are_gone(tmp_path)


def test_an_agents_processes_end_when_it_crashes_between_moves(agent_from, game, tmp_path):
    crash = "threading.Thread(target=lambda: ([*iter((HERE / 'go').exists, True)], os._exit(3))).start()"
    agent_from(STARTER.replace("ENDING", crash)).decide(game.start())
    (tmp_path / "go").touch()
    wait_until_all_are_gone(tmp_path)


def test_an_agents_processes_end_when_its_parent_is_killed_even_if_it_holds_the_gil(tmp_path):
    (tmp_path / "starter.py").write_text(dedent(STARTER).replace("ENDING", "re.match('(a+)+b', 'a' * 99)"))
    script = """
        from rollscope.controllers import make_controller
        from rollscope.engine import load_game
        game = load_game("rapid-roll-easy")
        make_controller("starter.py", game, timeout_s=200).decide(game.start())
    """
    (tmp_path / "no_main_guard.py").write_text(dedent(script))
    with subprocess.Popen([sys.executable, "no_main_guard.py"], cwd=tmp_path) as parent:
        try:
            wait_for((tmp_path / "pids").exists)
        finally:
            parent.kill()
    wait_until_all_are_gone(tmp_path)
