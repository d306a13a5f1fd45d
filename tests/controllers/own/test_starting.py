"""An agent's process is quick to start, and always new."""

import psutil
import pytest

from rollscope.controllers import forking
from rollscope.controllers.own.controller import silenced
from rollscope.controllers.own.libraries import preloads
from rollscope.controllers.own.sources import AgentSources
from rollscope.controllers.own.starting import processes
from support.processes import is_gone, wait_for

HOARDER = """
    import json, os, random
    import helper
    GAMES = []
    print("loading")
    class Hoarder:
        games = []
        def decide(self, state):
            places = [GAMES, self.games, helper.GAMES, *(vars(each).setdefault("games", []) for each in (json, state.game))]
            for place in places:
                place.append(1)
            return {"action": "NIL", "depth": os.getpid(), "notes": {"kept": places, "drawn": random.random()}}
"""


@pytest.mark.parametrize("can_fork", sorted({False, forking.CAN_FORK}))
def test_nothing_carries_over_from_one_agent_to_the_next(agent_from, game, tmp_path, monkeypatch, capfd, can_fork):
    monkeypatch.setattr(forking, "CAN_FORK", can_fork)
    (tmp_path / "helper.py").write_text("GAMES = []")
    decisions, started_by, waiting = [], set(), []
    for _ in range(3):
        waiting = [child.pid for child in psutil.Process().children(recursive=True)]
        with silenced():
            agent = agent_from(HOARDER)
        decisions.append(agent.decide(game.start()))
        started_by |= {parent.pid for parent in psutil.Process(decisions[-1].depth).parents()[1:2]}
        agent.close()
    assert decisions[0].notes["kept"] == str([[1]] * 5)
    assert decisions[0].notes == decisions[1].notes == decisions[2].notes
    assert "loading" not in capfd.readouterr().err
    if can_fork:
        assert len(started_by) == 1 and started_by <= set(waiting), "one template made all three"
    else:
        assert decisions[-1].depth in waiting, "it was a spare"
    processes.close()
    wait_for(lambda: all(is_gone(pid) for pid in [*(started_by if can_fork else ()), *(d.depth for d in decisions)]))


def test_slow_libraries_are_found_in_an_agents_own_files(tmp_path):
    def found(code):
        (tmp_path / "a.py").write_text(code)
        return preloads(AgentSources(tmp_path / "a.py", None))

    (tmp_path / "net.py").write_text("import a\ndef make():\n    import torch.nn")
    (tmp_path / "pandas.py").write_text("")
    assert found("import json, net, pandas, tkinter") == ["torch.nn"]
    assert found("import os\nos.environ['OMP_NUM_THREADS'] = '1'\nimport net") == []
