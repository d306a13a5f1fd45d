"""Own agents in real child processes. Each costs a second to start, so tests share them where they can."""

import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rollscope.controllers import AgentError, available_controllers, make_controller
from rollscope.controllers.registry import controller_class
from rollscope.engine import RollscopeError
from support.processes import is_gone, stopped_at, wait_for

WAITER = """
    import os, pathlib, time
    HERE = pathlib.Path(__file__).parent
    class Waiter:
        calls = 0
        def decide(self, state):
            self.calls += 1
            (HERE / "pid.tmp").write_text(str(os.getpid()))
            (HERE / "pid.tmp").replace(HERE / "pid")
            while not (HERE / "go").exists():
                time.sleep(0.01)
            return {"action": "LEFT", "iterations": self.calls, "depth": state.tick}
"""


def take_pid(folder):
    wait_for((folder / "pid").exists)
    pid = int((folder / "pid").read_text())
    (folder / "pid").unlink()
    return pid


def test_the_agent_gets_a_fork_in_another_process_and_may_print(agent_from, game, capfd):
    agent = agent_from(
        """
        import os, sys
        print("loading")
        class Spy:
            def __init__(self, seed):
                self.seed = seed
            def decide(self, state):
                print('{"action": "RIGHT"}')
                os.write(1, b"raw\\n")
                notes = {"pid": os.getpid(), "seed": self.seed, "input": sys.stdin.read()}
                notes |= {"position": state.fingerprint(), "data": hash(int.from_bytes(state.data))}
                state.step("RIGHT")
                return {"action": "left", "notes": notes}
        """,
        name="random.py",
        seed=7,
    )
    state = game.start(7)
    before = state.data
    first, second = agent.decide(state), agent.decide(state)
    assert (first.action, state.data, first.notes["input"]) == ("LEFT", before, "")
    assert first.notes["pid"] != str(os.getpid())
    assert first.notes["seed"] != "7"
    assert first.notes["position"] == str(state.fingerprint())
    assert len({first.notes["data"], second.notes["data"], str(hash(int.from_bytes(before)))}) == 3
    assert "loading" in capfd.readouterr().err


def test_an_exception_has_the_agents_own_traceback_and_a_fixed_file_plays_on(agent_from, game, tmp_path):
    code = "class Agent:\n  def decide(self, state):\n    return self.think()\n  def think(self):\n    return 1 / 0\n"
    agent = agent_from(code)
    with pytest.raises(AgentError) as caught:
        agent.decide(game.start())
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.summary == "agent.py raised ZeroDivisionError: division by zero"
    assert error.traceback.count('File "') == 2
    assert 'agent.py", line 5, in think\n    return 1 / 0' in str(error)

    (tmp_path / "agent.py").write_text(code.replace("1 / 0", "'RIGHT'"))
    assert agent.decide(game.start()).action == "RIGHT"


def test_an_agent_that_never_returns_is_stopped_and_shown_even_if_it_holds_the_gil(agent_from, game):
    agent = agent_from(
        """
        import os, re, subprocess, sys
        class Stuck:
            def decide(self, state):
                if state.tick == 0:
                    helper = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
                    return {"action": "NIL", "notes": {os.getpid(): "", helper.pid: ""}}
                re.match("(a+)+b", "a" * 99)
        """,
        name="élève.py",
    )
    state = game.start()
    pids = [int(pid) for pid in agent.decide(state).notes]
    state.step("NIL")
    error = stopped_at('line 8, in decide\n    re.match("(a+)+b"', agent, state)
    assert f"élève.py did not answer within {agent.settings.timeout_s + 0.04:.3g} s" in error.summary
    wait_for(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize(("line", "cause"), [("os._exit(3)", r"\(exit code 3\)"), ("os.abort()", "line 4, in decide")])
def test_a_crash_is_reported(agent_from, game, line, cause):
    agent = agent_from(f"import os\nclass Agent:\n  def decide(self, state):\n    {line}\n")
    with pytest.raises(AgentError, match=f"(?s)ended without an answer.*{cause}"):
        agent.decide(game.start())


def test_interrupt_reload_and_close_free_a_waiting_caller(agent_from, game, tmp_path):
    agent, state = agent_from(WAITER), game.start()
    with ThreadPoolExecutor(1) as worker:
        waiting = worker.submit(agent.decide, state.copy())
        first = take_pid(tmp_path)
        agent.interrupt()
        assert waiting.result(60).action == "NIL"

        (tmp_path / "go").touch()
        state.step("NIL")
        decision = agent.decide(state)
        assert (decision.iterations, decision.depth) == (2, 1), "it keeps its memory, and the late move is dropped"

        take_pid(tmp_path)
        (tmp_path / "go").unlink()
        waiting = worker.submit(agent.decide, state)
        take_pid(tmp_path)
        agent.reload()
        second = take_pid(tmp_path)
        assert second != first
        agent.close()
        assert waiting.result(60).action == "NIL"
    wait_for(lambda: is_gone(first) and is_gone(second))


def test_a_file_that_plays_itself_is_refused(agent_from, game):
    agent = agent_from("""
        from rollscope.controllers import make_controller
        from rollscope.engine import load_game
        make_controller(__file__, load_game("rapid-roll-easy"))
    """)
    with pytest.raises(AgentError, match="loads itself"):
        agent.ready()


def test_an_installed_package_registers_an_agent(tmp_path, monkeypatch, game):
    info = tmp_path / "shelf-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: shelf\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[rollscope.controllers]\nlefty = shelf:Lefty\nrandom = shelf:Lefty\n")
    (tmp_path / "shelf.py").write_text("class Lefty:\n  def decide(self, state):\n    return 'LEFT'\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert available_controllers()["lefty"].summary == "An agent from the package shelf."
    assert available_controllers()["random"].label == "Random"
    agent = make_controller("lefty", game, timeout_s=120)
    agent.ready()
    assert agent.decide(game.start()).action == "LEFT"
    agent.close()
    assert "shelf" not in sys.modules


def test_bad_files_and_names_are_refused_before_any_code_runs(tmp_path, game):
    with pytest.raises(RollscopeError, match="no such file"):
        make_controller(tmp_path / "missing.py", game)
    with pytest.raises(RollscopeError, match=r"Did you mean 'random'.*\.py file"):
        make_controller("rnadom", game)
    (tmp_path / "typo.py").write_text("class Agent\n    pass\n")
    with pytest.raises(AgentError, match=r"(?s)not valid Python.*line 1.*class Agent"):
        make_controller(tmp_path / "typo.py", game)
    (tmp_path / "loud.py").write_bytes(b"\xef\xbb\xbfraise SystemExit\r\n")
    assert controller_class(tmp_path / "loud.py").Settings().timeout_s == 10
